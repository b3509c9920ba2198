// What has to be put right before any work on a plan, and the way to do it.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import type { Remedy } from "../../ledger/rules/remedy.ts";
import { type Snapshot, type Stray, uncommittedPaths } from "../../ledger/rules/snapshot.ts";
import { stepInTree } from "../../ledger/rules/steps.ts";
import { command, listed } from "../../system/rules/text.ts";
import type { Action } from "./action.ts";

/** What stands in the way of any work on the plan. */
export function obstacleOf(snapshot: Snapshot): Action | undefined {
  const { ledger, branch, operation, stray, drift } = snapshot;
  if (ledger.closed) {
    const why = `the plan is closed (finish ${ledger.closed.how}). \`dev-loop add\`, \`reopen\` and \`amend\` open it again`;
    return { kind: "closed", why, command: null };
  }
  if (ledger.preparing) return { kind: "trouble", why: "the setup did not finish", command: "dev-loop resume" };
  if (operation === "rebase") {
    const why = "a rebase is under way; finish it with `git rebase --continue`, or go back with `git rebase --abort`";
    return { kind: "branch", why, command: "dev-loop gate" };
  }
  if (snapshot.branchGone) {
    return { kind: "branch", why: `the plan's branch ${ledger.branch} no longer exists`, command: "dev-loop resume" };
  }
  if (ledger.branch !== null && branch !== ledger.branch) {
    const why = `the plan runs on branch ${ledger.branch}, but ${branch ?? "a detached HEAD"} is checked out`;
    const switchBack = snapshot.switchIsUnsafe ? "dev-loop resume" : command("git", "switch", ledger.branch);
    return { kind: "branch", why, command: switchBack };
  }
  if (operation === "merge" && !ledger.merging) {
    const why = "a merge that `dev-loop sync` did not begin is under way. `git merge --abort` drops its changes";
    return { kind: "branch", why, command: "git merge --quit" };
  }
  if (stray) return { kind: "stray", ...strayRemedy(ledger, stray) };
  return drift && { kind: "drift", ...drift };
}

function strayRemedy(ledger: Ledger, { head, kind }: Stray): Remedy {
  if (kind === "relink") return { why: "the branch was rebased", command: "dev-loop resume" };
  if (kind === "pulled") return { why: "the branch has steps from another clone", command: "dev-loop resume" };
  const where = `it is at ${head.slice(0, 7)}, but the last verified commit is ${ledger.head.slice(0, 7)}`;
  const why = `HEAD is a stray commit: ${where}`;
  if (kind === "adopt") return { why, command: "dev-loop recover --adopt" };
  // In mid-step it is probably the agent's. Between steps it is probably a person's.
  if (stepInTree(ledger) || ledger.merging) return { why, command: "dev-loop recover" };
  return {
    why: `${why} (\`dev-loop recover\` goes back there, and keeps the files)`,
    command: "dev-loop recover --adopt",
  };
}

/** Uncommitted changes that belong to no step. */
export function dirtyTreeRemedy({ tree }: Snapshot, step?: Step): Remedy {
  const why = `the tree is dirty, with changes that belong to no step: ${listed(uncommittedPaths(tree))}`;
  const add = command("dev-loop", "add", "Take in uncommitted changes", "--now");
  if (!step) return { why: `${why}. Remove them, or make them a step of their own, under any title`, command: add };
  const ways = `Remove them, make them a step of their own (\`dev-loop add TITLE --now\`), or take them into step ${step.id}`;
  return { why: `${why}. ${ways}`, command: `dev-loop start ${step.id} --keep-changes` };
}
