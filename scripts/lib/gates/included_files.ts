// The ignored files that `.worktreeinclude` asks to have copied from the main checkout, such as `.env`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { holdsOurs } from "../ledger/rules/own_files.ts";
import { gitList, ignoredAmong } from "../system/git.ts";

/** Those that git also ignores in `folder`, so none can end up in a commit. The list of either checkout counts. */
export async function includedFiles(source: string, folder: string): Promise<string[]> {
  const lists = [source, folder].map((root) => join(root, ".worktreeinclude")).filter(existsSync);
  const found = new Set<string>();
  for (const list of lists) {
    const paths = await gitList(source)`ls-files -z --others --ignored --exclude-from=${list}`;
    for (const path of paths) found.add(path);
  }
  const files = [...found].filter((path) => !path.endsWith("/") && !holdsOurs(path));
  return [...(await ignoredAmong(folder, files))].sort();
}
