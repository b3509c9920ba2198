// The commits on a plan's branch that no step made, such as answers to a pull request's review.
import type { Objection } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { withheldBetween } from "../gates/checks/withheld_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { readCommits } from "../step/history.ts";
import type { PastCommit } from "../step/rules/past_commit.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import { commitOf } from "../system/git.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { judgedFrom, withChange } from "../worktree/merge_result.ts";

/** Oldest first. What the base holds, or the branch held before the plan began, is not the plan's to judge. */
export async function plainCommitsOf({ root, ledger }: OpenPlan, tips: BaseTip[]): Promise<PastCommit[]> {
  const start = await commitOf(root, ledger.baseline.commit);
  const outside = [...tips.map(({ commit }) => commit), ...(start ? [start] : [])];
  const commits = outside.length > 0 ? await readCommits(root, "HEAD", "--not", ...outside) : [];
  return commits.filter((commit) => isPlain(ledger, commit));
}

/** What the plan began on and `base` lacks, such as commits on the local base that were never pushed. Oldest first. */
export async function earlierCommitsOf({ root, ledger }: OpenPlan, base: BaseTip): Promise<PastCommit[]> {
  const start = await commitOf(root, ledger.baseline.commit);
  return start ? readCommits(root, start, "--not", base.commit) : [];
}

/** Secrets and the like in the commits that no step made, and that neither a remote nor one of `tips` has yet. */
export async function withheldInHistory({ root, ledger }: OpenPlan, tips: BaseTip[]): Promise<Objection[]> {
  if (tips.length === 0) return [];
  const unpushed = await readCommits(root, "HEAD", "--not", "--remotes", ...tips.map(({ commit }) => commit));
  const found = new Map<string, Objection>();
  for (const commit of unpushed.filter((candidate) => isPlain(ledger, candidate))) {
    for (const { key, message } of await withheldBetween(root, await judgedFrom(root, commit), commit.tree)) {
      if (!found.has(key)) found.set(key, { key, message: `${message}, in commit ${commit.hash.slice(0, 7)}` });
    }
  }
  return [...found.values()];
}

function isPlain({ steps }: Ledger, { hash, message, binding }: PastCommit): boolean {
  if (binding === "amended") return true;
  if (trailersIn(message, "Plan").length > 0) return false;
  // Someone's own commit of a verified tree completes a step. The original plugin recorded short hashes.
  const ofSteps = steps.flatMap((step) => [...(step.earlierCommits ?? []), step.amended ? null : step.commit]);
  return !ofSteps.some((commit) => commit && hash.startsWith(commit));
}

/**
 * `tree` as it would be without these commits, which come oldest first. Judged against that, a test that one of them
 * skips is an objection only while it is still skipped.
 */
export async function treeWithout(root: string, tree: string, commits: PastCommit[]): Promise<string> {
  let result = tree;
  for (const commit of commits.toReversed()) {
    const before = await judgedFrom(root, commit);
    result = result === commit.tree ? before : await withChange(root, result, commit.tree, before);
  }
  return result;
}
