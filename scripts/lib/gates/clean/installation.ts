// What the setup and `.worktreeinclude` add to a clean checkout. It is kept between calls while it is provably current.
import { rmSync } from "node:fs";
import { basename, join } from "node:path";
import { mainRoot } from "../../ledger/paths.ts";
import type { Checkout } from "../../system/checkout.cjs";
import { readIfExists, writeAtomically } from "../../system/files.ts";
import { gitList, tryGit } from "../../system/git.ts";
import { hash } from "../../system/rules/hash.ts";
import { copyPaths } from "../../worktree/ignored.ts";
import { stampsOf, writtenSince } from "../file_stamps.ts";
import { includedFiles } from "../included_files.ts";
import { isCache, isInstalled } from "../rules/ignored_kinds.ts";
import type { GateSite } from "../run_in_order.ts";
import { saysWhatToInstall, SetupFailure, setupGate, setupKey, type SetupSettings } from "../setup.ts";
import { contentsOf, sweep } from "./sweep.ts";

/** `pip install -e .` and its like point an environment at the folder in which they run. */
const LINKS_SOURCE = /\bpip3? +install\b.* (?:-e|--editable)|setup\.py develop|\b(?:npm|pnpm|yarn) link\b/;

/** The record of the last setup that succeeded. */
interface Installation {
  /** Of the command, the manifests and the included files. */
  key: string;
  tree: string;
  /** It made something other than installed packages, such as `dist/`, which may depend on any file of the tree. */
  builds: boolean;
  /** It pointed an environment outside the checkout at this one, so it must run before each use. */
  linksFromOutside: boolean;
  stamps: [path: string, stamp: string][];
  folders: string[];
}

export interface PlacedTree {
  /** The folder around the checkout, for our records. */
  home: string;
  site: GateSite;
  tree: string;
  /** The tree's files. */
  paths: string[];
  /** A setup may generate packages from any file, so only what it made of this very tree will do. */
  exact: boolean;
}

/** Leaves the checkout with the tree, the included files and what the setup makes of them, and nothing else. */
export async function install(source: Checkout, settings: SetupSettings, placed: PlacedTree): Promise<Installation> {
  const { folder } = placed.site;
  const record = join(placed.home, "installation.json");
  const main = mainRoot(source) ?? source.root;
  const included = await includedFiles(main, folder);
  const includedStamps = await stampsOf(main, included);
  const key = hash([await setupKey(folder, placed.tree, settings), included.map((path) => includedStamps.get(path))]);

  const last: Installation | null = JSON.parse(readIfExists(record) ?? "null");
  if (last?.key === key && (await isCurrent(last, placed))) {
    await sweep(folder, [...placed.paths, ...last.folders, ...last.stamps.map(([path]) => path)]);
    return last;
  }
  rmSync(record, { force: true });
  await sweep(folder, placed.paths);
  copyPaths(included, main, folder);
  const installation = { key, ...(await setUp(settings, placed, new Set(included))) };
  await writeAtomically(record, JSON.stringify(installation));
  return installation;
}

async function setUp(
  settings: SetupSettings,
  { site, tree, paths }: PlacedTree,
  included: Set<string>,
): Promise<Omit<Installation, "key">> {
  const gate = setupGate(settings);
  const red = gate && (await site.run(gate)).red;
  if (red) throw new SetupFailure(gate, red);

  const tracked = new Set(paths);
  const { files, folders } = await contentsOf(site.folder);
  const added = files.filter((path) => !tracked.has(path));
  const edited = gate ? await gitList(site.folder)`diff -z --name-only` : [];
  const kept = [...added, ...edited.filter((path) => !saysWhatToInstall(path))];

  const environments = added.filter((path) => basename(path) === "pyvenv.cfg");
  const isInEnvironment = (path: string): boolean =>
    environments.some((marker) => path.startsWith(marker.replace(/pyvenv\.cfg$/, "")));
  const isBuilt = (path: string): boolean =>
    !included.has(path) && !isInstalled(path) && !isInEnvironment(path) && !isCache(path) && !saysWhatToInstall(path);
  const treeFolders = new Set(paths.flatMap(foldersAbove));
  return {
    tree,
    builds: kept.some(isBuilt),
    linksFromOutside: LINKS_SOURCE.test(gate?.command ?? "") && environments.length === 0,
    stamps: [...(await stampsOf(site.folder, kept))],
    folders: folders.filter((path) => !treeFolders.has(path)),
  };
}

function foldersAbove(path: string): string[] {
  return [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
}

/** A gate, or whatever tidies the temporary folder, may have changed or deleted what was installed. */
async function isCurrent(last: Installation, { site, tree, exact }: PlacedTree): Promise<boolean> {
  if (last.linksFromOutside) return false;
  if (last.tree !== tree && (exact || last.builds || (await holdsOldSource(last, site.folder, tree)))) return false;
  return (await writtenSince(site.folder, new Map(last.stamps))).length === 0;
}

/** Whether the setup copied a file that has changed since, as `pip install .` copies the project into `.venv`. */
async function holdsOldSource(last: Installation, folder: string, tree: string): Promise<boolean> {
  const diff = await tryGit(folder)`diff-tree -r -z --name-only ${last.tree} ${tree}`;
  if (!diff.ok) return true; // Git has collected the old tree.
  const changed = new Set(diff.stdout.split("\0"));
  const oldFiles = new Set<string>();
  for (const entry of await gitList(folder)`ls-tree -r -z --long ${last.tree}`) {
    const [, size, path = ""] = / (\d+)\t(.*)/s.exec(entry) ?? [];
    if (changed.has(path)) oldFiles.add(`${basename(path)} ${size}`);
  }
  return last.stamps.some(([path, stamp]) => oldFiles.has(`${basename(path)} ${stamp.split(" ")[0]}`));
}
