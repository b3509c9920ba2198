// Asks the remote and GitHub whether the plan's work has landed. `landed.ts` goes only by what is known here.
import type { OpenPlan } from "../ledger/store.ts";
import { branchOf, headOf } from "../system/head.ts";
import { type BaseTip, fetchBranch } from "../worktree/base_branch.ts";
import { viewPullRequest } from "./github.ts";
import { tipThatHoldsBranch } from "./landed.ts";
import { pushRemoteOf } from "./remotes.ts";

/** How the work has landed, in a clause, if it has. The caller has fetched `tips`. */
export async function howItLanded(work: OpenPlan, tips: BaseTip[]): Promise<string | undefined> {
  const branch = branchOf(work);
  // Others may have committed there. Where the branch is deleted by now, this fails and what is known here will do.
  if (branch && work.ledger.pushed) await fetchBranch(work.root, await pushRemoteOf(work), branch);
  const tip = await tipThatHoldsBranch(work, tips);
  if (tip) return `${tip.name} holds the branch already`;
  return (await wasMergedOnGitHub(work)) ? `${work.ledger.pullRequest} was merged` : undefined;
}

/** Git alone cannot tell where the pull request was edited, and then squashed under a new message. */
async function wasMergedOnGitHub(work: OpenPlan): Promise<boolean> {
  const { pullRequest, pushed } = work.ledger;
  if (!pullRequest || pushed?.commit !== headOf(work)) return false;
  const viewed = await viewPullRequest(work.root, pullRequest);
  return "state" in viewed && viewed.state === "MERGED";
}
