// Commits the plan file and the notes at any point of a plan, and leaves a step's edits where they are.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText, stagePlan } from "../plan/plan_file.ts";
import { planHashAfter, refreshPlan } from "../step/plan_drift.ts";
import { planCommitMessage } from "../step/rules/commit_message.ts";
import { ADD, changedPaths, git, gitLine } from "../system/git.ts";
import { commitOnHead, hasUncommittedNotes } from "./commit_plan.ts";

/** False where the last commit says it all. */
export async function commitProgress(work: OpenPlan): Promise<boolean> {
  const { root, ledger } = work;
  await refreshPlan(work);
  const planHash = await planHashAfter(work, planText(work));
  await update(work, (stored) => (stored.planHash = planHash));
  const tree = await headWithPlan(work);
  if (!hasUncommittedNotes(work) && (await changedPaths(root, "HEAD", tree)).length === 0) return false;

  await commitOnHead(work, tree, planCommitMessage(ledger));
  await stagePlan(work);
  return true;
}

/** HEAD's tree with the plan file as it is on disk. The user's own index may hold a step's edits. */
async function headWithPlan({ root, ledger }: OpenPlan): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "dev-loop-"));
  const index = { env: { GIT_INDEX_FILE: join(folder, "index") } };
  try {
    await git(root, index)`read-tree HEAD`;
    await git(root, index)`${ADD} --force -- ${ledger.planDoc}`;
    return await gitLine(root, index)`write-tree`;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
