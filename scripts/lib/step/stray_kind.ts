// Works out how a HEAD that the ledger has not accepted came about, and so what puts it right.
import type { StrayKind } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitOf, git, isPushed } from "../system/git.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { readCommits } from "./history.ts";
import { patchIdOf } from "./patch_id.ts";
import { type PastCommit, stepIdsIn } from "./rules/past_commit.ts";

export async function strayKindOf(work: OpenPlan, head: string): Promise<StrayKind> {
  const { root, ledger } = work;
  // A branch that has no commit yet has no HEAD.
  if (!head || !(await commitOf(root, ledger.head))) return "adopt";
  const gained = await hashesIn(root, `${ledger.head}..${head}`);
  const oldestGained = gained.at(-1);
  if (!oldestGained) return "undo";

  const notOnBase = (await baseTips(work)).map(({ commit }) => `^${commit}`);
  const ours = await readCommits(root, `${ledger.head}..${head}`, ...notOnBase);
  const lost = await hashesIn(root, `${head}..${ledger.head}`);
  const pushed = await isPushed(root, oldestGained);
  const known = new Set(ledger.steps.flatMap(({ commit, earlierCommits = [] }) => [commit, ...earlierCommits]));
  const hasNewStep = ours.some((commit) => stepIdsIn(commit).length > 0 && !known.has(commit.hash));
  if (lost.length === 0 && pushed && hasNewStep) return "pulled";
  if (ours.some(({ parents }) => parents.length > 1)) return "adopt";
  if (lost.length > 0 && (await isSameWork(root, ours, `${head}..${ledger.head}`))) return "relink";

  // A soft reset is safe only over our own unpushed commits: after a merge it would make others' changes the step's.
  const isLocal = ours.length === gained.length && !pushed;
  const holdsDoneStep = ledger.steps.some(({ commit }) => commit !== null && gained.includes(commit));
  return isLocal && lost.length <= 1 && !holdsDoneStep ? "undo" : "adopt";
}

/** Newest first. */
async function hashesIn(root: string, range: string): Promise<string[]> {
  return (await git(root)`rev-list ${range} --`).split("\n").filter(Boolean);
}

/** Whether each of `commits` makes exactly the change of one in `lostRange`, as after a rebase without conflicts. */
async function isSameWork(root: string, commits: PastCommit[], lostRange: string): Promise<boolean> {
  const patchOf = ({ parents, tree }: PastCommit): Promise<string> => patchIdOf(root, parents[0] ?? tree, tree);
  const lostPatches = new Set<string>();
  for (const commit of await readCommits(root, "--no-merges", lostRange)) lostPatches.add(await patchOf(commit));
  for (const commit of commits) {
    if (commit.parents.length === 0 || !lostPatches.delete(await patchOf(commit))) return false;
  }
  return true;
}
