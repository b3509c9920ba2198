// Whether a plain `git switch` would bring a checkout back to the plan's branch, and lose nothing on the way.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PlanLocation } from "../ledger/paths.ts";
import { changedPaths, commitOf, gitList, unmergedPaths } from "../system/git.ts";
import { filesInTheWay } from "./safekeeping/files.ts";
import { notKeptIn } from "./safekeeping/proof.ts";
import { refsHolding } from "./safekeeping/refs.ts";
import { checkoutOfBranch } from "./worktree.ts";

export async function canSwitchTo(place: PlanLocation, branch: string): Promise<boolean> {
  const { root } = place;
  const tip = await commitOf(root, `refs/heads/${branch}`);
  if (!tip || !(await commitOf(root, "HEAD")) || (await checkoutOfBranch(place, branch))) return false;
  if ((await unmergedPaths(root)).length > 0 || existsSync(join(place.gitDir, "MERGE_HEAD"))) return false;
  if ((await refsHolding(root, "HEAD")).length === 0) return false;

  const touched = await changedPaths(root, "HEAD", tip);
  const uncommitted = await gitList(root)`status --porcelain -z --no-renames -uall`;
  if (uncommitted.some((entry) => touched.includes(entry.slice("XY ".length)))) return false;
  return (await notKeptIn(place, "HEAD", filesInTheWay(root, touched))).length === 0;
}
