// The worktree's ignored files: the gates see them, but no commit holds them.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import { holdsOurs } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { namesIn, readIfExists, statOf, writeAtomically } from "../system/files.ts";
import { gitList, ignoredAmong } from "../system/git.ts";
import { ignoredPaths } from "../worktree/ignored.ts";

/** Beyond this many, a folder stands for what is in it. */
const MAX_FILES = 20_000;
const INSTALLED =
  /(?:^|\/)(?:node_modules|bower_components|\.?venv|\.[tn]ox|\.pixi|__pypackages__|[^/]+\.egg-info|vendor|\.bundle|deps|Pods|\.dart_tool|\.yarn|\.pnp\.[^/]+|\.pnpm-store|\.husky)(?:\/|$)/;
const CACHE = /(?:^|\/)(?:__pycache__|\.\w+cache|\.DS_Store)(?:\/|$)/;

/** Whether this is, or lies in, a folder into which a package manager installs. */
export function isInstalled(path: string): boolean {
  return INSTALLED.test(path);
}

/** Caches, our files and Claude Code's make no gate pass. */
export function isBesideThePoint(path: string): boolean {
  return CACHE.test(path) || holdsOurs(path) || /^\.claude(?:\/|$)|\/\.git$/.test(path);
}

/** Each file, except that an installed package is one entry. */
async function ignoredFiles(root: string): Promise<string[]> {
  const found: string[] = [];
  const visit = (path: string): void => {
    if (isBesideThePoint(path)) return;
    if (!statOf(join(root, path))?.isDirectory() || found.length > MAX_FILES) {
      found.push(path);
      return;
    }
    const names = namesIn(join(root, path));
    if (isInstalled(path)) found.push(...names.filter((name) => name[0] !== ".").map((name) => join(path, name)));
    else if (!names.includes("CACHEDIR.TAG")) for (const name of names) visit(join(path, name));
  };
  for (const path of await ignoredPaths(root)) visit(path.replace(/\/$/, ""));
  return found;
}

interface IgnoredRecord {
  /** All that were there when the gates last ended. */
  seen: string[];
  /** Those that no gate or setup made, since `head` was committed. */
  byHand: string[];
  head: string;
}

function recordFile({ gitDir }: OpenPlan): string {
  return join(gitDir, "dev-loop-ignored.json");
}

/** Those that have appeared since the last commit, other than while a gate or the setup ran. */
export async function newIgnoredFiles(work: OpenPlan): Promise<string[]> {
  const last: IgnoredRecord | null = JSON.parse(readIfExists(recordFile(work)) ?? "null");
  const old = new Set(last?.seen);
  for (const path of last?.head === work.ledger.head ? last.byHand : []) old.delete(path);
  return (await ignoredFiles(work.root)).filter((path) => !old.has(path));
}

/** After gates have run. What they made is not new, and `byHand` stays so until the next commit. */
export async function acceptIgnoredFiles(work: OpenPlan, byHand: string[] = []): Promise<void> {
  const record: IgnoredRecord = { seen: await ignoredFiles(work.root), byHand, head: work.ledger.head };
  await writeAtomically(recordFile(work), JSON.stringify(record));
}

/** The ignored paths of `root` that `folder` lacks. A folder that is ignored as a whole ends in a slash. */
export async function ignoredPathsMissingIn(root: string, folder: string): Promise<string[]> {
  return (await ignoredPaths(root)).filter((path) => !isBesideThePoint(path) && !statOf(join(folder, path)));
}

/**
 * The files of `source` that `.worktreeinclude` lists, such as `.env`. The list of the main checkout counts too, since it
 * need not be committed. Only those that git ignores in `folder`, so that none can end up in a commit.
 */
export async function includedFiles(place: Checkout, source: string, folder: string): Promise<string[]> {
  const lists = [mainRoot(place) ?? place.root, place.root].map((root) => join(root, ".worktreeinclude"));
  const found = new Set<string>();
  for (const list of new Set(lists.filter(existsSync))) {
    for (const path of await gitList(source)`ls-files -z --others --ignored --exclude-from=${list}`) found.add(path);
  }
  const files = [...found].filter((path) => !path.endsWith("/") && !holdsOurs(path));
  return [...(await ignoredAmong(folder, files))].sort();
}
