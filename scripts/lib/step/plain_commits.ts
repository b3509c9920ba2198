// The commits on a plan's branch that no step made, such as answers to a pull request's review.
import type { Objection } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { withheldBetween } from "../gates/checks/withheld_files.ts";
import { findWeakenings } from "../gates/find_weakenings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitsOfPlan, readCommits } from "../step/history.ts";
import { type PastCommit, subjectLine, trailersIn } from "../step/rules/trailers.ts";
import { commitOf } from "../system/git.ts";
import type { Weakening } from "../toolchains/weakened/finding.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { isGitsOwnMerge, judgedFrom, withChange } from "../worktree/merge_result.ts";

/** Oldest first. What the base holds, or the branch held before the plan began, is not the plan's to judge. */
export async function plainCommitsOf(work: OpenPlan, tips: BaseTip[]): Promise<PastCommit[]> {
  return plainAmong(work, await commitsOfPlan(work, tips));
}

/** A merge that git made by itself is nobody's work. */
async function plainAmong({ root, ledger }: OpenPlan, commits: PastCommit[]): Promise<PastCommit[]> {
  const plain: PastCommit[] = [];
  for (const commit of commits) {
    if (isPlain(ledger, commit) && !(await isGitsOwnMerge(root, commit))) plain.push(commit);
  }
  return plain;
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

/** Anyone can copy a trailer, so only one that is bound to the commit's change counts, or else the ledger. */
function isPlain({ steps }: Ledger, { hash, binding }: PastCommit): boolean {
  if (binding !== "unbound") return binding === "amended";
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

/** Tests that HEAD lacks or skips, and gates that it has changed. Each was declared, cleared or waived where it was made. */
export async function weakeningsSince({ root, ledger }: OpenPlan, from: string): Promise<Weakening[]> {
  return (await findWeakenings({ root, from, to: "HEAD", gates: Object.values(ledger.gateCommands) })).suspects;
}

/** The subjects of those that no step made, and of the ones that an earlier squash has taken in. */
export async function unreviewedAmong(work: OpenPlan, commits: PastCommit[]): Promise<string[]> {
  const plain = await plainAmong(work, commits);
  const subjects = commits.flatMap((commit) =>
    plain.includes(commit) ? [subjectLine(commit)] : trailersIn(commit.message, "Unreviewed"),
  );
  // Version 0.2.0 kept what went into a squash only in the ledger.
  return [...new Set([...(work.ledger.squashed?.plainCommits ?? []), ...subjects])];
}
