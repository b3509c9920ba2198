// Drops a plan at any point, once a person has seen what would go.
import { uncommittedPaths } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { isMadeByUs, recoveryRef } from "./cleanup.ts";

/** Returns the ref that keeps the work. */
export async function discardPlan(work: OpenPlan, { confirmed }: { confirmed: boolean }): Promise<string> {
  if (!confirmed) {
    const consequence = isMadeByUs(work)
      ? "These would go, leaving only a recovery ref"
      : "The plan would be archived; these stay in your checkout";
    const lines = (await workAtRisk(work)).map((line) => `\n  ${line}`).join("");
    const why = `Cannot discard without --yes. ${consequence}:${lines || " nothing"}`;
    throw new CliError(EXIT.person, why, "dev-loop finish discard --yes");
  }
  const ref = await recoveryRef(work);
  say(`Discarded the plan. Its commits and uncommitted work are kept under ${ref}`);
  return ref;
}

async function workAtRisk(work: OpenPlan): Promise<string[]> {
  const notOnBase = (await baseTips(work)).map(({ commit }) => `^${commit}`);
  const { stdout } = await tryGit(work.root)`log --no-show-signature '--format=%h %s' HEAD ${notOnBase} --`;
  const uncommitted = uncommittedPaths(await workingTree(work)).map((path) => `uncommitted: ${path}`);
  return [...stdout.split("\n").filter(Boolean), ...uncommitted];
}
