// Which of a shell line's calls would add a commit to a plan's branch.
import { execFileSync } from "node:child_process";
import { branchOf } from "../scripts/io/head.ts";
import { type Commit, commitsIn } from "../scripts/rules/shell/git_calls.ts";
import type { Call } from "../scripts/rules/shell/read.ts";
import { planAt, type Running } from "./_plans.ts";

export const HOME = process.env.HOME ?? "/";

export function planCommits(calls: Call[]): (Commit & { plan: Running })[] {
  return commitsIn(calls, aliasOf, HOME).flatMap((commit) => {
    const plan = commit.dir === undefined ? undefined : planAt(commit.dir);
    // A rebase detaches HEAD, and still ends on the branch.
    const onBranch = plan && (plan.ledger.branch === null || [plan.ledger.branch, null].includes(branchOf(plan)));
    return onBranch ? [{ ...commit, plan }] : [];
  });
}

function aliasOf(name: string, dir: string | undefined): string | undefined {
  try {
    return execFileSync("git", ["config", "--get", `alias.${name}`], {
      cwd: dir,
      encoding: "utf8",
      stdio: "pipe",
    }).trim();
  } catch {
    return undefined;
  }
}
