// What is left to do for a plan whose work the base holds already.
import type { Action } from "../../step/rules/next.ts";

export const CLEAN_UP = "dev-loop finish merge";

/** `landed` is the base that holds the work, if one does. */
export function afterLanding(action: Action, landed: string | null | undefined): Pick<Action, "why" | "command"> {
  if (!landed || !["finish", "closed"].includes(action.kind)) return action;
  return { why: `the work has landed on ${landed}, so \`${CLEAN_UP}\` only cleans up`, command: CLEAN_UP };
}
