// Notices that the plan's work is on the base already, by a merge, a squash or a rebase. It does not use the network.
import { isOpen } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import { git, gitLine, gitList, tryGit } from "../system/git.ts";
import { changedPaths } from "../system/git_queries.ts";
import { headOf } from "../system/head.ts";
import { type BaseTip, baseTips, isOnBase } from "../worktree/base_branch.ts";
import { ownMergeResult } from "../worktree/merge_result.ts";

/** Limits on the search for a squash, which keep `status` quick. */
const MAX_CANDIDATES = 20;
const MAX_PATHS = 50;

/** For a plan whose steps are done: the name of the base that holds its work, such as `origin/main`. */
export async function landedOn(work: OpenPlan): Promise<string | undefined> {
  return mayHaveLanded(work) ? (await tipThatHoldsBranch(work, await baseTips(work)))?.name : undefined;
}

/** Whether the plan has work of its own that a base could hold, and none left to do. */
export function mayHaveLanded(work: OpenPlan): boolean {
  const { steps } = work.ledger;
  return !steps.some(isOpen) && steps.some(({ status }) => status === "done") && !isOnBase(work);
}

export async function tipThatHoldsBranch(work: OpenPlan, tips: BaseTip[]): Promise<BaseTip | undefined> {
  for (const tip of tips) {
    if (await holdsBranch(work, tip.commit)) return tip;
  }
  return undefined;
}

async function holdsBranch(work: OpenPlan, tip: string): Promise<boolean> {
  const { root, ledger } = work;
  const fork = (await tryGit(root)`merge-base HEAD ${tip}`).stdout.trim();
  if (!fork) return false;
  if (fork === headOf(work)) return true;
  const changed = await changedPaths(root, fork, "HEAD");
  if (changed.length === 0) return true;
  if (fork === tip) return false;
  const files = changed.filter((path) => path !== ledger.planDoc);
  return (await holdsEachCommit(root, tip)) || (files.length > 0 && holdsSquash(work, tip, files));
}

/** Each commit is on the base as the same patch, or a message there has its trailers, as a squash's usually has. */
async function holdsEachCommit(root: string, tip: string): Promise<boolean> {
  const unmatched = await gitList(root)`
    log -z --no-show-signature --cherry-pick --right-only --no-merges '--format=%T%n%B' ${tip}...HEAD --`;
  const onBase = await git(root)`log --no-show-signature --format=%B --grep=Dev-Loop-Tree: HEAD..${tip} --`;
  // GitHub indents nothing, but `git merge --squash` does.
  const sealedTrees = trailersIn(onBase.replace(/^ +/gm, ""), "Tree");
  return unmatched.every((commit) => sealedTrees.includes(commit.slice(0, commit.indexOf("\n"))));
}

/** A commit on the base leaves the branch's files as a merge of the branch would have left them there. */
async function holdsSquash({ root, ledger }: OpenPlan, tip: string, files: string[]): Promise<boolean> {
  const candidates = await commitsThatChangeAll(root, `HEAD..${tip}`, files.slice(0, MAX_PATHS));
  if (candidates.length === 0) return false;
  // A file that one commit adds and the next removes counts too: the squash may have been made between the two.
  const touched = new Set(
    await gitList(root)`log -z --no-show-signature --format= --name-only --no-renames ${tip}..HEAD --`,
  );
  const isOurs = (path: string): boolean => path !== ledger.planDoc && (touched.has(path) || files.includes(path));
  for (const commit of candidates.slice(0, MAX_CANDIDATES)) {
    const merged = await ownMergeResult(root, [`${commit}^`, "HEAD"], commit);
    if (!(await changedPaths(root, merged, commit)).some(isOurs)) return true;
  }
  return false;
}

/** On the first-parent line, newest first. */
async function commitsThatChangeAll(root: string, range: string, paths: string[]): Promise<string[]> {
  const log = await gitLine(root)`
    --literal-pathspecs log --no-show-signature --first-parent --diff-merges=first-parent --min-parents=1 --no-follow
    --format=%x00%H --name-only --no-renames ${range} -- ${paths}`;
  const entries = log.split("\0").map((entry) => entry.split("\n").filter(Boolean));
  return entries.flatMap(([commit, ...changed]) => (commit && changed.length >= paths.length ? [commit] : []));
}
