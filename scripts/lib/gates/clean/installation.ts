// What the setup and `.worktreeinclude` add to a clean checkout. It is kept from one use to the next while it is whole.
import { existsSync, rmSync, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { Gate } from "../../ledger/rules/settings.ts";
import type { Checkout } from "../../system/checkout.cjs";
import { namesIn, readIfExists, statOf, writeAtomically } from "../../system/files.ts";
import { gitList } from "../../system/git.ts";
import { hash } from "../../system/rules/hash.ts";
import { ECOSYSTEMS } from "../../toolchains/ecosystems.ts";
import { copyPaths } from "../../worktree/ignored.ts";
import { stampsOf } from "../file_stamps.ts";
import { includedFiles, isBesideThePoint, isInstalled } from "../ignored_files.ts";
import { requireSetUp, saysWhatToInstall, setupKey } from "../setup.ts";
import type { GateSite } from "../site.ts";
import { removeAll } from "./location.ts";

/** The record of the last setup that succeeded. Whatever is younger than this file was written by a gate. */
interface Installation {
  /** Of the command, the manifests and the included files. */
  key: string;
  tree: string;
  /** It made something other than installed packages, such as `dist/`, which may depend on any file of the tree. */
  builds: boolean;
  /** How many files it left beyond the tree. */
  count: number;
  mayPointOutside: boolean;
}

interface PlacedTree {
  /** The folder around the checkout, for our records. */
  home: string;
  site: GateSite;
  tree: string;
  /** The tree's files. */
  paths: string[];
  /** A setup may generate packages from any file, so only what it made of this very tree will do. */
  exact: boolean;
}

/** Exists from a setup that may have pointed an outside environment at the clean checkout, until it is pointed back. */
export function pointedHereFile(home: string): string {
  return join(home, "pointed-here");
}

/** Leaves the checkout with the tree, the worktree's included files and what the setup makes of them, and nothing else. */
export async function install(source: Checkout, setup: Gate | undefined, placed: PlacedTree): Promise<void> {
  const { home, site, tree, exact } = placed;
  const { folder } = site;
  const record = join(home, "installation.json");
  const included = await includedFiles(source, source.root, folder);
  const stamps = await stampsOf(source.root, included);
  const key = hash([
    await setupKey(folder, tree, setup?.command ?? null),
    included,
    included.map((path) => stamps.get(path)),
  ]);
  const tracked = new Set(placed.paths);

  const last: Installation | null = JSON.parse(readIfExists(record) ?? "null");
  const fitsTree = last?.tree === tree || !(exact || last?.builds);
  const isCurrent = last?.key === key && fitsTree && (!last.mayPointOutside || existsSync(pointedHereFile(home)));
  // A package that a gate has edited is swept away, so the count falls short as it does for one that was deleted.
  if (isCurrent && (await sweep(folder, tracked, statSync(record).mtimeMs)) === last.count) return;

  rmSync(record, { force: true });
  await sweep(folder, tracked, -Infinity);
  copyPaths(included, source.root, folder);
  if (setup) {
    writeFileSync(pointedHereFile(home), "");
    requireSetUp(setup, await site.run(setup));
  }
  const added = (await gitList(folder)`ls-files -z --others --directory`).filter((path) => !included.includes(path));
  const edited = (await gitList(folder)`diff -z --name-only`).filter((path) => !saysWhatToInstall(path));
  const isBuilt = (path: string): boolean => !isInstalled(path) && !isBesideThePoint(path) && !saysWhatToInstall(path);
  const mayPointOutside = setup !== undefined && !staysInside(setup, placed, added);
  if (!mayPointOutside) rmSync(pointedHereFile(home), { force: true });
  // The next use puts an edited file back, so then there is nothing to keep.
  if (edited.length > 0) return;
  const count = await sweep(folder, tracked, Infinity);
  const installation: Installation = { key, tree, builds: added.some(isBuilt), count, mayPointOutside };
  await writeAtomically(record, JSON.stringify(installation));
}

/** `pip install -e .` and its like, in any script, point an environment at the folder in which they run. */
function staysInside({ command }: Gate, { site, paths }: PlacedTree, added: string[]): boolean {
  const isPython = paths.some((path) => ECOSYSTEMS.python.markers.includes(basename(path)));
  if (/\blink\b/.test(command)) return false;
  return isPython ? added.some((path) => statOf(join(site.folder, path, "pyvenv.cfg"))) : added.some(isInstalled);
}

/** Removes what was written after `time`, other than the tree's own files. Returns how many such others are left. */
async function sweep(top: string, tracked: Set<string>, time: number): Promise<number> {
  let left = 0;
  const isKept = async (path: string): Promise<boolean> => {
    if (tracked.has(path) || basename(path) === ".git") return true;
    const stats = statOf(join(top, path));
    if (!stats) return false;
    const names = stats.isDirectory() ? namesIn(join(top, path)) : [];
    let holdsKept = false;
    for (const name of names) {
      if (await isKept(join(path, name))) holdsKept = true;
    }
    if (holdsKept) return true;
    const isOld = names.length === 0 && stats.mtimeMs <= time;
    if (isOld) left++;
    else await removeAll(join(top, path));
    return isOld;
  };
  await isKept(".");
  return left;
}
