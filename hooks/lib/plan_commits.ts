// Which of a shell line's calls would add a commit to a plan's branch.
import type { Call } from "../../scripts/lib/shell/args.ts";
import { type CommitCall, commitCallsIn } from "../../scripts/lib/shell/git_calls.ts";
import { branchOf, gitSync } from "../../scripts/lib/system/head.ts";
import { planAt, type PlanHeader } from "./session_plans.ts";
import { HOME } from "./shell_line.ts";

export interface PlanCommit extends CommitCall {
  plan: PlanHeader;
}

export function planCommits(calls: Call[]): PlanCommit[] {
  return commitCallsIn(calls, aliasOf, HOME).flatMap((commit) => {
    const plan = commit.dir === undefined ? undefined : planAt(commit.dir);
    // A rebase detaches HEAD, and still ends on the branch.
    const onBranch = plan && (plan.ledger.branch === null || [plan.ledger.branch, null].includes(branchOf(plan)));
    return onBranch ? [{ ...commit, plan }] : [];
  });
}

function aliasOf(name: string, dir: string | undefined): string | undefined {
  return gitSync(dir, "config", "--get", `alias.${name}`)?.trim();
}
