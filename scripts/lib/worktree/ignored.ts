// Files that git ignores. No commit or ref keeps them, so whatever removes or relies on them has to look here.
import { cpSync, existsSync, lstatSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { PlanLocation } from "../ledger/paths.ts";
import { archiveFolder } from "../ledger/registry.ts";
import { holdsOurs, isOurs } from "../ledger/rules/own_files.ts";
import { say } from "../system/cli.ts";
import { gitList } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";

/** Folders that an install or a build makes again. */
const REBUILT =
  /^(?:node_modules|target|dist|build|_build|deps|obj|coverage|__pycache__|.+\.egg-info|\.(?:gradle|next|nuxt|turbo|nx))$/;
/** The same, but these may ignore themselves, and git then lists them entry by entry. */
const SELF_IGNORING = /^(?:\.?venv|\.\w*cache|\.[tn]ox)$/;

/** A folder stands for all that is in it, and ends in a slash. */
export async function ignoredIn(root: string): Promise<{ rebuilt: string[]; others: string[] }> {
  const entries = await gitList(root)`status --porcelain -z --no-renames -uall --ignored=matching`;
  const rebuilt = new Set<string>();
  const others = [] as string[];
  for (const path of entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice(3))) {
    const name = basename(path);
    if (SELF_IGNORING.test(basename(dirname(path)))) rebuilt.add(`${dirname(path)}/`);
    else if (path.endsWith("/") && (REBUILT.test(name) || SELF_IGNORING.test(name))) rebuilt.add(path);
    else others.push(path);
  }
  return { rebuilt: [...rebuilt], others };
}

/** Copies `paths` from one folder to another, leaving what is there already. */
export function copyPaths(paths: string[], from: string, to: string): void {
  // Sockets and pipes hold nothing, and cannot be copied.
  const filter = (path: string): boolean => !(lstatSync(path).isSocket() || lstatSync(path).isFIFO());
  for (const path of paths) {
    cpSync(join(from, path), join(to, path), { recursive: true, verbatimSymlinks: true, force: false, filter });
  }
}

const SOURCE = /\/$|\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|exs?|cs|[ch](?:pp)?|sh|sql|vue|svelte)$/;

/** Ignored folders and source files that were made after `time`. */
export async function ignoredSince(root: string, time: string | null): Promise<string[]> {
  const isNew = (path: string): boolean => lstatSync(join(root, path)).birthtimeMs > Date.parse(time ?? "");
  return (await ignoredIn(root)).others.filter((path) => SOURCE.test(path) && !holdsOurs(path) && isNew(path));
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
