// Asks a headless model, which may read files but change none, for a reply that fits a schema.
// Where it gives none, the error says why, and what a person can do.
import type * as z from "zod/mini";
import { withTemporaryFolder } from "../system/files.ts";
import { isOnPath } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { clip, listed, oneLine } from "../system/rules/text.ts";
import { claude, type Client, codex, jsonOf, type ModelCall, type Thread } from "./clients.ts";

export type Backend = "codex" | "claude";
export const BACKENDS: readonly Backend[] = ["codex", "claude"];
export const CLIENTS: Record<Backend, Client> = { codex, claude };

/** Claude Code gives a shell command 600 s at most. */
export const DEFAULT_TIMEOUT_MS = 540_000;

interface ModelRequest<T> {
  backend: Backend;
  /** Left out: the client's own choice. */
  model?: string;
  cwd: string;
  prompt: string;
  /** An object. Codex's service refuses optional fields and records: use `nullable`, or give a default. */
  schema: z.ZodMiniType<T>;
  /** Continues that thread. Where it cannot, the error satisfies `isLostThread`. */
  thread?: string;
  /** For the whole call, the retry included. */
  timeoutMs?: number;
  /** When `timeoutMs` began to run, for calls that share one deadline. */
  started?: number;
  /** The command that tries again: the `Next:` line of every failure. */
  retry: string;
}

interface ModelAnswer<T> extends Thread {
  reply: T;
}

export async function ask<T>(request: ModelRequest<T>): Promise<ModelAnswer<T>> {
  const { backend, model, cwd, prompt, schema, thread } = request;
  const client = CLIENTS[backend];
  if (!isOnPath(backend)) throw failure(request, "missing");
  if (prompt.length > client.maxPromptChars) {
    const cause = `the request has ${prompt.length} characters, over its input limit of ${client.maxPromptChars}`;
    throw new CliError(EXIT.usage, `Cannot get a review from ${client.name}: ${cause}; split the work`, request.retry);
  }

  const deadline = (request.started ?? Date.now()) + (request.timeoutMs ?? DEFAULT_TIMEOUT_MS);
  return withTemporaryFolder(async (scratch) => {
    const call: ModelCall = { cwd, scratch, deadline, schema, prompt, thread, model };
    const first = await attempt(request, call);
    if ("reply" in first) return first;
    const correction = `Your reply was malformed (${first.fault}). Give your whole answer again, as JSON that fits the schema.`;
    const second = await attempt(request, { ...call, thread: first.thread, prompt: correction });
    if ("reply" in second) return second;
    throw failure(request, "malformed", second.fault);
  });
}

export function isLostThread(error: unknown): boolean {
  return error instanceof CliError && "trouble" in error.fields && error.fields.trouble === "lost-thread";
}

interface Malformed extends Thread {
  fault: string;
}

async function attempt<T>(request: ModelRequest<T>, call: ModelCall): Promise<ModelAnswer<T> | Malformed> {
  const turn = await CLIENTS[request.backend].turn(call);
  if ("error" in turn) {
    // A thread can be missing, damaged, held by another process or too long. A new one cures them all.
    const unexplained = request.thread ? "lost-thread" : "other";
    throw failure(request, turn.timedOut ? "timeout" : (failureCauseIn(turn.error) ?? unexplained), turn.error);
  }
  // Given an id that is no UUID, Codex starts a new thread without a word.
  if (request.thread && turn.thread !== request.thread) throw failure(request, "lost-thread");

  const { text, ...rest } = turn;
  const json = jsonOf(text);
  const parsed = request.schema.safeParse(json);
  if (parsed.success) return { ...rest, reply: parsed.data };
  const places = parsed.error.issues.map(({ path }) => path.join(".") || "the top level");
  return { ...rest, fault: json === undefined ? "not JSON that fits the schema" : `wrong at ${listed(places, 5)}` };
}

function failure(request: ModelRequest<unknown>, trouble: FailureCause, detail = ""): CliError {
  const client = CLIENTS[request.backend];
  const cause = causeAndRemedy(trouble, client, Math.ceil((request.timeoutMs ?? DEFAULT_TIMEOUT_MS) / 1000));
  const words = detail && ` (${clip(oneLine(detail), 400)})`;
  const fields = trouble === "missing" || trouble === "login" ? { trouble } : { trouble, retry: true };
  return new CliError(EXIT.person, `Cannot get a review from ${client.name}: ${cause}${words}`, request.retry, fields);
}

/** The `trouble` field of a `CliError` from `ask`. */
type FailureCause = "missing" | "login" | "limit" | "connection" | "timeout" | "malformed" | "lost-thread" | "other";

/** The clients report no error codes, so their words decide. */
const SIGNS: [FailureCause, RegExp][] = [
  ["login", /status:? 40[13]\b|unauthorized|not logged in|\/login|sign in again|invalid api key/i],
  ["limit", /status:? 429\b|rate.?limit|usage limit|quota|credit balance/i],
  [
    "connection",
    /status:? 5\d\d\b|high demand|overloaded|\bstream\b|\b(?:dis|re)?connect(?:ion|ed|ing)?\b|ECONN|socket|timed out|idle timeout/i,
  ],
];

export function failureCauseIn(error: string): FailureCause | undefined {
  return SIGNS.find(([, sign]) => sign.test(error))?.[0];
}

export function causeAndRemedy(trouble: FailureCause, client: Client, seconds: number): string {
  const texts: Record<FailureCause, string> = {
    missing: `it is not on the PATH; install it with \`${client.install}\``,
    login: `the service refused its credentials; log in with \`${client.login}\`, or check the API key`,
    limit: "it hit a rate limit or a quota; wait for the limit to reset, or use the other reviewer",
    connection: "the connection was cut or the service is down; check the network and try again",
    timeout: `it timed out after ${seconds} s and was stopped; check the network and try again, or allow more time`,
    malformed: "its reply was malformed twice; try again, or use the other reviewer",
    "lost-thread": "its earlier thread could not be resumed; start a new one",
    other: "it failed; check that it works when run by itself",
  };
  return texts[trouble];
}
