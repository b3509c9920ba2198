// Merges the base into the plan's branch. The merge stays pending until it is free of conflicts and has passed the gates.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mergeMessage } from "../rules/message.ts";
import { objectionLines, waiveCommand } from "../rules/objections.ts";
import { freshGates } from "../rules/steps.ts";
import { EXIT, Stop } from "../rules/stop.ts";
import { listed } from "../rules/text.ts";
import type { BaseTip } from "./base.ts";
import { say } from "./cli.ts";
import { afterPreCommit, commitTree } from "./commit.ts";
import { gitFailure, isAncestor, tryGit, unmergedPaths } from "./git.ts";
import { keepOverwritten, onDisk } from "./ignored.ts";
import { update, type Work } from "./ledger.ts";
import { planText, writePlan } from "./plan_file.ts";
import { followSubmodules, runSetup } from "./prepare.ts";
import { reconcile } from "./reconcile.ts";
import { isPendingMerge } from "./snapshot.ts";
import { stage, withConflictMarkers, workingTree } from "./tree.ts";
import { verifyInFull } from "./verify.ts";

const AGAIN = "dev-loop sync";
const MANIFEST =
  /lock|(?:^|\/)(?:package\.json|requirements.*\.txt|pyproject\.toml|go\.mod|Cargo\.toml|Gemfile|mix\.exs)$/;

export async function hasMoved({ root }: Work, tip: BaseTip): Promise<boolean> {
  return !(await isAncestor(root, tip.commit, "HEAD"));
}

/** The tree must be clean. */
export async function mergeBase(work: Work, { name, commit }: BaseTip): Promise<void> {
  const { root } = work;
  await stage(work); // Unstages the plan file, which would make git refuse.
  await update(work, (ledger) => (ledger.merging = { from: name, commit, conflicts: [] }));
  const args = ["merge", "--no-ff", "--no-commit", "--no-autostash", "--no-squash", commit];
  keepOverwritten(work, await onDisk(root, "A", "HEAD", commit));
  const plan = planText(work);
  const { stdout, stderr } = await tryGit(root, args);
  // In a sparse checkout, a merge clears away what lies outside the cone.
  if (plan !== undefined && planText(work) === undefined) await writePlan(work, plan);
  if (!existsSync(join(work.gitDir, "MERGE_HEAD"))) {
    await update(work, (ledger) => delete ledger.merging);
    throw gitFailure(args, stderr || stdout);
  }
  const conflicts = await unmergedPaths(root);
  await followSubmodules(root);
  if (conflicts.length === 0) return concludeMerge(work);
  const marked = withConflictMarkers(root, conflicts);
  const unmarked = conflicts.filter((path) => !marked.includes(path));
  await update(work, (ledger) => (ledger.merging = { from: name, commit, conflicts, unmarked }));
  throw conflicted(name, marked, unmarked);
}

function conflicted(from: string, marked: string[], unmarked: string[]): Stop {
  const lines = [
    `Cannot merge ${from} into the plan yet: conflicts in ${listed([...marked, ...unmarked], 30)}.`,
    marked.length > 0 && "Edit the marked places, and sync commits them.",
    unmarked.length > 0 &&
      `There are no markers in ${listed(unmarked)}: choose a side, then \`git add\` or \`git rm\` each.`,
    "`git merge --abort` goes back.",
  ];
  return new Stop(EXIT.refused, lines.filter(Boolean).join(" "), AGAIN, { conflicts: [...marked, ...unmarked] });
}

export async function concludeMerge(work: Work): Promise<void> {
  const { from = "", conflicts = [], unmarked = [] } = work.ledger.merging ?? {};
  const marked = withConflictMarkers(work.root, conflicts);
  const unchosen = (await unmergedPaths(work.root)).filter((path) => unmarked.includes(path));
  if (marked.length + unchosen.length > 0) throw conflicted(from, marked, unchosen);

  let tree = await workingTree(work);
  if (tree.held[0]) {
    throw new Stop(
      EXIT.person,
      `Cannot merge ${from} into the plan yet:\n${objectionLines(tree.held)}`,
      waiveCommand(tree.held[0], "--plan-wide"),
    );
  }
  if (!freshGates(work.ledger, tree.hash)) {
    if (tree.changed.some((path) => MANIFEST.test(path))) await runSetup(work);
    tree = await afterPreCommit(work, await workingTree(work));
  }
  await verifyInFull(work, tree, `accept the merge of ${from}`, {
    again: AGAIN,
    advice: "The merge stays pending: fix the files",
  });

  const amend = await isPendingMerge(work);
  const message = mergeMessage(work.ledger, from);
  if (!amend || tree.changed.length > 0) {
    await commitTree(work, { tree: tree.hash, message, withPlan: false, amend, again: AGAIN });
  }
  await reconcile(work, "write");
  if (work.ledger.merging) {
    throw new Stop(EXIT.failed, "Cannot accept the merge yet: a git hook changed files after the gates ran", AGAIN);
  }
  say(`Merged ${from}.`);
}
