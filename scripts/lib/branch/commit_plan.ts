// Commits of the plan file and the notes alone. They leave the working files and a step's edits where they are.
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText, stagePlan } from "../plan/plan_file.ts";
import { headWithPlan, makeCommit } from "../step/make_commit.ts";
import { underAcceptedSubject } from "../step/message_hook.ts";
import { planHashAfter, refreshPlan } from "../step/plan_drift.ts";
import { reconcile } from "../step/reconcile.ts";
import { choreSubjects, planUpdateTrailers } from "../step/rules/commit_message.ts";
import { waiversIn } from "../step/rules/trailers.ts";
import { say } from "../system/cli.ts";
import { changedPaths, type CommandOptions, git, tryGit, withIndex } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import type { BaseTip } from "../worktree/base_branch.ts";

/** An amendment, a deferral or a note since the last step is otherwise known only here. False where there is none. */
export async function commitPlan(work: OpenPlan): Promise<boolean> {
  await refreshPlan(work);
  const planHash = await planHashAfter(work, planText(work));
  await update(work, (ledger) => (ledger.planHash = planHash));
  const tree = await headWithPlan(work);
  if (!hasUncommittedNotes(work) && (await changedPaths(work.root, "HEAD", tree)).length === 0) return false;

  await commitOnHead(work, tree);
  await stagePlan(work);
  return true;
}

/**
 * Notes travel in a commit's trailers, so those made after the last step need a commit of their own.
 * A team that keeps no plans wants no such commit, and has the notes in the pull request.
 */
export async function commitNotes(work: OpenPlan): Promise<void> {
  if (work.ledger.keepPlan && hasUncommittedNotes(work)) await commitOnHead(work, "HEAD");
}

/** A waiver that is given after the last step is on record only once some commit carries it. */
export async function commitLateWaivers(work: OpenPlan): Promise<void> {
  const { root, ledger } = work;
  const messages = (await tryGit(root)`log --first-parent --format=%B ${ledger.baseline.commit}..HEAD --`).stdout;
  const recorded = waiversIn(messages, "Plan-Waiver").map(({ key }) => key);
  if (ledger.waivers.some(({ key, merge }) => !merge && !recorded.includes(key))) {
    await commitOnHead(work, "HEAD", "Record what was waived");
  }
}

function hasUncommittedNotes({ ledger }: OpenPlan): boolean {
  return ledger.globalLearnings.length > ledger.learningsCommitted;
}

/** For `--no-plan`. The file stays on disk, so the plan can go on. One that the base has too is not ours to remove. */
export async function commitPlanRemoval(work: OpenPlan, [base]: BaseTip[]): Promise<void> {
  const { root, ledger } = work;
  const holdsPlan = async (commit: string): Promise<boolean> =>
    (await tryGit(root)`cat-file -e ${commit}:${ledger.planDoc}`).ok;
  if (base && (await holdsPlan(base.commit))) {
    say(`The plan file stays, since ${base.name} has it already.`);
    return commitNotes(work);
  }
  if (!(await holdsPlan("HEAD"))) return commitNotes(work);

  const removePlan = (index?: CommandOptions): Promise<string> =>
    git(root, index)`update-index --force-remove -- ${ledger.planDoc}`;
  await commitOnHead(work, await withIndex(root, "HEAD", removePlan), "Remove the plan file");
  await removePlan();
}

async function commitOnHead(work: OpenPlan, tree: string, title = "Update the plan"): Promise<void> {
  const parent = headOf(work);
  // A note that comes in meanwhile goes into the next commit.
  const notes = work.ledger.globalLearnings.length;
  const message = await underAcceptedSubject(work, choreSubjects(work.ledger, title), planUpdateTrailers(work.ledger));
  const commit = await makeCommit(work, { tree, parents: [parent], message });
  await git(work.root)`update-ref -m 'dev-loop: commit of the plan file' HEAD ${commit} ${parent}`;
  await reconcile(work, "write");
  await update(work, (ledger) => (ledger.learningsCommitted = notes));
}
