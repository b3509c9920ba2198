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
import { git, gitFailure, gitList, isAncestor, tryGit } from "./git.ts";
import { update, type Work } from "./ledger.ts";
import { runSetup } from "./prepare.ts";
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
  const args = ["merge", "--no-ff", "--no-commit", "--no-overwrite-ignore", "--no-autostash", "--no-squash", commit];
  const { stdout, stderr } = await tryGit(root, args);
  if (!(await isMerging(work))) {
    await update(work, (ledger) => delete ledger.merging);
    throw gitFailure(args, stderr || stdout);
  }
  const conflicts = await gitList(root, ["diff", "--name-only", "--diff-filter=U", "-z"]);
  // Left at their old commits, submodules would undo what the merge did to them.
  if (existsSync(join(root, ".gitmodules"))) await git(root, ["submodule", "update", "--init", "--recursive"]);
  if (conflicts.length === 0) return concludeMerge(work);
  await update(work, ({ merging }) => merging?.conflicts.push(...conflicts));
  throw conflicted(name, conflicts);
}

/** False where a merge was recorded, but has been aborted or never began. */
export async function isMerging(work: Work): Promise<boolean> {
  return existsSync(join(work.gitDir, "MERGE_HEAD")) || (await isPendingMerge(work));
}

function conflicted(from: string, files: string[]): Stop {
  const why = `Cannot merge ${from} into the plan yet: conflicts in ${listed(files, 30)}. Edit those files, and sync commits them; \`git merge --abort\` goes back`;
  return new Stop(EXIT.refused, why, AGAIN, { conflicts: files });
}

export async function concludeMerge(work: Work): Promise<void> {
  const { from = "", conflicts = [] } = work.ledger.merging ?? {};
  const unresolved = withConflictMarkers(work.root, conflicts);
  if (unresolved.length > 0) throw conflicted(from, unresolved);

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
  if (!amend || tree.changed.length > 0)
    await commitTree(work, { tree: tree.hash, message, withPlan: false, amend, again: AGAIN });
  await reconcile(work, "write");
  if (work.ledger.merging)
    throw new Stop(EXIT.failed, "Cannot accept the merge yet: a git hook changed files after the gates ran", AGAIN);
  say(`Merged ${from}.`);
}
