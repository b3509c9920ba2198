// The door for overwriting a user's files. Whatever git could not give back is first copied into the archive.
import { dirname, join } from "node:path";
import type { PlanLocation } from "../../ledger/paths.ts";
import { archiveFolder } from "../../ledger/registry.ts";
import { isOurs } from "../../ledger/rules/own_files.ts";
import { say } from "../../system/cli.ts";
import { copyPath, filesAt, statOf } from "../../system/file_tree.ts";
import { git } from "../../system/git.ts";
import { changedPaths } from "../../system/git_queries.ts";
import { listed } from "../../system/rules/text.ts";
import { notKeptIn } from "./proof.ts";

/** Copies files that are about to be replaced into the archive, and says where. */
export function keepFiles(place: PlanLocation, paths: string[]): void {
  if (paths.length === 0) return;
  const folder = `${archiveFolder(place, place.slug)}-replaced`;
  for (const path of paths) copyPath(join(place.root, path), join(folder, path));
  say(`Files that no commit holds are about to be replaced: ${listed(paths, 5)}. Yours are kept in ${folder}`);
}

/** Before git merges or checks out `commit`. It overwrites ignored files without a word, and what a filter hides. */
export async function keepFilesInTheWay(place: PlanLocation, commit: string): Promise<void> {
  const touched = await changedPaths(place.root, "HEAD", commit);
  keepFiles(place, await notKeptIn(place, "HEAD", filesInTheWay(place.root, touched)));
}

/** The user's files that writing `paths` would replace: also a folder's, and a file where a folder is needed. */
export function filesInTheWay(root: string, paths: string[]): string[] {
  const inTheWayOf = (path: string): string[] => {
    for (let above = dirname(path); above !== "."; above = dirname(above)) {
      if (statOf(join(root, above))?.isDirectory() === false) return [above];
    }
    const isSubmodule = statOf(join(root, path, ".git")) !== undefined;
    return isSubmodule ? [] : filesAt(root, path);
  };
  return [...new Set(paths.flatMap(inTheWayOf))].filter((path) => !isOurs(path));
}

interface Restoration {
  /** The commit whose files are wanted. A path that it lacks is removed. */
  from: string;
  paths: string[];
  /** Of the files in the way, the ones that the caller has no exact copy of. By default, those that HEAD lacks. */
  notKept?: (files: string[]) => string[] | Promise<string[]>;
}

/** Sets exactly these paths as they are in a commit, on disk and in the index. */
export async function restoreFiles(place: PlanLocation, { from, paths, notKept }: Restoration): Promise<void> {
  if (paths.length === 0) return;
  const files = filesInTheWay(place.root, paths);
  keepFiles(place, await (notKept ? notKept(files) : notKeptIn(place, "HEAD", files)));
  await git(place.root, { input: paths.join("\0"), env: { GIT_LITERAL_PATHSPECS: "1" } })`
    restore --source=${from} --staged --worktree --ignore-skip-worktree-bits --pathspec-from-file=- --pathspec-file-nul`;
}
