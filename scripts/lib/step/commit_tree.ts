// Commits a verified tree with the user's own hooks and signing on, and runs their pre-commit hook ahead of the gates.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { runCommand } from "../gates/run_gates.ts";
import { mentionsOwnFiles } from "../ledger/rules/own_files.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { stagePlan } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import type { CommandResult } from "../system/command.ts";
import { gitFailure, gitLine } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { withOwnFilesAside } from "../worktree/hide_own_files.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";
import { stage, workingTree } from "../worktree/working_tree.ts";
import { sealMessage } from "./seal_commit.ts";
import { signingGit } from "./signing.ts";

/** A hook that reformats must do so before the gates, or they would vouch for files that are never committed. */
export async function afterPreCommit(work: OpenPlan, tree: WorkingTree): Promise<WorkingTree> {
  const hook = resolve(work.root, await gitLine(work.root)`rev-parse --git-path hooks/pre-commit`);
  if (tree.changed.length === 0 || !existsSync(hook)) return tree;
  await stage(work);
  const job = {
    name: "pre-commit",
    command: "git hook run --ignore-missing pre-commit",
    timeout: work.ledger.gateTimeout,
  };
  const { red } = await watchingHooks(work, () => runCommand(work, job));
  const after = await workingTree(work);
  if (after.hash !== tree.hash) say("The pre-commit hook rewrote files; the gates run on its result.");
  else if (red && !mentionsOwnFiles(red.output)) {
    say(`Warning: the pre-commit hook fails, and will refuse the commit:${indented(red.output)}`);
  }
  return after;
}

export interface CommitRequest {
  tree: string;
  message: string;
  /** Commit the plan file too, even where `.claude/` is ignored. */
  withPlan: boolean;
  amend?: boolean;
  /** The command to run after mending what a hook refused. */
  retryCommand: string;
}

export async function commitTree(
  work: OpenPlan,
  { tree, message, withPlan, amend, retryCommand }: CommitRequest,
): Promise<void> {
  const { root } = work;
  if ((await stage(work)).hash !== tree) {
    throw new CliError(EXIT.refused, "Cannot commit: files changed after the gates ran", retryCommand, { retry: true });
  }
  if (withPlan) await stagePlan(work);

  const staged = { tree: await gitLine(root)`write-tree`, parent: amend ? "HEAD^" : "HEAD" };
  const input = await sealMessage(work, message, staged);
  const amendFlag = amend ? ["--amend"] : [];
  const attempt = (): Promise<CommandResult> =>
    watchingHooks(work, () => signingGit(work, { input })`commit --allow-empty --cleanup=whitespace ${amendFlag} -F -`);
  let result = await attempt();
  if (!result.ok && mentionsOwnFiles(result.stderr)) {
    result = await withOwnFilesAside(work, attempt, { keepStaged: true });
  }
  if (!result.ok) throw commitFailure(result, retryCommand);
}

function commitFailure(result: CommandResult, retryCommand: string): CliError {
  if (/\.lock': File exists/.test(result.stderr)) return gitFailure(result);
  const output = indented(result.stdout + result.stderr);
  if (/^(?:Author|Committer) identity unknown/m.test(result.stderr)) {
    const why = "Cannot commit: git does not know who you are. A person sets user.name and user.email";
    return new CliError(EXIT.person, `${why}:${output}`, "git config --global --edit");
  }
  const why = "Cannot commit: git, or one of its hooks, refused. Nothing was committed";
  const hint = "If it objects to the subject, `amend` the plan with a commitSubject in its front matter";
  return new CliError(EXIT.failed, `${why}. ${hint}:${output}`, retryCommand);
}

function indented(output: string): string {
  return failureExcerpt(output)
    .map((line) => `\n  ${line}`)
    .join("");
}
