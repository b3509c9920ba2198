// The commit that the plan file may need before the branch lands.
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText } from "../plan/plan_file.ts";
import { commitTree } from "../step/commit_tree.ts";
import { planHashAfter, refreshPlan } from "../step/plan_drift.ts";
import { reconcile } from "../step/reconcile.ts";
import { planCommitMessage } from "../step/rules/commit_message.ts";
import { requireWorkable } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { git, gitLine, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { stage, workingTree } from "../worktree/working_tree.ts";
import { makeCommit } from "./make_commit.ts";
import { planRemovalMessage } from "./rules/landing_messages.ts";

/** An amendment, a deferral or a note since the last step would otherwise be lost with the worktree. */
export async function commitPlan(work: OpenPlan, retryCommand: string): Promise<void> {
  const { root, ledger } = work;
  await refreshPlan(work);
  const written = planText(work);
  const changed = await git(root)`status --porcelain --ignored --untracked-files=all -- ${ledger.planDoc}`;
  if (!changed) return commitNotes(work, retryCommand);
  if (!ledger.steps.some(({ status }) => status === "done")) return;
  await commitOutsideSteps(work, { withPlan: true, retryCommand });
  const planHash = await planHashAfter(work, written);
  await update(work, (stored) => (stored.planHash = planHash));
  await requireWorkable("finish", work);
}

/** Notes travel in a commit's trailers, so those made after the last step need a commit of their own. */
export async function commitNotes(work: OpenPlan, retryCommand: string): Promise<void> {
  if (hasUncommittedNotes(work)) await commitOutsideSteps(work, { withPlan: false, retryCommand });
}

export function hasUncommittedNotes({ ledger }: OpenPlan): boolean {
  return ledger.globalLearnings.length > ledger.learningsCommitted;
}

async function commitOutsideSteps(work: OpenPlan, options: { withPlan: boolean; retryCommand: string }): Promise<void> {
  const { hash } = await workingTree(work);
  const notes = work.ledger.globalLearnings.length;
  await commitTree(work, { ...options, tree: hash, message: planCommitMessage(work.ledger) });
  await acceptCommit(work, notes);
}

/** For `--no-plan`. The file stays on disk, so the plan can go on. One that the base has too is not ours to remove. */
export async function commitPlanRemoval(work: OpenPlan, tips: BaseTip[], retryCommand: string): Promise<void> {
  const { root, ledger } = work;
  const holdsPlan = async (commit: string): Promise<boolean> =>
    (await tryGit(root)`cat-file -e ${commit}:${ledger.planDoc}`).ok;
  const [base] = tips;
  if (base && (await holdsPlan(base.commit))) {
    say(`The plan file stays, since ${base.name} has it already.`);
    return commitNotes(work, retryCommand);
  }
  if (!(await holdsPlan("HEAD"))) return commitNotes(work, retryCommand);

  await stage(work);
  await git(root)`update-index --force-remove -- ${ledger.planDoc}`;
  await commitOnHead(work, await gitLine(root)`write-tree`, planRemovalMessage(ledger));
}

/** For a tree that differs from HEAD's only in the plan file. The message carries the notes. */
export async function commitOnHead(work: OpenPlan, tree: string, message: string): Promise<void> {
  const parent = headOf(work);
  const notes = work.ledger.globalLearnings.length;
  const commit = await makeCommit(work, { tree, parents: [parent], message });
  await git(work.root)`update-ref -m 'dev-loop: commit of the plan file' HEAD ${commit} ${parent}`;
  await acceptCommit(work, notes);
}

async function acceptCommit(work: OpenPlan, notes: number): Promise<void> {
  await reconcile(work, "write");
  await update(work, (ledger) => (ledger.learningsCommitted = notes));
}
