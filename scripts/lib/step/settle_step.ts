// What follows once a person has settled what blocked a step: it waits for its turn again, with its edits parked.
import type { Step } from "../../../schema/ledger.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import { queueStep } from "../ledger/rules/transitions.ts";
import { type OpenPlan, reloadLedger, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { takeWorkLock } from "./open_plan.ts";
import { park } from "./park.ts";
import { requireWorkable } from "./snapshot.ts";

export async function queueIfBlocked(work: OpenPlan, step: Step): Promise<void> {
  if (step.status !== "blocked") return;
  if (step === stepInTree(work.ledger)) {
    await takeWorkLock(work);
    reloadLedger(work);
    // Whoever held the lock may have parked or resumed the step.
    if (step.status === "blocked" && step === stepInTree(work.ledger)) {
      await requireWorkable(`queue step ${step.id}`, work);
      await park(work, step);
    }
  }
  await update(work, () => {
    if (step.status === "blocked") queueStep(step);
  });
  say(`Step ${step.id} is queued again${step.parked ? ", with its parked edits" : ""}.`);
}
