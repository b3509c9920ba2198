// Brings a resumed plan and its branch together again: after a switch, a rename, a rebase or a pull.
import { installPlan } from "../init/install_plan.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { moveHead } from "../step/history.ts";
import { reconcile } from "../step/reconcile.ts";
import { overlay } from "../step/rules/progress.ts";
import { snapshotWithoutTree } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { git, isAncestor, tryGit } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { keepFilesInTheWay } from "../worktree/safekeeping/files.ts";
import { keepCommit } from "../worktree/safekeeping/refs.ts";
import { checkoutOfBranch } from "../worktree/worktree.ts";
import { requireTrust, type ResumeRequest } from "./find_plan.ts";
import { committedPlanAt } from "./from_commits.ts";

export async function returnToBranch(work: OpenPlan): Promise<void> {
  const { branchGone, operation } = await snapshotWithoutTree(work);
  if (operation === "rebase" || work.ledger.closed) return;
  if (branchGone) await findBranch(work);
  const { branch } = work.ledger;
  if (branch !== null && branch !== branchOf(work)) await switchBack(work, branch);
}

/** Follows a rename. A branch that was deleted is made again, at the last accepted commit. */
async function findBranch(work: OpenPlan): Promise<void> {
  const { root, ledger } = work;
  const current = branchOf(work);
  const isRenamed = current !== null && current !== ledger.baseBranch && (await isAncestor(root, ledger.head, "HEAD"));
  if (isRenamed) await update(work, () => (ledger.branch = current));
  else await git(root)`branch ${ledger.branch ?? ""} ${ledger.head}`;
  say(`The plan runs on branch ${ledger.branch}.`);
}

/** Uncommitted edits come along where git can carry them. Otherwise a person says where they belong. */
async function switchBack(work: OpenPlan, branch: string): Promise<void> {
  const current = branchOf(work);
  const cannot = `Cannot go back to branch ${branch}`;
  const holder = await checkoutOfBranch(work, branch);
  if (holder) {
    const why = `${cannot}: it is checked out in ${holder}. A person switches to another branch there`;
    throw new CliError(EXIT.person, why, "git worktree list");
  }

  if (current === null) await keepCommit(work, headOf(work));
  if (headOf(work)) await keepFilesInTheWay(work, `refs/heads/${branch}`);
  const { ok, stderr } = await tryGit(work.root)`switch -q ${branch}`;
  if (ok) return say(`Switched back to branch ${branch}.`);
  const edits = `edits made on ${current ?? "a detached HEAD"} are in the way`;
  const task = "A person commits or stashes them there, and runs `dev-loop resume` again";
  throw new CliError(EXIT.person, `${cannot}: ${edits}. ${task}. Git says:\n${stderr.trim()}`, "git status");
}

/** Returns the plan as the branch's commits now have it. */
export async function followCommits(work: OpenPlan, request: ResumeRequest): Promise<OpenPlan> {
  await reconcile(work, "write");
  const { stray, branch } = await snapshotWithoutTree(work);
  if (work.ledger.branch !== null && branch !== work.ledger.branch) return work;
  if (stray?.kind === "relink") await moveHead(work);
  if (stray?.kind !== "pulled") return work;

  const pulled = await committedPlanAt(work, `refs/heads/${work.ledger.branch}`);
  if (pulled?.ledger.planDoc !== work.ledger.planDoc) {
    const why = "Cannot follow the branch: its new commits belong to another plan";
    throw new CliError(EXIT.person, why, "dev-loop recover --adopt");
  }
  requireTrust(pulled.ledger, request);
  return installPlan(work, overlay(work.ledger, pulled.ledger), pulled.plan);
}
