// Gathers what `nextAction` decides on: the ledger, the state of git, the plan file and the working files.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot, StrayKind, WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitOf, git, isPushed } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { patchIdOf, readCommits } from "./history.ts";
import { driftOf } from "./plan_drift.ts";
import { type Action, nextAction, obstacleOf, refusal } from "./rules/next.ts";
import { isPlanUpdate, type PastCommit, stepIdsIn } from "./rules/trailers.ts";

/** Everything but the working files, which are the costly part. */
export async function snapshotWithoutTree(work: OpenPlan): Promise<Omit<Snapshot, "tree">> {
  const { ledger } = work;
  const head = headOf(work);
  const isStray = head !== ledger.head && !(await isPendingMerge(work));
  return {
    ledger,
    branch: branchOf(work),
    operation: operationUnderWay(work),
    stray: isStray ? { head, kind: await strayKindOf(work, head) } : undefined,
    drift: await driftOf(work),
  };
}

function operationUnderWay({ gitDir }: OpenPlan): Snapshot["operation"] {
  const has = (name: string): boolean => existsSync(join(gitDir, name));
  if (has("rebase-merge") || has("rebase-apply")) return "rebase";
  return has("MERGE_HEAD") ? "merge" : undefined;
}

/** Pass `tree` where the verb has just hashed the files. */
export async function takeSnapshot(work: OpenPlan, tree?: WorkingTree): Promise<Snapshot> {
  return { ...(await snapshotWithoutTree(work)), tree: tree ?? (await workingTree(work)) };
}

export async function nextFor(work: OpenPlan, tree?: WorkingTree): Promise<Action> {
  return nextAction(await takeSnapshot(work, tree));
}

/** The snapshot, for a verb that needs the plan in order. `despite` names what that verb itself puts right. */
export async function requireWorkable(what: string, work: OpenPlan, ...despite: Action["kind"][]): Promise<Snapshot> {
  const snapshot = await takeSnapshot(work);
  const action = nextAction(snapshot);
  const inTheWay = obstacleOf(snapshot) !== undefined || action.kind === "sync" || action.kind === "trouble";
  if (inTheWay && !despite.includes(action.kind)) throw refusal(what, action);
  return snapshot;
}

/** Someone has committed the merge that `sync` began. It is no stray: `sync` still gates it. */
export async function isPendingMerge({ root, ledger: { head, merging } }: OpenPlan): Promise<boolean> {
  return merging !== undefined && (await git(root)`rev-parse HEAD^@`) === `${head}\n${merging.commit}\n`;
}

/** How a HEAD that the ledger has not accepted came about, and so what puts it right. */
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
  const hasNews = (commit: PastCommit): boolean =>
    stepIdsIn(commit).length > 0 ? !known.has(commit.hash) : isPlanUpdate(ledger, commit) && commit.binding === "bound";
  if (lost.length === 0 && pushed && ours.some(hasNews)) return "pulled";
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
