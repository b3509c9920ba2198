// The shell line of a Bash or PowerShell call, and the commands in it.
import type { Payload } from "../../schema/hooks.ts";
import type { Call } from "../../scripts/lib/shell/args.ts";
import { type CommitCall, commitCallsIn } from "../../scripts/lib/shell/git_calls.ts";
import { asPosixLine } from "../../scripts/lib/shell/powershell.ts";
import { readShell } from "../../scripts/lib/shell/read.ts";
import { branchOf, gitSync } from "../../scripts/lib/system/head.ts";
import { planAt, type PlanHeader } from "./session_plans.ts";

const HOME = process.env.HOME ?? "/";

/** With `unreadable`, the line has a syntax error or is too much to follow, and `calls` may lack some. */
export function shellLineOf(payload: Payload): { line: string; calls: Call[]; unreadable: boolean } {
  const line = payload.tool_input?.command ?? "";
  return { line, ...readShell(payload.tool_name === "PowerShell" ? asPosixLine(line) : line, payload.cwd, HOME) };
}

export interface PlanCommit extends CommitCall {
  plan: PlanHeader;
}

/** The calls that would add a commit to a plan's branch. */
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
