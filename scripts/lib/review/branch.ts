// A review of the whole plan: where the plan's changes begin, how its merges were mended, and what it left open.
import type { OpenPlan } from "../ledger/store.ts";
import { commitOf, isAncestor, tryGit } from "../system/git.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { reportOnlyRounds } from "./rounds.ts";
import { isQuestion } from "./rules/fates.ts";
import { describeFinding, findingsOf } from "./rules/findings.ts";
import { isGrave } from "./rules/verdict.ts";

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

/** The questions and grave findings of the last such review. It only reports, so nothing but another one settles them. */
export function raisedOnWholePlan(work: OpenPlan): string[] {
  const round = reportOnlyRounds(work).find(({ stepId }) => stepId === undefined);
  const findings = round ? findingsOf(round) : [];
  return findings.filter((finding) => isQuestion(finding) || isGrave(work.ledger, finding)).map(describeFinding);
}
