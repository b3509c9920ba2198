// Takes over from `status_line` when the gates have a result, which counts only for the files that they saw.
import { type Answer, Payload } from "../schema/hooks.ts";
import { readLedger } from "../scripts/lib/ledger/store.ts";
import { progressLine } from "../scripts/lib/report/rules/progress.ts";
import { workingTree } from "../scripts/lib/worktree/working_tree.ts";
import { shownPlan } from "./lib/session_plans.ts";

export async function answer(input: unknown): Promise<Answer> {
  const plan = shownPlan(Payload.parse(input));
  if (!plan) return undefined;
  const ledger = readLedger(plan);
  return progressLine(ledger, await workingTree({ ...plan, ledger }));
}
