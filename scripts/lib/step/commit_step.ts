// Makes a verified step's one commit, with the plan file in it, and records the step as done.
import type { Step } from "../../../schema/ledger.ts";
import { PlanStep } from "../../../schema/plan.ts";
import { isWaived, waiveCommand } from "../ledger/rules/objections.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText, writePlan } from "../plan/plan_file.ts";
import { changedPaths } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { moveBranchBack } from "../worktree/safekeeping/refs.ts";
import { commitTree } from "./commit_tree.ts";
import { planHashAfter, refreshPlan } from "./plan_drift.ts";
import { commitMessage } from "./rules/commit_message.ts";
import { completeStep } from "./rules/complete.ts";
import { resealHead } from "./seal_commit.ts";

/** `added` are the steps that its review calls for. */
export async function commitStep(
  work: OpenPlan,
  step: Step,
  tree: string,
): Promise<{ subject: string; added: PlanStep[] }> {
  const { ledger } = work;
  const message = commitMessage(ledger, step);
  const learningsCommitted = ledger.globalLearnings.length;
  const planBefore = planText(work) ?? "";
  await refreshPlan(work, step);
  const writtenPlan = planText(work);
  try {
    await commitTree(work, { tree, message, withPlan: true, retryCommand: "dev-loop gate" });
    await refuseHookChanges(work, step, tree);
  } catch (error) {
    if (writtenPlan !== planBefore) await writePlan(work, planBefore);
    throw error;
  }

  await resealHead(work);
  const planHash = await planHashAfter(work, writtenPlan);
  return update(work, () => {
    const added = completeStep(ledger, step, headOf(work), new Date().toISOString());
    ledger.planHash = planHash;
    // A note that came in while git was committing goes into the next commit.
    ledger.learningsCommitted = learningsCommitted;
    return { subject: message.split("\n", 1)[0] ?? "", added };
  });
}

/** A hook that changes the files while git commits leaves a commit that nothing has verified. */
async function refuseHookChanges(work: OpenPlan, step: Step, tree: string): Promise<void> {
  const { root, ledger } = work;
  const changed = await changedPaths(root, tree, "HEAD", [ledger.planDoc]);
  if (changed.length === 0 || isWaived(ledger, step, "commit-hook")) return;
  await moveBranchBack(work, ledger.head);
  const why = `a git hook changed ${listed(changed)} after the gates ran, so the commit was undone`;
  const waive = waiveCommand({ key: "commit-hook" }, "--plan-wide");
  const message = `Cannot commit step ${step.id}: ${why}. If it does so every time, a person can accept that: ${waive}`;
  throw new CliError(EXIT.failed, message, "dev-loop gate");
}
