// Files that git ignores. No commit or ref keeps them, so whatever removes or relies on them has to look here.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { isOurs } from "../ledger/rules/own_files.ts";
import { copyPath } from "../system/file_tree.ts";
import { gitList } from "../system/git.ts";

/** Copies `paths` from one folder to another, leaving what is there already. */
export function copyPaths(paths: string[], from: string, to: string): void {
  for (const path of paths) copyPath(join(from, path), join(to, path));
}

/** Of the paths that are added (`A`) or deleted (`D`) between two trees, those that are on disk. */
export async function onDisk(root: string, filter: "A" | "D", from: string, to: string): Promise<string[]> {
  const paths = await gitList(root)`diff-tree -r -z --name-only --diff-filter=${filter} ${from} ${to}`;
  return paths.filter((path) => existsSync(join(root, path)) && !isOurs(path));
}

/** A folder that is ignored as a whole stands for all that is in it, and ends in a slash. */
export async function ignoredPaths(root: string): Promise<string[]> {
  const entries = await gitList(root)`status --porcelain -z --no-renames -uall --ignored=matching --ignore-submodules`;
  return entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice("!! ".length));
}
