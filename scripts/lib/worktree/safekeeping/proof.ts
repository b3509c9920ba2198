// The proof on which safekeeping rests: that git can give a file back byte for byte.
// "Unchanged" in `git status` is no proof. A filter may strip a notebook's outputs, or git may be told not to look.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "../../system/checkout.cjs";
import { haveSameBytes } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";

/** Calls `body` with a temporary folder that holds `paths` as a checkout of `tree` would write them. */
export async function withFilesOf<T>(
  { root, gitDir }: Checkout,
  tree: string,
  paths: string[],
  body: (folder: string) => T | Promise<T>,
): Promise<T> {
  const scratch = mkdtempSync(join(gitDir, "dev-loop-compare-"));
  const folder = join(scratch, "files");
  const env = { GIT_INDEX_FILE: join(scratch, "index") };
  try {
    if (paths.length > 0) {
      await git(root, { env })`read-tree ${tree}`;
      // A path that the tree lacks, or whose filter fails, is simply not written.
      await tryGit(root, { env, input: paths.join("\0") })`checkout-index -q -z --stdin --prefix=${folder}/`;
    }
    return await body(folder);
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}

/** Of these files on disk, the ones that a checkout of `tree` would not give back exactly. */
export function notKeptIn(checkout: Checkout, tree: string, paths: string[]): Promise<string[]> {
  return withFilesOf(checkout, tree, paths, (folder) =>
    paths.filter((path) => !haveSameBytes(join(checkout.root, path), join(folder, path))),
  );
}
