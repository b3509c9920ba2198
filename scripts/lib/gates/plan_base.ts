// The newest commit of the plan's branch that holds none of the plan's own changes.
import type { OpenPlan } from "../ledger/store.ts";
import { isAncestor, tryGit } from "../system/git.ts";
import { baseTips, isOnBase } from "../worktree/base_branch.ts";

/** Where the plan began, or the last commit of the base that it has taken in since. */
export async function planBase(work: OpenPlan): Promise<string> {
  const { root, ledger } = work;
  const start = ledger.baseline.commit;
  const hasStart = await isAncestor(root, start, ledger.head);
  // A plan that runs on its base may have pushed its own commits there.
  if (hasStart && isOnBase(work)) return start;

  const tips = (await baseTips(work)).map(({ commit }) => commit);
  const merged = (await tryGit(root)`merge-base ${ledger.head} ${tips}`).stdout.trim();
  if (!merged) return hasStart ? start : ledger.head;
  return hasStart && (await isAncestor(root, merged, start)) ? start : merged;
}
