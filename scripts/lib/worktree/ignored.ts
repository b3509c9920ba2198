// Files that git ignores. No commit or ref keeps them, so whatever removes or relies on them has to look here.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { requireCheckout } from "../ledger/paths.ts";
import { copyPath, filesAt, readIfExists } from "../system/files.ts";
import { gitList } from "../system/git.ts";

/** Copies `paths` into the checkout `to`, leaving what is there already, and notes that they are only copies. */
export function copyPaths(paths: string[], from: string, to: string): void {
  appendFileSync(listOfCopies(to), paths.map((path) => `${path}\0`).join(""));
  for (const path of paths) copyPath(join(from, path), join(to, path));
}

/** The files that came into a checkout from a tree or from another checkout. Its commands made all the others. */
export async function filesPutInto(root: string): Promise<Set<string>> {
  const copies = readIfExists(listOfCopies(root))?.split("\0").filter(Boolean) ?? [];
  const tracked = await gitList(root)`ls-files -z --recurse-submodules`;
  return new Set([...tracked, ...copies.flatMap((path) => filesAt(root, path))]);
}

function listOfCopies(root: string): string {
  return join(requireCheckout(root).gitDir, "dev-loop-copied");
}

/** A folder that is ignored as a whole stands for all that is in it, and ends in a slash. */
export async function ignoredPaths(root: string): Promise<string[]> {
  const entries = await gitList(root)`status --porcelain -z --no-renames -uall --ignored=matching --ignore-submodules`;
  return entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice("!! ".length));
}
