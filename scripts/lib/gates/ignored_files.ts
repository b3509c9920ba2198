// The worktree's ignored files: the gates see them, but no commit holds them.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import { isOurs } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { statOf } from "../system/files.ts";
import { ignoredPaths, onDisk } from "../worktree/ignored.ts";
import type { Candidate } from "./checks/check.ts";
import { isCache, isInstalled } from "./rules/ignored_kinds.ts";

/** Beyond this many, a folder stands for what is in it. */
const MAX_FILES = 20_000;

/** Each file, except that an installed package is one entry, and that caches and Claude Code's files are left out. */
async function ignoredFiles(root: string): Promise<string[]> {
  const found: string[] = [];
  const visit = async (path: string): Promise<void> => {
    if (isOurs(path) || isCache(path) || /^\.claude(?:\/|$)|\/\.git$/.test(path)) return;
    if (!statOf(join(root, path))?.isDirectory() || found.length > MAX_FILES) {
      found.push(path);
      return;
    }
    const names = await readdir(join(root, path)).catch((): string[] => []);
    if (isInstalled(path)) found.push(...names.filter((name) => name[0] !== ".").map((name) => join(path, name)));
    else if (!names.includes("CACHEDIR.TAG")) for (const name of names) await visit(join(path, name));
  };
  for (const path of await ignoredPaths(root)) await visit(path.replace(/\/$/, ""));
  return found;
}

export function changedSince(root: string, path: string, time: string | null | undefined): boolean {
  return (statOf(join(root, path))?.ctimeMs ?? 0) > Date.parse(time ?? "");
}

/** Made, or moved here. An old file that was only written to, such as a server's log, is not new. */
function isNewSince(root: string, path: string, time: string | null | undefined): boolean {
  const since = Date.parse(time ?? "");
  const stat = statOf(join(root, path));
  if (!stat || !(stat.ctimeMs > since)) return false;
  const wasMoved = stat.mtimeMs <= since;
  // Some file systems keep no time of birth.
  return wasMoved || stat.birthtimeMs > since || stat.birthtimeMs === 0;
}

export function planStart({ ledger }: OpenPlan): string | undefined {
  return ledger.steps.flatMap(({ startedAt }) => startedAt ?? []).sort()[0];
}

/** Those that were made since the step began, or at `finish` since the plan did. */
export async function newIgnoredFiles(work: OpenPlan, { step, from, tree }: Candidate): Promise<string[]> {
  const { root } = work;
  const since = step ? step.startedAt : planStart(work);
  const built = step?.evidence?.built ?? [];
  const written = (await ignoredFiles(root))
    .filter((path) => isNewSince(root, path, since))
    .filter((path) => !built.some((folder) => path.startsWith(folder)));
  // A file that was taken out of git and then ignored is new too, although nobody wrote to it.
  const untracked = (await onDisk(root, "D", from, tree.hash)).filter((path) => statOf(join(root, path))?.isFile());
  return [...new Set([...written, ...untracked])];
}

/** Those that `folder` lacks. Where a whole folder of installed packages is missing, it is one entry and ends in a slash. */
export async function ignoredFilesMissingIn(work: OpenPlan, folder: string): Promise<string[]> {
  const isMissing = (path: string): boolean => statOf(join(folder, path)) === undefined;
  const missing = new Set<string>();
  for (const path of (await ignoredFiles(work.root)).filter(isMissing)) {
    const parent = path.slice(0, path.lastIndexOf("/") + 1);
    missing.add(isInstalled(parent) && isMissing(parent) ? parent : path);
  }
  // From a worktree inside the main checkout, Node finds the main checkout's packages.
  const main = mainRoot(work);
  const borrowsPackages = main && work.root.startsWith(`${main}/`) && existsSync(join(main, "node_modules"));
  if (borrowsPackages && isMissing("node_modules")) missing.add("node_modules/");
  return [...missing];
}
