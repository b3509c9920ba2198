// The promise of the `Next:` line: it never repeats a command that has just failed for a cause which it cannot change.
import { CliError, EXIT } from "./cli_error.ts";
import { command } from "./text.ts";

/**
 * An error with one of these fields may name its own command again: it lists what to edit first,
 * or (`retry`) its cause passes by itself.
 */
const WORTH_ANOTHER_TRY = ["conflicts", "objections", "gates", "retry"];

/** The failure as it is shown. One that would send its reader round in a circle becomes a task for a person. */
export function withWayForward(failure: CliError, verb: string, args: string[]): CliError {
  const typed = command("dev-loop", verb, ...args.filter((arg) => arg !== "--json"));
  const isStop = failure.exit === EXIT.refused || failure.exit === EXIT.person;
  if (!isStop || failure.next !== typed || WORTH_ANOTHER_TRY.some((field) => field in failure.fields)) return failure;
  const message = `${failure.message}\nOnce a person has seen to that, run \`${typed}\` again.`;
  const next = verb === "status" ? "dev-loop doctor" : "dev-loop status";
  return new CliError(EXIT.person, message, next, failure.fields);
}
