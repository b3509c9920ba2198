// The plans whose HEAD is not where their ledger last saw it.
import { headOf } from "../../scripts/lib/system/head.ts";
import { type PlanHeader, plansNear } from "./session_plans.ts";

export function movedPlans(cwd: string): PlanHeader[] {
  return plansNear(cwd).filter((plan) => headOf(plan) !== plan.ledger.head);
}
