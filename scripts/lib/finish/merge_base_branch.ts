// Merges the base into the plan's branch. The merge stays pending until it is free of conflicts and has passed the gates.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireCheckpoint } from "../gates/checkpoint.ts";
import { followSubmodules, runSetup } from "../gates/prepare_checkout.ts";
import { freshGates } from "../ledger/rules/evidence.ts";
import { objectionLines, waiveCommand } from "../ledger/rules/objections.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText, writePlan } from "../plan/plan_file.ts";
import { afterPreCommit, commitTree } from "../step/commit_tree.ts";
import { reconcile } from "../step/reconcile.ts";
import { mergeMessage } from "../step/rules/commit_message.ts";
import { isPendingMerge } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { gitFailure, tryGit } from "../system/git.ts";
import { isAncestor, unmergedPaths } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { keepOverwritten, onDisk } from "../worktree/ignored.ts";
import { stage, withConflictMarkers, workingTree } from "../worktree/working_tree.ts";

const RETRY_COMMAND = "dev-loop sync";
const MANIFEST =
  /lock|(?:^|\/)(?:package\.json|requirements.*\.txt|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|mix\.exs)$/;

export async function hasMoved({ root }: OpenPlan, tip: BaseTip): Promise<boolean> {
  return !(await isAncestor(root, tip.commit, "HEAD"));
}

/** The tree must be clean. */
export async function mergeBase(work: OpenPlan, { name, commit }: BaseTip): Promise<void> {
  const { root } = work;
  await stage(work); // Unstages the plan file, which would make git refuse.
  await update(work, (ledger) => (ledger.merging = { from: name, commit, conflicts: [] }));
  keepOverwritten(work, await onDisk(root, "A", "HEAD", commit));
  const plan = planText(work);
  const merged = await tryGit(root)`merge --no-ff --no-commit --no-autostash --no-squash ${commit}`;
  // In a sparse checkout, a merge clears away what lies outside the cone.
  if (plan !== undefined && planText(work) === undefined) await writePlan(work, plan);
  if (!existsSync(join(work.gitDir, "MERGE_HEAD"))) {
    await update(work, (ledger) => delete ledger.merging);
    throw gitFailure(merged);
  }
  const conflicts = await unmergedPaths(root);
  await followSubmodules(root);
  if (conflicts.length === 0) return concludeMerge(work);
  const marked = withConflictMarkers(root, conflicts);
  const unmarked = conflicts.filter((path) => !marked.includes(path));
  await update(work, (ledger) => (ledger.merging = { from: name, commit, conflicts, unmarked }));
  throw conflicted(name, marked, unmarked);
}

function conflicted(from: string, marked: string[], unmarked: string[]): CliError {
  const lines = [
    `Cannot merge ${from} into the plan yet: conflicts in ${listed([...marked, ...unmarked], 30)}.`,
    marked.length > 0 && "Edit the marked places, and sync commits them.",
    unmarked.length > 0 &&
      `There are no markers in ${listed(unmarked)}: choose a side, then \`git add\` or \`git rm\` each.`,
    "`git merge --abort` goes back.",
  ];
  return new CliError(EXIT.refused, lines.filter(Boolean).join(" "), RETRY_COMMAND, {
    conflicts: [...marked, ...unmarked],
  });
}

export async function concludeMerge(work: OpenPlan): Promise<void> {
  const { from = "", conflicts = [], unmarked = [] } = work.ledger.merging ?? {};
  const marked = withConflictMarkers(work.root, conflicts);
  const unchosen = (await unmergedPaths(work.root)).filter((path) => unmarked.includes(path));
  if (marked.length + unchosen.length > 0) throw conflicted(from, marked, unchosen);

  let tree = await workingTree(work);
  if (tree.withheld[0]) {
    throw new CliError(
      EXIT.person,
      `Cannot merge ${from} into the plan yet:\n${objectionLines(tree.withheld)}`,
      waiveCommand(tree.withheld[0], "--plan-wide"),
    );
  }
  if (!freshGates(work.ledger, tree.hash)) {
    if (tree.changed.some((path) => MANIFEST.test(path))) await runSetup(work);
    tree = await afterPreCommit(work, await workingTree(work));
  }
  await requireCheckpoint(
    work,
    { kind: "merge", tree, from: work.ledger.head },
    {
      what: `accept the merge of ${from}`,
      retryCommand: RETRY_COMMAND,
      advice: "The merge stays pending: fix the files",
    },
  );

  const amend = await isPendingMerge(work);
  const message = mergeMessage(work.ledger, from);
  if (!amend || tree.changed.length > 0) {
    await commitTree(work, { tree: tree.hash, message, withPlan: false, amend, retryCommand: RETRY_COMMAND });
  }
  await reconcile(work, "write");
  if (work.ledger.merging) {
    throw new CliError(
      EXIT.failed,
      "Cannot accept the merge yet: a git hook changed files after the gates ran",
      RETRY_COMMAND,
    );
  }
  say(`Merged ${from}.`);
}
