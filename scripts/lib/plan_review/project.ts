// Finds the project that a plan is about, and looks up the paths that the plan names there.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import { PROJECT_MARKERS } from "../toolchains/ecosystems.ts";
import { CLAUDE_HOME, realPathOf } from "./find.ts";
import { isDeep, isPlainlyPath, pathsNamedIn, type ReviewedProject } from "./rules/preflight.ts";
import type { Version } from "./rules/render.ts";

const MARKERS = [".git", ".hg", ".jj", ...PROJECT_MARKERS];
const MAX_ENTRIES = 20_000;

export function findProject(plan: Version): ReviewedProject | undefined {
  const starts = [dirname(plan.path), process.cwd()].filter(mayBeProject);
  const marked = starts.map(markedAbove).find((roots) => roots.length > 0);
  const named = pathsNamedIn(plan.text);
  const projects = (marked ?? starts).map((root) => lookUp(root, named, plan.path));
  // In a monorepo, a plan may name paths from its package or from the top. On a tie, the nearest wins.
  const weight = ({ found, deepMatch }: ReviewedProject): number => Math.max(found.length, deepMatch ? 1.5 : 0);
  return projects.sort((a, b) => weight(b) - weight(a))[0];
}

/** A home folder is no project, even one under git. Nor is anything above it, or Claude Code's own folder. */
function mayBeProject(folder: string): boolean {
  const isClaudes = [CLAUDE_HOME, join(CLAUDE_HOME, "plans")].map(realPathOf).includes(folder);
  return !isClaudes && !isWithin(realPathOf(homedir()), folder);
}

/** The folders with a marker, from `folder` up to the top of its repository. */
function markedAbove(folder: string): string[] {
  if (!mayBeProject(folder)) return [];
  const marker = markerIn(folder);
  return [...(marker ? [folder] : []), ...(marker === ".git" ? [] : markedAbove(dirname(folder)))];
}

function markerIn(folder: string): string | undefined {
  return MARKERS.find((name) => existsSync(join(folder, name)));
}

function lookUp(root: string, named: string[], plan: string): ReviewedProject {
  const absolute = new Set(named.map((path) => resolve(root, path)));
  const paths = [...absolute].filter((path) => path !== plan && path !== root && isWithin(path, root));
  const found = paths.filter(existsSync).map((path) => relative(root, path));
  const all = paths.map((path) => relative(root, path));
  const missing = all.filter((path) => isPlainlyPath(path) && !found.includes(path));
  const marker = markerIn(root);
  const deepMatch = marker || found.length >= 2 ? undefined : uniqueMatch(root, all.filter(isDeep));
  return { root, marker, found, missing, deepMatch };
}

/** The first of `paths` that exactly one file under `root` ends with. In a huge folder, none is known to be unique. */
function uniqueMatch(root: string, paths: string[]): string | undefined {
  if (paths.length === 0) return undefined;
  const files: string[] = [];
  const folders = [root];
  for (const folder of folders) {
    for (const entry of entriesOf(folder).filter(({ name }) => name !== ".git" && name !== "node_modules")) {
      (entry.isDirectory() ? folders : files).push(join(folder, entry.name));
    }
    if (files.length + folders.length > MAX_ENTRIES) return undefined;
  }
  return paths.slice(0, 100).find((path) => files.filter((file) => file.endsWith(`/${path}`)).length === 1);
}

function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return []; // The reviewer could not read it either.
  }
}

function isWithin(path: string, folder: string): boolean {
  return relative(folder, path).split("/")[0] !== "..";
}
