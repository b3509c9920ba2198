// The door for overwriting a user's files. Whatever git could not give back is first copied into the archive.
import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { PlanLocation } from "../../ledger/paths.ts";
import { isOurs } from "../../ledger/rules/own_files.ts";
import { archiveFolder } from "../../ledger/store.ts";
import type { Checkout } from "../../system/checkout.cjs";
import { say } from "../../system/cli.ts";
import { copyPath, filesAt, haveSameBytes, movePath, statOf, withTemporaryFolder } from "../../system/files.ts";
import { changedPaths, git, gitList, tryGit, withIndex } from "../../system/git.ts";
import { listed } from "../../system/rules/text.ts";

const RESTORE = ["--literal-pathspecs", "restore", "--worktree", "--pathspec-from-file=-", "--pathspec-file-nul"];

/**
 * Before `paths` are written: copies what is there into the archive, and says where.
 * A file that HEAD gives back needs no copy, nor does one with the same bytes in the folder `copiesIn`.
 */
export async function keepFilesAt(place: PlanLocation, paths: string[], copiesIn?: string): Promise<void> {
  const { root } = place;
  const hasCopy = (path: string): boolean =>
    copiesIn !== undefined && haveSameBytes(join(root, path), join(copiesIn, path));
  const uncopied = filesInTheWay(root, paths).filter((path) => !hasCopy(path));
  const atRisk = await notKeptIn(place, "HEAD", uncopied);
  if (atRisk.length === 0) return;
  const folder = `${archiveFolder(place, place.slug)}-replaced`;
  for (const path of atRisk) copyPath(join(root, path), join(folder, path));
  say(`Files that no commit holds are about to be replaced: ${listed(atRisk, 5)}. Yours are kept in ${folder}`);
}

/** Before git merges or checks out `commit`. It overwrites ignored files without a word, and what a filter hides. */
export async function keepFilesInTheWay(place: PlanLocation, commit: string): Promise<void> {
  await keepFilesAt(place, await changedPaths(place.root, "HEAD", commit));
}

/** Before a merge that git refuses over edits and ignored files. It still overwrites what a filter hides from it. */
export async function keepWhatFiltersHide(place: PlanLocation, commit: string): Promise<void> {
  const replaced = await gitList(place.root)`diff-tree -r -z --name-only --diff-filter=a HEAD ${commit}`;
  const edited = new Set(await gitList(place.root)`diff -z --name-only --no-renames HEAD --`);
  await keepFilesAt(
    place,
    replaced.filter((path) => !edited.has(path)),
  );
}

/** The user's files that writing `paths` would replace: also a folder's, and a file where a folder is needed. */
export function filesInTheWay(root: string, paths: string[]): string[] {
  const inTheWayOf = (path: string): string[] => {
    const blocker = foldersAbove(path).find((folder) => statOf(join(root, folder))?.isDirectory() === false);
    if (blocker) return [blocker];
    const isSubmodule = statOf(join(root, path, ".git")) !== undefined;
    return isSubmodule ? [] : filesAt(root, path);
  };
  return [...new Set(paths.flatMap(inTheWayOf))].filter((path) => !isOurs(path));
}

/** Outermost first. */
export function foldersAbove(path: string): string[] {
  const folder = dirname(path);
  return folder === "." ? [] : [...foldersAbove(folder), folder];
}

interface Restoration {
  /** The commit whose files are wanted. A path that it lacks is removed. */
  from: string;
  paths: string[];
  /** A folder in which the caller has put exact copies. */
  copiesIn?: string;
}

/** Sets exactly these paths as they are in a commit, on disk and in the index. */
export async function restoreFiles(place: PlanLocation, { from, paths, copiesIn }: Restoration): Promise<void> {
  if (paths.length === 0) return;
  await keepFilesAt(place, paths, copiesIn);
  // Where a file has become a folder, its path covers what is in it. Git would reject those names once they are gone.
  const all = new Set(paths);
  const topmost = paths.filter((path) => !foldersAbove(path).some((folder) => all.has(folder)));
  await git(place.root, { input: topmost.join("\0") })`
    ${RESTORE} --source=${from} --staged --ignore-skip-worktree-bits`;
}

/** Sets these working files back as they were in one tree. The other tree holds what they are now. The index stays. */
export async function undoChanges(
  { root }: PlanLocation,
  { before, after }: { before: string; after: string },
  paths: string[],
): Promise<void> {
  const input = paths.join("\0");
  await withIndex(root, after, ({ env }) => git(root, { env, input })`${RESTORE} --source=${before}`);
}

/** Moves `source` over a path for which `keepFilesAt` has run. */
export function replaceFile(root: string, path: string, source: string): void {
  for (const file of filesInTheWay(root, [path])) rmSync(join(root, file));
  rmSync(join(root, path), { recursive: true, force: true });
  movePath(source, join(root, path));
}

interface Sides {
  /** Files on disk. */
  ours: string;
  theirs: string;
  /** The commit from which both started. */
  base: string;
}

/** Writes a working file that has the changes of both sides. False, with the file untouched, where they conflict. */
export function mergeFile(place: PlanLocation, path: string, { ours, base, theirs }: Sides): Promise<boolean> {
  const target = join(place.root, path);
  return withFilesOf(place, base, [path], async (baseFiles) => {
    const sides = [ours, join(baseFiles, path), theirs];
    if (![target, ...sides].every((file) => statOf(file)?.isFile())) return false;
    const { ok, bytes } = await tryGit(place.root)`merge-file -p -- ${sides}`;
    if (ok) writeFileSync(target, bytes);
    return ok;
  });
}

// Below: the proof on which safekeeping rests, that git can give a file back byte for byte.
// "Unchanged" in `git status` is no proof. A filter may strip a notebook's outputs, or git may be told not to look.

/** Calls `body` with a temporary folder that holds `paths` as a checkout of `tree` would write them. */
export async function withFilesOf<T>(
  { root, gitDir }: Checkout,
  tree: string,
  paths: string[],
  body: (folder: string) => T | Promise<T>,
): Promise<T> {
  return withTemporaryFolder(async (scratch) => {
    const folder = join(scratch, "files");
    const env = { GIT_INDEX_FILE: join(scratch, "index") };
    if (paths.length > 0) {
      await git(root, { env })`read-tree ${tree}`;
      // A path that the tree lacks, or whose filter fails, is simply not written.
      await tryGit(root, { env, input: paths.join("\0") })`checkout-index -q -z --stdin --prefix=${folder}/`;
    }
    return body(folder);
  }, gitDir);
}

/** Of these files on disk, the ones that a checkout of `tree` would not give back exactly. */
export function notKeptIn(checkout: Checkout, tree: string, paths: string[]): Promise<string[]> {
  return withFilesOf(checkout, tree, paths, (folder) =>
    paths.filter((path) => !haveSameBytes(join(checkout.root, path), join(folder, path))),
  );
}
