// What the two back ends share: the shape of one model turn, and a way to run a client's command.
import { join } from "node:path";
import { readIfExists } from "../system/files.ts";
import { type JobResult, runJob } from "../system/process.ts";

/** A thread's running total. */
export interface Tokens {
  /** Cached input is included. */
  input: number;
  output: number;
}

/** Where a client's commands run, and until when. */
export interface ClientContext {
  cwd: string;
  /** A temporary folder of this call's own. */
  scratch: string;
  /** Milliseconds since the epoch. */
  deadline: number;
}

export interface ModelCall extends ClientContext {
  prompt: string;
  jsonSchema: object;
  thread?: string;
}

/** An answer, whose `text` nobody has checked yet, or the client's own words for why there is none. */
export type Turn = { text: string; thread: string; tokens: Tokens } | { error: string; timedOut: boolean };

export interface Client {
  name: string;
  maxPromptChars: number;
  install: string;
  login: string;
  turn: (call: ModelCall) => Promise<Turn>;
}

export interface ClientResult extends JobResult {
  lines: string[];
  stderr: string;
}

export async function runClient(
  { cwd, scratch, deadline }: ClientContext,
  argv: string[],
  extra: { input?: string; env?: NodeJS.ProcessEnv } = {},
): Promise<ClientResult> {
  const lines: string[] = [];
  const log = join(scratch, "stderr");
  const onLine = (line: string): number => lines.push(line);
  const ended = await runJob({ argv, cwd, log, onLine, timeoutMs: deadline - Date.now(), ...extra });
  return { ...ended, lines, stderr: readIfExists(log) ?? "" };
}

/** A failed turn. A client that gave no `reason` in its protocol has usually ended its stderr with one. */
export function failed(ran: ClientResult, reason?: string): Turn {
  const lines = ran.stderr.split("\n").filter((line) => line.trim() && !line.startsWith("WARNING"));
  const fallback = lines.slice(-5).join(" ") || (ran.cut ? "" : `exit code ${ran.code}`);
  return { error: reason || fallback, timedOut: ran.cut === "timeout" };
}

/** Undefined for text that is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
