// Gets a plan whose steps are all done ready to land: its plan file committed, the base merged in, every gate passed.
import { requireCheckpoint } from "../gates/checkpoint.ts";
import type { Candidate } from "../gates/checks/check.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText } from "../plan/plan_file.ts";
import { commitTree } from "../step/commit_tree.ts";
import { planHashAfter, refreshPlan } from "../step/plan_drift.ts";
import { reconcile } from "../step/reconcile.ts";
import { planCommitMessage } from "../step/rules/commit_message.ts";
import { requireWorkable } from "../step/snapshot.ts";
import { git } from "../system/git.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { hasMoved, mergeBase } from "./merge_base_branch.ts";

/** An amendment or a deferral since the last step would otherwise be lost with the worktree. */
export async function commitPlan(work: OpenPlan, tree: WorkingTree, retryCommand: string): Promise<void> {
  await refreshPlan(work);
  const { root, ledger } = work;
  const written = planText(work);
  const changed = await git(root)`status --porcelain --ignored --untracked-files=all -- ${ledger.planDoc}`;
  if (!changed || !ledger.steps.some(({ status }) => status === "done")) return;
  const learningsCommitted = ledger.globalLearnings.length;
  await commitTree(work, { tree: tree.hash, message: planCommitMessage(ledger), withPlan: true, retryCommand });
  await reconcile(work, "write");
  const planHash = await planHashAfter(work, written);
  await update(work, (ledger) => Object.assign(ledger, { planHash, learningsCommitted }));
  await requireWorkable("finish", work);
}

/** With `fresh`, an earlier finish's pass on the same tree does not count. A merge has just run the gates by itself. */
export async function syncAndGate(
  work: OpenPlan,
  tips: BaseTip[],
  retryCommand: string,
  fresh: boolean,
): Promise<void> {
  let merged = false;
  for (const tip of tips) {
    if (!(await hasMoved(work, tip))) continue;
    await mergeBase(work, tip);
    merged = true;
  }
  const last = work.ledger.steps.findLast(({ status }) => status === "done");
  const advice = last ? `Mend that in a step (\`dev-loop reopen ${last.id} --reason TEXT\`)` : "Mend that in a step";
  if (merged) return;
  const candidate: Candidate = { kind: "finish", tree: await workingTree(work), from: work.ledger.head };
  await requireCheckpoint(work, candidate, { what: "finish", retryCommand, fresh, advice });
}
