// The two ways of making a commit that can land: `commitTree` through `git commit`, and `makeCommit` through plumbing.
// Both seal the message, and follow the user's signing.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { runCommand } from "../gates/site.ts";
import { mentionsOwnFiles } from "../ledger/rules/own_files.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { planText, stagePlan } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import { ADD, type CommandResult, git, gitFailure, gitLine, isPushed, withIndex } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { withoutSecrets } from "../system/secrets.ts";
import { withOwnFilesAside, withTreeStaged } from "../worktree/during_gates.ts";
import { watchingHooks } from "../worktree/main_checkout.ts";
import { stage, workingTree } from "../worktree/working_tree.ts";
import { EMPTY_PATCH, patchIdOf, readCommits } from "./history.ts";
import { askMessageHook, indented, signedOff } from "./message_hook.ts";
import { driftOf } from "./plan_drift.ts";
import { trailerLines, trailersIn, withTrailersWhole } from "./rules/trailers.ts";
import { signingGit, signsCommits } from "./signing.ts";

/** A hook that reformats must do so before the gates, or they would vouch for files that are never committed. */
export async function afterPreCommit(work: OpenPlan, tree: WorkingTree): Promise<WorkingTree> {
  const hook = resolve(work.root, await gitLine(work.root)`rev-parse --git-path hooks/pre-commit`);
  if (tree.changed.length === 0 || !existsSync(hook)) return tree;
  const job = {
    name: "pre-commit",
    command: "git hook run --ignore-missing pre-commit",
    timeout: work.ledger.gateTimeout,
  };
  const runHook = (): ReturnType<typeof runCommand> => watchingHooks(work, () => runCommand(work, job));
  const { red } = await withTreeStaged(work, tree.hash, runHook, { isHook: true });
  const after = await workingTree(work);
  if (after.hash !== tree.hash) say("The pre-commit hook rewrote files; the gates run on its result.");
  else if (red && !mentionsOwnFiles(red.output)) {
    say(`Warning: the pre-commit hook fails, and will refuse the commit:${indented(red.output)}`);
  }
  return after;
}

interface CommitRequest {
  tree: string;
  message: string;
  /** Commit the plan file too, even where `.claude/` is ignored. */
  withPlan: boolean;
  amend?: boolean;
  /** The command to run after mending what a hook refused. */
  retryCommand: string;
}

/** Through `git commit`, with all of the user's hooks: for the working files, once they have passed as `tree`. */
export async function commitTree(work: OpenPlan, request: CommitRequest, { isRetry = false } = {}): Promise<void> {
  const { tree, message, withPlan, amend, retryCommand } = request;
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
  const plan = planText(work);
  let result = await attempt();
  // A hook that reformats a file refuses the commit as well. Where that file is the plan, its new form is staged.
  if (!result.ok && withPlan && !isRetry && planText(work) !== plan && !(await driftOf(work))) {
    return commitTree(work, request, { isRetry: true });
  }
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
  const hint = "If it objects to the subject, `dev-loop commit --subject TEXT` gives a step another";
  return new CliError(EXIT.failed, `${why}. ${hint}:${output}`, retryCommand);
}

interface NewCommit {
  tree: string;
  parents: [string, ...string[]];
  message: string;
}

/** Through plumbing, with only the commit-msg hook: for files that are in a commit already. No branch moves. */
export async function makeCommit(work: OpenPlan, { tree, parents, message }: NewCommit): Promise<string> {
  const [parent, merged] = parents;
  const answer = await askMessageHook(work, await sealMessage(work, message, { tree, parent, namesChange: !merged }));
  if (answer.ok) return writeCommit(work, { tree, parents, message: answer.message });
  const why = [
    `Cannot commit: the commit-msg hook refused "${message.split("\n", 1)[0]}":${indented(answer.output)}`,
    "`finish --title TEXT` names a commit of several steps. For another, a person sets commitSubject with `dev-loop amend`.",
  ];
  throw new CliError(EXIT.person, why.join("\n"), "dev-loop finish --help");
}

/** With the message as it is, and no hook. `env` may name another author. */
export async function writeCommit(work: OpenPlan, commit: NewCommit, env?: NodeJS.ProcessEnv): Promise<string> {
  const { tree, parents, message: input } = commit;
  const signing = (await signsCommits(work.root)) ? ["-S"] : [];
  const parentFlags = parents.flatMap((parent) => ["-p", parent]);
  const made = await signingGit(work, { input, env })`commit-tree ${signing} ${parentFlags} -F - ${tree}^{tree}`;
  if (!made.ok) throw gitFailure(made);
  return made.stdout.trim();
}

/**
 * Binds a message to its files, so that its trailers vouch for nothing once the commit is amended. The trailers of an
 * earlier sealing are replaced. The message of every commit that can land passes through here, so here its secrets
 * are masked.
 */
async function sealMessage(
  work: OpenPlan,
  message: string,
  { tree, parent, namesChange }: { tree: string; parent: string; namesChange?: boolean },
): Promise<string> {
  const isStep = trailersIn(message, "Step").length > 0;
  const patch = isStep || namesChange ? await patchIdOf(work.root, parent, tree) : EMPTY_PATCH;
  const seal = trailerLines({
    Patch: isStep || patch !== EMPTY_PATCH ? [patch] : [],
    Tree: [await gitLine(work.root)`rev-parse ${tree}^{tree}`],
  });
  const masked = await withTrailersWhole(message, withoutSecrets);
  const unsealed = masked.replace(/^Dev-Loop-(?:Patch|Tree): .*\n?/gm, "").trimEnd();
  return signedOff(work, `${unsealed}\n${seal}`);
}

/**
 * Gives HEAD another message and, `withPlan`, the plan file. The user's hooks do not run: they have seen these files
 * already, and a second run could change them. Returns git's complaint, if it has one.
 */
export async function rewriteHead(
  work: OpenPlan,
  message: string,
  { withPlan = false } = {},
): Promise<string | undefined> {
  withPlan &&= work.ledger.keepPlan;
  const paths = withPlan ? [work.ledger.planDoc] : [];
  if (withPlan) await stagePlan(work);
  const tree = withPlan ? await headWithPlan(work) : "HEAD";
  const input = await sealMessage(work, message, { tree, parent: "HEAD^" });
  try {
    const { ok, stderr } = await signingGit(work, { input })`
      -c core.hooksPath=/dev/null commit --amend --only --allow-empty --cleanup=whitespace -F - -- ${paths}`;
    return ok ? undefined : oneLine(stderr);
  } catch (error) {
    // The commit holds the verified files either way, so a signer's trouble does not undo that.
    if (error instanceof CliError) return oneLine(error.message);
    throw error;
  }
}

/** HEAD's tree with the plan file as it is on disk. The user's own index may hold a step's edits. */
export function headWithPlan({ root, ledger }: OpenPlan): Promise<string> {
  return withIndex(root, "HEAD", (index) => git(root, index)`${ADD} --force -- ${ledger.planDoc}`);
}

/** For an accepted HEAD. A git hook may have reformatted the plan file, or others under a waiver, after the sealing. */
export async function resealHead(work: OpenPlan): Promise<void> {
  const [head] = await readCommits(work.root, "-1", "HEAD");
  if (head?.binding !== "rebased" && head?.binding !== "amended") return;
  if (await isPushed(work.root, "HEAD")) return;
  const complaint = await rewriteHead(work, head.message);
  if (complaint) say(`Warning: a git hook changed the commit, and its trailers could not be updated: ${complaint}`);
}
