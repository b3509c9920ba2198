// How a plan is refused: with the line, the cause and the fix.
import { CliError, EXIT } from "../../system/rules/cli_error.ts";

export const MAX_PLAN_BYTES = 2_000_000;
export const MAX_STEPS = 2000;

export function problem(line: number, cause: string): CliError {
  return new CliError(EXIT.usage, `Cannot read the plan: line ${line}: ${cause}`, undefined, { line });
}

/** A line of the plan. `code` marks those inside a fence or a comment, which are never structure. */
export interface PlanLine {
  number: number;
  text: string;
  code: boolean;
}
