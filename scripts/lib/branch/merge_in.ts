// Merges the base, or the branch's own remote tip, into the plan's branch. The merge stays pending until it is free of
// conflicts and passes the checkpoint.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireCheckpoint } from "../gates/checkpoint.ts";
import { freshGates } from "../ledger/rules/evidence.ts";
import { objectionLines, waiveCommand } from "../ledger/rules/objections.ts";
import { refusalUntil, type WorkingTree } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { planText, writePlan } from "../plan/plan_file.ts";
import { afterPreCommit, commitTree } from "../step/make_commit.ts";
import { underAcceptedSubject } from "../step/message_hook.ts";
import { reconcile } from "../step/reconcile.ts";
import { choreSubjects, mergeTrailers } from "../step/rules/commit_message.ts";
import { isPendingMerge } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { changedPaths, gitFailure, isAncestor, isPushed, tryGit, unmergedPaths } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { ownMergeResult } from "../worktree/merge_result.ts";
import { keepFilesInTheWay } from "../worktree/safekeeping/files.ts";
import { followSubmodules } from "../worktree/submodules.ts";
import { stage, withConflictMarkers, workingTree } from "../worktree/working_tree.ts";

const RETRY_COMMAND = "dev-loop sync";

export async function hasMoved({ root }: OpenPlan, tip: BaseTip): Promise<boolean> {
  return !(await isAncestor(root, tip.commit, "HEAD"));
}

/** The tree must be clean. */
export async function mergeIn(work: OpenPlan, tip: BaseTip, options: { ofOwnBranch?: boolean } = {}): Promise<void> {
  const { root, ledger } = work;
  const merging = { from: tip.name, commit: tip.commit, conflicts: [], ...options };
  await stage(work); // Unstages the plan file, which would make git refuse.
  // A merge that is resolved to our side has the tree that passed before it, but that pass says nothing of the merge.
  await update(work, (stored) => Object.assign(stored, { merging, checked: undefined }));
  await keepFilesInTheWay(work, tip.commit);
  await beginMerge(work, tip.commit);

  const conflicts = (await unmergedPaths(root)).filter((path) => path !== ledger.planDoc);
  await followSubmodules(root);
  if (conflicts.length === 0) return concludeMerge(work);
  const marked = withConflictMarkers(root, conflicts);
  const unmarked = conflicts.filter((path) => !marked.includes(path));
  await update(work, (stored) => (stored.merging = { ...merging, conflicts, unmarked }));
  throw conflictError(work, marked, unmarked);
}

/** The user's merge options are switched off: with `-X ours`, a conflict would be settled where nobody sees it. */
async function beginMerge(work: OpenPlan, commit: string): Promise<void> {
  const plan = planText(work);
  const merged = await tryGit(work.root)`
    -c branch.${branchOf(work) ?? ""}.mergeOptions=
    merge --no-ff --no-commit --no-autostash --no-squash ${commit}`;
  // The plan file stays ours. The base may hold an earlier version of it, and a sparse checkout may clear it away.
  if (plan !== undefined) await writePlan(work, plan);
  if (existsSync(join(work.gitDir, "MERGE_HEAD"))) return;
  await update(work, (ledger) => delete ledger.merging);
  throw gitFailure(merged);
}

function conflictError({ root, ledger }: OpenPlan, marked: string[], unmarked: string[]): CliError {
  const conflicts = [...marked, ...unmarked];
  const lines = [`Cannot merge ${ledger.merging?.from} into the plan yet: conflicts in ${listed(conflicts, 30)}.`];
  if (marked.length > 0) lines.push(`Edit the marked places in ${root}, and sync commits them.`);
  if (unmarked.length > 0) {
    lines.push(`There are no markers in ${listed(unmarked)}: choose a side, then \`git add\` or \`git rm\` each.`);
  }
  lines.push("`git merge --abort` goes back.");
  return new CliError(EXIT.refused, lines.join(" "), RETRY_COMMAND, { conflicts });
}

export async function concludeMerge(work: OpenPlan): Promise<void> {
  const { root, ledger } = work;
  if (!ledger.merging) return;
  const { from, commit, conflicts, unmarked = [] } = ledger.merging;
  const marked = withConflictMarkers(root, conflicts);
  const unchosen = (await unmergedPaths(root)).filter((path) => unmarked.includes(path));
  if (marked.length + unchosen.length > 0) throw conflictError(work, marked, unchosen);

  const tree = await resolvedTree(work, from);
  const gitsOwn = await ownMergeResult(root, [ledger.head, commit], tree.hash);
  await recordMended(work, gitsOwn, tree.hash);
  const evidence = await requireCheckpoint(
    { work, kind: "merge", tree, from: gitsOwn, retryCommand: RETRY_COMMAND },
    { what: `accept the merge of ${from}`, advice: `The merge stays pending: fix the files in ${root}` },
  );

  // The setup may have updated a lockfile before the gates ran.
  const mended = await recordMended(work, gitsOwn, evidence.tree);
  const subjects = [
    `Merge branch '${from}' into ${ledger.branch ?? "HEAD"}`,
    ...choreSubjects(ledger, `Merge ${from}`),
  ];
  await commitMerge(work, evidence.tree, await underAcceptedSubject(work, subjects, mergeTrailers(ledger, mended)));
  say(mended.length > 0 ? `Merged ${from}. Mended by hand, and not reviewed: ${listed(mended)}` : `Merged ${from}.`);
}

/** A conflict always counts. Keeping our side of a binary file leaves git's result as it is, but is a choice too. */
async function recordMended(work: OpenPlan, gitsOwn: string, tree: string): Promise<string[]> {
  const changed = await changedPaths(work.root, gitsOwn, tree, [work.ledger.planDoc]);
  return update(work, ({ merging }) => {
    if (!merging) return [];
    merging.mended = [...new Set([...merging.conflicts, ...changed])].sort();
    return merging.mended;
  });
}

/** The working files once they can be committed, and the user's pre-commit hook has seen them. */
async function resolvedTree(work: OpenPlan, from: string): Promise<WorkingTree> {
  const tree = await workingTree(work);
  const { unhashable, withheld } = tree;
  if (unhashable) throw refusalUntil(`merge ${from} into the plan yet`, unhashable);
  if (withheld[0]) {
    const why = [
      `Cannot merge ${from} into the plan yet, since these would enter the commit:`,
      objectionLines(withheld),
      `Ignore or remove them, or a person accepts one with \`${waiveCommand(withheld[0], "--plan-wide")}\``,
    ];
    throw new CliError(EXIT.person, why.join("\n"), RETRY_COMMAND, { objections: withheld });
  }
  return freshGates(work.ledger, tree.hash) ? tree : afterPreCommit(work, tree);
}

/** Someone may have committed the merge already. That commit gains the trailers, unless it is pushed. */
async function commitMerge(work: OpenPlan, tree: string, message: string): Promise<void> {
  const amend = await isPendingMerge(work);
  const isFinal =
    amend && (await changedPaths(work.root, "HEAD", tree)).length === 0 && (await isPushed(work.root, "HEAD"));
  if (!isFinal) {
    await commitTree(work, { tree, message, withPlan: false, amend, retryCommand: RETRY_COMMAND });
  }
  await reconcile(work, "write");
  if (work.ledger.merging) {
    throw new CliError(
      EXIT.failed,
      "Cannot accept the merge yet: a git hook changed files after the gates ran",
      RETRY_COMMAND,
    );
  }
}
