// Which steps may declare a weakened check: only those whose text a person has approved.
import type { PlanStep } from "../../../../schema/plan.ts";

/** Ends a step that `add` or a reviewer wrote. It stands in the plan's text, so that a clone and `verify` see it too. */
export const UNAPPROVED_LINE = "- **Origin**: added along the way, so it may not loosen a test or a gate";

/** In any layout that a formatter may have given that line. */
const UNAPPROVED = /Origin[\W_]+added\W+along\W+the\W+way/;

/** The files and globs in which these steps may loosen a test or a gate. */
export function mayChangeOf(steps: PlanStep[]): string[] {
  return steps.filter(({ text }) => !UNAPPROVED.test(text)).flatMap(({ mayChange = [] }) => mayChange);
}
