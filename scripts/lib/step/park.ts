// Takes a step's edits out of the tree, and brings them back. They wait under a ref, since all worktrees share the stash.
// A commit holds files as the repository's filters leave them, so their exact bytes wait on a shelf as well.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import { withheldBetween } from "../gates/checks/withheld_files.ts";
import { shelfOf } from "../ledger/paths.ts";
import { isOurs } from "../ledger/rules/own_files.ts";
import { refusalUntil, type WorkingTree } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { copyPath, filesAt, haveSameBytes, movePath, statOf } from "../system/files.ts";
import {
  ADD,
  changedPaths,
  commitOf,
  git,
  gitFailure,
  gitList,
  ignoredAmong,
  scratchCommit,
  tryGit,
  unmergedPaths,
} from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed, plural } from "../system/rules/text.ts";
import {
  filesInTheWay,
  keepFilesAt,
  mergeFile,
  replaceFile,
  restoreFiles,
  withFilesOf,
} from "../worktree/safekeeping/files.ts";
import { dropParked, keepRef, keepStagedVersions } from "../worktree/safekeeping/refs.ts";
import { followSubmodules } from "../worktree/submodules.ts";
import { stage, workingTree } from "../worktree/working_tree.ts";

/** Whose edits they are: a step, or `{}` for those that belong to none. */
type Owner = Partial<Pick<Step, "id" | "parked" | "blocked">>;

function editsOf({ id }: Owner): string {
  return id === undefined ? "the uncommitted edits" : `step ${id}'s edits`;
}

export async function park(work: OpenPlan, owner: Owner): Promise<void> {
  const { root } = work;
  const edits = editsOf(owner);
  await unpark(work, owner); // Edits that were parked earlier join the new ones.
  await keepStagedVersions(work);
  const { hash, changed, unhashable } = await stage(work, { includeWithheld: true });
  if (unhashable) throw refusalUntil(`park ${edits}`, unhashable);
  refuseUnreadableNames(edits, changed);
  const record = (ref?: string): Promise<void> =>
    update(work, () => {
      owner.parked = ref;
      if (owner.blocked) owner.blocked.left = true;
    });
  if (changed.length === 0) return record();

  const commit = await scratchCommit(root, hash, ["HEAD"], `Parked ${edits}`);
  const ref = await keepRef(work, `parked-${owner.id ?? "loose"}`, commit);
  const shelf = shelfOf(work, ref);
  for (const path of filesInTheWay(root, changed)) copyPath(join(root, path), join(shelf, path));
  // Before any file is touched, so that a crash loses nothing.
  await record(ref);

  await restoreFiles(work, { from: "HEAD", paths: changed, copiesIn: shelf });
  await followSubmodules(root);
  if (changed.some((path) => path.endsWith(".gitignore"))) await leaveIgnored(root, shelf, changed);
  await shelveExposed(work, shelf);
  const copies = existsSync(shelf) ? `, with exact copies in ${shelf}` : "";
  say(`Parked ${edits} (${plural(changed.length, "file")}) under ${ref}${copies}.`);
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

/**
 * Where the branch has changed the same lines since, the files get conflict markers.
 * The ref and the shelf go only once every file is confirmed to be back.
 */
export async function unpark(work: OpenPlan, owner: Owner): Promise<void> {
  const { parked: ref } = owner;
  if (!ref) return;
  const edits = editsOf(owner);
  const shelf = shelfOf(work, ref);
  const unconfirmed = (await commitOf(work.root, ref)) ? await applyEdits(work, ref, shelf) : undefined;
  await update(work, () => delete owner.parked);

  const copies = existsSync(shelf) ? ` Copies of their files are in ${shelf}` : "";
  if (!unconfirmed) return say(`Warning: ${edits} cannot come back, since ${ref} was deleted.${copies}`);
  if (unconfirmed.length > 0) {
    say(`Brought back ${edits}, with conflicts to resolve in ${listed(unconfirmed)}.`);
    return say(`The edits also stay under ${ref}, as they were.${copies}`);
  }
  await dropParked(work, ref);
  say(`Brought back ${edits}.`);
}

/** Returns the paths that may lack some of the edits. */
async function applyEdits(work: OpenPlan, parked: string, shelf: string): Promise<string[]> {
  const { root } = work;
  const before = (await stage(work, { includeWithheld: true })).hash || "HEAD";
  const edited = await changedPaths(root, `${parked}^`, parked);
  const shelved = filesAt(shelf);
  await keepFilesAt(work, [...edited, ...shelved], shelf);

  const picked = await tryGit(root)`${await plainMergeSettings(root)} cherry-pick --no-commit --strategy=ort ${parked}`;
  const conflicts = await unmergedPaths(root);
  if (!picked.ok && conflicts.length === 0) throw gitFailure(picked);

  const unlikeParked = new Set(
    await gitList(root)`diff-index --cached --name-only -z --ignore-submodules=none ${parked}`,
  );
  const changedSince = new Set(await changedPaths(root, `${parked}^`, before));
  const inCommit = new Set(await gitList(root)`ls-tree -r -z --name-only ${parked}`);
  const isMerged = (path: string): boolean => inCommit.has(path) && unlikeParked.has(path) && changedSince.has(path);
  for (const path of shelved.filter((name) => !isMerged(name))) replaceFile(root, path, join(shelf, path));

  const unconfirmed = new Set([
    ...conflicts,
    ...edited.filter((path) => unlikeParked.has(path) && !changedSince.has(path)),
  ]);
  for (const path of shelved.filter(isMerged)) {
    const copy = join(shelf, path);
    const commitHasAll = await withFilesOf(work, parked, [path], (folder) => haveSameBytes(join(folder, path), copy));
    if (commitHasAll && !unconfirmed.has(path)) continue;
    if (await mergeUnfiltered(work, path, { before, parked, copy })) unconfirmed.delete(path);
    else unconfirmed.add(path);
  }
  await followSubmodules(root);
  return [...unconfirmed];
}

/** Git has merged what the filters store, which may be stripped or encrypted. This merges the files themselves. */
async function mergeUnfiltered(
  work: OpenPlan,
  path: string,
  sides: { before: string; parked: string; copy: string },
): Promise<boolean> {
  const merged = await withFilesOf(work, sides.before, [path], (folder) =>
    mergeFile(work, path, { ours: join(folder, path), base: `${sides.parked}^`, theirs: sides.copy }),
  );
  if (merged) await git(work.root, { env: { GIT_LITERAL_PATHSPECS: "1" } })`${ADD} -- ${path}`;
  return merged;
}

/** A merge driver may keep one side and report success, as `merge=ours` does. Each becomes git's plain merge of lines. */
async function plainMergeSettings(root: string): Promise<string[]> {
  const { stdout } = await tryGit(root)`config -z --name-only --get-regexp '^merge[.].*[.]driver$'`;
  const drivers = stdout.split("\0").filter(Boolean);
  const plain = drivers.map((key) => `${key}=git merge-file -L branch -L base -L parked %A %O %B`);
  return [...plain, "rerere.enabled=false"].flatMap((setting) => ["-c", setting]);
}

/** The working tree as `waive` needs it. A parked step's withheld files are out of the tree, but can be waived all the same. */
export async function treeForWaivers(work: OpenPlan, step: Step | undefined): Promise<WorkingTree> {
  const tree = await workingTree(work);
  const parked = step?.parked && (await commitOf(work.root, step.parked));
  if (!parked) return tree;
  return { ...tree, withheld: [...tree.withheld, ...(await withheldBetween(work.root, `${parked}^`, parked))] };
}
