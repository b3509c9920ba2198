// PostToolUse on Bash. It hands over to `after_commit` only when a plan's HEAD has moved.
import { type Answer, Payload } from "../schema/hooks.ts";
import { headOf } from "../scripts/lib/system/head.ts";
import { plansNear } from "./lib/session_plans.ts";

export function answer(input: unknown): Answer {
  const moved = plansNear(Payload.parse(input).cwd).some((plan) => headOf(plan) !== plan.ledger.head);
  return moved ? { handOver: "after_commit" } : undefined;
}
