// How a plan is refused: with the line, the cause and the fix.
import { EXIT, Stop } from "../../system/rules/cli_error.ts";

export const MOST_PLAN_BYTES = 2_000_000;
export const MOST_STEPS = 2000;

export function problem(line: number, cause: string): Stop {
  return new Stop(EXIT.usage, `Cannot read the plan: line ${line}: ${cause}`, undefined, { line });
}

/** A line of the plan. `code` marks those inside a fence or a comment, which are never structure. */
export interface Line {
  number: number;
  text: string;
  code: boolean;
}
