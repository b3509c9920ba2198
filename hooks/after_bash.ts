// PostToolUse on Bash and PowerShell. It hands over to `after_commit` only when a plan's HEAD has moved.
import { type Answer, Payload } from "../schema/hooks.ts";
import { movedPlans } from "./lib/session_plans.ts";

export function answer(input: unknown): Answer {
  return movedPlans(Payload.parse(input).cwd).length > 0 ? { handOver: "after_commit" } : undefined;
}
