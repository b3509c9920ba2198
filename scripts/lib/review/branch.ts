// What a review of the whole plan needs from git: where the plan's changes begin, and how its merges were mended.
import type { OpenPlan } from "../ledger/store.ts";
import { tryGit } from "../system/git.ts";
import { commitOf, isAncestor } from "../system/git_queries.ts";
import { baseTips } from "../worktree/base_branch.ts";

/** The commit from which the diff holds the plan's changes, and none that were merged in from the base. */
export async function startOfPlan(work: OpenPlan): Promise<string> {
  const { root, ledger } = work;
  const tips = (await baseTips(work)).map(({ commit }) => commit);
  const fork = await mergeBase(root, [ledger.head, ...tips]);
  const first = await firstStepCommit(work);
  // A plan that runs on the base itself has no fork, or one after its first steps once those are pushed.
  if (!first || (fork && !(await isAncestor(root, first, fork)))) return fork ?? ledger.head;
  return (await commitOf(root, `${first}^`)) ?? first;
}

async function firstStepCommit({ root, ledger }: OpenPlan): Promise<string | undefined> {
  const recorded = ledger.steps.flatMap(({ commit, earlierCommits = [] }) => [...earlierCommits, commit ?? []].flat());
  let first: string | undefined;
  for (const commit of recorded) if (await isAncestor(root, commit, first ?? ledger.head)) first = commit;
  return first;
}

async function mergeBase(root: string, commits: string[]): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(root)`merge-base ${commits}`;
  return ok ? stdout.trim() : undefined;
}

export async function mendedMergesText({ root, ledger }: OpenPlan): Promise<string> {
  const texts: string[] = [];
  for (const { commit, from, files } of ledger.mendedMerges ?? []) {
    const title = `Merge ${commit.slice(0, 7)} of ${from}, mended by hand in: ${files.join(", ")}`;
    // From git's own result, conflict markers included, to what was committed. Git before 2.36 cannot show that.
    const { ok, stdout } = await tryGit(root)`show --remerge-diff --format= --no-color --no-ext-diff ${commit}`;
    texts.push(ok ? `${title}\n${stdout.trimEnd()}` : title);
  }
  return texts.join("\n\n");
}
