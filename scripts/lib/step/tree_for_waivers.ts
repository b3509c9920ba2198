// The working tree as `waive` needs it. A parked step's withheld files are out of the tree, but can be waived all the same.
import type { Step } from "../../../schema/ledger.ts";
import { withheldBetween } from "../gates/checks/withheld_files.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitOf } from "../system/git.ts";
import { workingTree } from "../worktree/working_tree.ts";

export async function treeForWaivers(work: OpenPlan, step: Step | undefined): Promise<WorkingTree> {
  const tree = await workingTree(work);
  const parked = step?.parked && (await commitOf(work.root, step.parked));
  if (!parked) return tree;
  return { ...tree, withheld: [...tree.withheld, ...(await withheldBetween(work.root, `${parked}^`, parked))] };
}
