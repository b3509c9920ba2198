// Notices that the plan's work is on the base already, by a merge, a squash or a rebase. Only `howItLanded` uses the network.
import { isOpen } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import { changedPaths, git, gitLine, gitList, isAncestor, tryGit } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { type BaseTip, baseTips, fetchBranch, isOnBase, tipOn } from "../worktree/base_branch.ts";
import { ownMergeResult } from "../worktree/merge_result.ts";
import { pushRemoteOf, viewPullRequest } from "./github.ts";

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

async function tipThatHoldsBranch(work: OpenPlan, tips: BaseTip[]): Promise<BaseTip | undefined> {
  const heads = [headOf(work), ...(await furtherOnRemote(work))];
  for (const tip of tips) {
    for (const head of heads) {
      if (await holdsBranch(work, head, tip.commit)) return tip;
    }
  }
  return undefined;
}

/** The branch's tip on the remote, where others have committed on top of HEAD. That is then what a pull request lands. */
async function furtherOnRemote(work: OpenPlan): Promise<string[]> {
  const branch = branchOf(work);
  const pushed = branch ? await tipOn(work.root, await pushRemoteOf(work), branch) : undefined;
  if (!pushed || pushed.commit === headOf(work)) return [];
  return (await isAncestor(work.root, "HEAD", pushed.commit)) ? [pushed.commit] : [];
}

async function holdsBranch(work: OpenPlan, head: string, tip: string): Promise<boolean> {
  const { root, ledger } = work;
  const fork = (await tryGit(root)`merge-base ${head} ${tip}`).stdout.trim();
  if (!fork) return false;
  if (fork === head) return true;
  const changed = await changedPaths(root, fork, head);
  // Someone who undoes all the work on the remote has not landed it.
  if (changed.length === 0) return head === headOf(work);
  if (fork === tip) return false;
  const files = changed.filter((path) => path !== ledger.planDoc);
  return (await holdsEachCommit(root, head, tip)) || (files.length > 0 && holdsSquash(work, head, tip, files));
}

/** Each commit is on the base as the same patch, or a message there has its trailers, as a squash's usually has. */
async function holdsEachCommit(root: string, head: string, tip: string): Promise<boolean> {
  const unmatched = await gitList(root)`
    log -z --cherry-pick --right-only --no-merges '--format=%T%n%B' ${tip}...${head} --`;
  const onBase = await git(root)`log --format=%B --grep=Dev-Loop-Tree: ${head}..${tip} --`;
  // GitHub indents nothing, but `git merge --squash` does.
  const sealedTrees = trailersIn(onBase.replace(/^ +/gm, ""), "Tree");
  return unmatched.every((commit) => sealedTrees.includes(commit.slice(0, commit.indexOf("\n"))));
}

/** A commit on the base leaves the branch's files as a merge of the branch would have left them there. */
async function holdsSquash({ root, ledger }: OpenPlan, head: string, tip: string, files: string[]): Promise<boolean> {
  const candidates = await commitsThatChangeAll(root, `${head}..${tip}`, files.slice(0, MAX_PATHS));
  if (candidates.length === 0) return false;
  // A file that one commit adds and the next removes counts too: the squash may have been made between the two.
  const touched = new Set(await gitList(root)`log -z --format= --name-only --no-renames ${tip}..${head} --`);
  const isOurs = (path: string): boolean => path !== ledger.planDoc && (touched.has(path) || files.includes(path));
  for (const commit of candidates.slice(0, MAX_CANDIDATES)) {
    const merged = await ownMergeResult(root, [`${commit}^`, head], commit);
    if (!(await changedPaths(root, merged, commit)).some(isOurs)) return true;
  }
  return false;
}

/** On the first-parent line, newest first. */
async function commitsThatChangeAll(root: string, range: string, paths: string[]): Promise<string[]> {
  const log = await gitLine(root)`
    --literal-pathspecs log --first-parent --diff-merges=first-parent --min-parents=1
    --format=%x00%H --name-only --no-renames ${range} -- ${paths}`;
  const entries = log.split("\0").map((entry) => entry.split("\n").filter(Boolean));
  return entries.flatMap(([commit, ...changed]) => (commit && changed.length >= paths.length ? [commit] : []));
}

/** How the work has landed, in a clause, if it has. It asks the remote and GitHub too. The caller has fetched `tips`. */
export async function howItLanded(work: OpenPlan, tips: BaseTip[]): Promise<string | undefined> {
  const branch = branchOf(work);
  // Others may have committed there. Where the branch is deleted by now, this fails and what is known here will do.
  if (branch && work.ledger.pushed) await fetchBranch(work.root, await pushRemoteOf(work), branch);
  const tip = await tipThatHoldsBranch(work, tips);
  if (tip) return `${tip.name} holds the branch already`;
  return (await wasMergedOnGitHub(work)) ? `${work.ledger.pullRequest} was merged` : undefined;
}

/** Git alone cannot tell where the pull request was edited, and then squashed under a new message. */
async function wasMergedOnGitHub(work: OpenPlan): Promise<boolean> {
  const { pullRequest, pushed } = work.ledger;
  if (!pullRequest || pushed?.commit !== headOf(work)) return false;
  const viewed = await viewPullRequest(work.root, pullRequest);
  return "state" in viewed && viewed.state === "MERGED";
}
