// The one error class: a cause, an exit code and the way forward. It is rendered at the edge, by `system/cli.ts`.
import { command } from "./text.ts";

export const EXIT = { ok: 0, failed: 1, usage: 2, refused: 3, person: 4, bug: 70 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export class CliError extends Error {
  readonly exit: ExitCode;
  /** A command that runs as printed. Left out, it is the verb's `--help`. */
  readonly next: string | undefined;
  /** Extra fields for `--json`. */
  readonly fields: object;

  constructor(exit: ExitCode, message: string, next?: string, fields: object = {}) {
    super(message);
    this.exit = exit;
    this.next = next;
    this.fields = fields;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a Node system error, such as ENOENT. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/**
 * An error with one of these fields may name its own command again: it lists what to edit first,
 * or (`retry`) its cause passes by itself.
 */
const WORTH_ANOTHER_TRY = ["conflicts", "objections", "gates", "retry"];

/**
 * The failure as it is shown. `Next:` never repeats a command that has just failed for a cause which it cannot change,
 * so such a failure becomes a task for a person.
 */
export function withWayForward(failure: CliError, verb: string, args: string[]): CliError {
  const typed = command("dev-loop", verb, ...args.filter((arg) => arg !== "--json"));
  const isStop = failure.exit === EXIT.refused || failure.exit === EXIT.person;
  if (!isStop || failure.next !== typed || WORTH_ANOTHER_TRY.some((field) => field in failure.fields)) return failure;
  const message = `${failure.message}\nOnce a person has seen to that, run \`${typed}\` again.`;
  const next = verb === "status" ? "dev-loop doctor" : "dev-loop status";
  return new CliError(EXIT.person, message, next, failure.fields);
}
