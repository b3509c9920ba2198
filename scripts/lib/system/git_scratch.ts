// Makes trees and commits on the side, without touching the user's index or any branch.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type CommandOptions, git, gitLine } from "./git.ts";

/** `tree` as it is once `edit` has run git commands on a temporary index that holds it. `folder` is for their input. */
export async function withIndex(
  root: string,
  tree: string,
  edit: (index: CommandOptions, folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), "dev-loop-"));
  const index = { env: { GIT_INDEX_FILE: join(folder, "index") } };
  try {
    await git(root, index)`read-tree ${tree}`;
    await edit(index, folder);
    return await gitLine(root, index)`write-tree`;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** A commit that never lands: it keeps or compares files. It has an author of its own, since in CI git may know of none. */
export function scratchCommit(root: string, tree: string, parents: string[], message = "scratch"): Promise<string> {
  return gitLine(root)`
    -c user.name=dev-loop -c user.email=dev-loop@invalid
    commit-tree --no-gpg-sign -m ${message} ${parents.flatMap((parent) => ["-p", parent])} ${tree}^{tree}`;
}
