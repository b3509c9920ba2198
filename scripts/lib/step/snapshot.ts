// Gathers what `nextAction` decides on: the ledger, the state of git, the plan file and the working files.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot, WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitOf, git } from "../system/git.ts";
import { branchOf, headOf } from "../system/head.ts";
import { canSwitchTo } from "../worktree/switch_back.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { driftOf } from "./plan_drift.ts";
import { type Action, refusal } from "./rules/action.ts";
import { nextAction } from "./rules/next.ts";
import { obstacleOf } from "./rules/obstacles.ts";
import { strayKindOf } from "./stray_kind.ts";

/** Everything but the working files, which are the costly part. */
export async function snapshotWithoutTree(work: OpenPlan): Promise<Omit<Snapshot, "tree">> {
  const { ledger } = work;
  const head = headOf(work);
  const isStray = head !== ledger.head && !(await isPendingMerge(work));
  return {
    ledger,
    ...(await branchState(work)),
    operation: operationUnderWay(work),
    stray: isStray ? { head, kind: await strayKindOf(work, head) } : undefined,
    drift: await driftOf(work),
  };
}

async function branchState(work: OpenPlan): Promise<Pick<Snapshot, "branch" | "branchGone" | "switchIsUnsafe">> {
  const branch = branchOf(work);
  const planned = work.ledger.branch;
  if (planned === null || planned === branch) return { branch, branchGone: false };
  if (!(await commitOf(work.root, `refs/heads/${planned}`))) return { branch, branchGone: true };
  return { branch, branchGone: false, switchIsUnsafe: !(await canSwitchTo(work, planned)) };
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
