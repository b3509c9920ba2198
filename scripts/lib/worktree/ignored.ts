// Files that git ignores. No commit or ref keeps them, so whatever removes or relies on them has to look here.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { PlanLocation } from "../ledger/paths.ts";
import { archiveFolder } from "../ledger/registry.ts";
import { isOurs } from "../ledger/rules/own_files.ts";
import { say } from "../system/cli.ts";
import { copyPath } from "../system/file_tree.ts";
import { gitList } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";

/** Copies `paths` from one folder to another, leaving what is there already. */
export function copyPaths(paths: string[], from: string, to: string): void {
  for (const path of paths) copyPath(join(from, path), join(to, path));
}

/** Of the paths that are added, or deleted, between two trees, those that are on disk. */
export async function onDisk(root: string, filter: "A" | "D", from: string, to: string): Promise<string[]> {
  const paths = await gitList(root)`diff-tree -r -z --name-only --diff-filter=${filter} ${from} ${to}`;
  return paths.filter((path) => existsSync(join(root, path)) && !isOurs(path));
}

/** Git overwrites ignored files without a word, so they are copied into the archive first. */
export function keepOverwritten(place: PlanLocation, paths: string[]): void {
  if (paths.length === 0) return;
  const folder = `${archiveFolder(place, place.slug)}-replaced`;
  copyPaths(paths, place.root, folder);
  say(`Ignored files are about to be replaced: ${listed(paths, 5)}. Yours are kept in ${folder}`);
}

/** A folder that is ignored as a whole stands for all that is in it, and ends in a slash. */
export async function ignoredPaths(root: string): Promise<string[]> {
  const entries = await gitList(root)`status --porcelain -z --no-renames -uall --ignored=matching --ignore-submodules`;
  return entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice("!! ".length));
}
