// Asks a headless model, which may read files but change none, for a reply that fits a schema.
// Where it gives none, the error says why, and what a person can do.
import type * as z from "zod/mini";
import { explain } from "../../../schema/common.ts";
import { say } from "../system/cli.ts";
import { withTemporaryFolder } from "../system/files.ts";
import { isOnPath } from "../system/process.ts";
import { CliError, EXIT, type ExitCode } from "../system/rules/cli_error.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { type Answer, claude, type Client, codex, type ModelCall, type Thread } from "./clients.ts";

export type Backend = "codex" | "claude";
export const BACKENDS: readonly Backend[] = ["codex", "claude"];
export const CLIENTS: Record<Backend, Client> = { codex, claude };

/** Claude Code gives a shell command 600 s at most. */
export const DEFAULT_TIMEOUT_MS = 540_000;

/** The clients report no error codes, so their words decide. */
export const LOGIN_FAILURE = /status:? 40[13]\b|unauthorized|not logged in|\/login|sign in again|invalid api key/i;
/** A limit or an outage, which waiting mends. */
export const PASSING_FAILURE =
  /status:? (?:408|429|5\d\d)\b|(?:rate.?|usage )limit|quota|credit balance|high demand|overloaded|\bstream\b|connect|ECONN|socket|timed out|idle timeout/i;

interface ModelRequest<T> {
  backend: Backend;
  /** Left out: the client's own choice. */
  model?: string;
  cwd: string;
  prompt: string;
  /** An object. Codex's service refuses optional fields and records: use `nullable`, or give a default. */
  schema: z.ZodMiniType<T>;
  /** Continues that thread, or starts a new one where it cannot. */
  thread?: string;
  /** For the whole call, the retries included. */
  timeoutMs: number;
  /** The command that tries again: the `Next:` line of every failure. */
  retry: string;
}

export async function ask<T>(request: ModelRequest<T>): Promise<Thread & { reply: T }> {
  const { backend, prompt, schema, timeoutMs } = request;
  const { install, maxPromptChars } = CLIENTS[backend];
  if (!isOnPath(backend)) throw failure(request, `it is not on the PATH; install it with \`${install}\``);
  if (prompt.length > maxPromptChars) {
    const cause = `the request has ${prompt.length} characters, over its input limit of ${maxPromptChars}`;
    throw failure(request, `${cause}; split the work`, EXIT.usage);
  }

  return withTemporaryFolder(async (scratch) => {
    const call = { ...request, scratch, deadline: Date.now() + timeoutMs };
    let answer = await answerTo(request, call);
    if (!schema.safeParse(answer.json).success) {
      const correction = `Your reply was malformed (${explain(schema, answer.json)}). Give your whole answer again, as JSON that fits the schema.`;
      answer = await answerTo(request, { ...call, thread: answer.thread, prompt: correction });
    }
    const { data: reply } = schema.safeParse(answer.json);
    if (!reply) throw passingFailure(request, `its reply was malformed twice (${explain(schema, answer.json)})`);
    return { reply, thread: answer.thread, tokens: answer.tokens };
  });
}

async function answerTo(request: ModelRequest<unknown>, call: ModelCall): Promise<Answer> {
  const client = CLIENTS[request.backend];
  const turn = await client.turn(call);
  if (!("error" in turn)) return turn;
  const words = clip(oneLine(turn.error), 400);
  const timeUp = `it timed out after ${request.timeoutMs / 1000} s; --timeout allows more`;
  if (turn.timedOut) throw passingFailure(request, words ? `${timeUp} (${words})` : timeUp);
  if (LOGIN_FAILURE.test(turn.error)) throw failure(request, `${loginAdvice(client)} (${words})`);
  if (!call.thread || PASSING_FAILURE.test(turn.error)) throw passingFailure(request, words);
  // A thread can be missing, damaged, held by another process or too long. A new one cures them all.
  say("The reviewer's thread could not be resumed, so it starts a new one.");
  return answerTo(request, { ...call, prompt: request.prompt, thread: undefined });
}

function failure({ backend, retry }: ModelRequest<unknown>, cause: string, exit: ExitCode = EXIT.person): CliError {
  return new CliError(exit, `Cannot get a review from ${CLIENTS[backend].name}: ${cause}`, retry);
}

function passingFailure(request: ModelRequest<unknown>, cause: string): CliError {
  const { message } = failure(request, `${cause}. Try again later, or use the other reviewer`);
  return new CliError(EXIT.person, message, request.retry, { retry: true });
}

export function loginAdvice({ login }: Client): string {
  return `the service refused its credentials; log in with \`${login}\`, or check the API key`;
}
