// Takes a step's edits out of the tree. They wait under a ref, since the stash is shared by all worktrees.
// A commit holds files as the repository's filters leave them, so their exact bytes wait on a shelf as well.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import { followSubmodules } from "../gates/prepare_checkout.ts";
import { shelfOf } from "../ledger/paths.ts";
import { isOurs } from "../ledger/rules/own_files.ts";
import { refusalUntil } from "../ledger/rules/remedy.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { copyPath, movePath, statOf } from "../system/files.ts";
import { gitLine, gitList, ignoredAmong } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed, plural } from "../system/rules/text.ts";
import { filesInTheWay, restoreFiles } from "../worktree/safekeeping/files.ts";
import { keepRef, keepStagedVersions } from "../worktree/safekeeping/refs.ts";
import { stage } from "../worktree/working_tree.ts";
import { unpark } from "./unpark.ts";

export async function park(work: OpenPlan, step: Step): Promise<void> {
  await unpark(work, step); // Edits that were parked earlier join the new ones.
  await takeEditsOut(work, step.id, (ref) =>
    update(work, () => {
      step.parked = ref;
      if (step.blocked) step.blocked.left = true;
    }),
  );
}

/**
 * Returns the ref, if there are edits. They may belong to no step.
 * `record` is called once they are kept, and before any file is touched, so that a crash in between loses nothing.
 */
export async function takeEditsOut(
  work: OpenPlan,
  stepId?: number,
  record?: (ref: string | undefined) => Promise<void>,
): Promise<string | undefined> {
  const { root } = work;
  const edits = stepId === undefined ? "the uncommitted edits" : `step ${stepId}'s edits`;
  await keepStagedVersions(work);
  const { hash, changed, unhashable } = await stage(work, { includeWithheld: true });
  if (unhashable) throw refusalUntil(`park ${edits}`, unhashable);
  refuseUnreadableNames(edits, changed);
  if (changed.length === 0) {
    await record?.(undefined);
    return undefined;
  }

  const commit = await gitLine(root)`commit-tree --no-gpg-sign -p HEAD -m ${`Parked ${edits}`} ${hash}`;
  const ref = await keepRef(work, `parked-${stepId ?? "loose"}`, commit);
  const shelf = shelfOf(work, ref);
  for (const path of filesInTheWay(root, changed)) copyPath(join(root, path), join(shelf, path));
  await record?.(ref);

  await restoreFiles(work, { from: "HEAD", paths: changed, copiesIn: shelf });
  await followSubmodules(root);
  if (changed.some((path) => path.endsWith(".gitignore"))) await leaveIgnored(root, shelf, changed);
  await shelveExposed(work, shelf);
  const copies = existsSync(shelf) ? `, with exact copies in ${shelf}` : "";
  say(`Parked ${edits} (${plural(changed.length, "file")}) under ${ref}${copies}.`);
  return ref;
}

/** Once read as text, such a name no longer leads to its file. */
function refuseUnreadableNames(edits: string, paths: string[]): void {
  const unreadable = paths.filter((path) => path.includes("\ufffd"));
  if (unreadable.length === 0) return;
  const why = `Cannot park ${edits}: a file's name is not UTF-8. A person renames ${listed(unreadable)}`;
  throw new CliError(EXIT.person, why, "git status");
}

/** A step that drops a rule from `.gitignore` takes in files such as `.env`, which the other steps still need. */
async function leaveIgnored(root: string, shelf: string, changed: string[]): Promise<void> {
  const ignored = (await ignoredAmong(root, changed)).filter((path) => statOf(join(shelf, path)));
  for (const path of ignored) copyPath(join(shelf, path), join(root, path));
}

/** Files that only the step's own `.gitignore` ignored would now pass for the next step's. */
async function shelveExposed({ root, ledger }: OpenPlan, shelf: string): Promise<void> {
  const untracked = await gitList(root)`ls-files -z --others --exclude-standard`;
  const exposed = untracked.filter((path) => !isOurs(path) && path !== ledger.planDoc);
  for (const path of exposed.filter((name) => !statOf(join(shelf, name)))) {
    movePath(join(root, path), join(shelf, path));
  }
}
