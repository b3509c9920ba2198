// Finds the project that a plan is about, and looks up the paths that the plan names there.
// What it finds decides whether the reviewer checks the plan against the code.
import { type Dirent, existsSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, relative, resolve } from "node:path";
import type { Verification } from "../../../schema/plan_review.ts";
import { citedPaths } from "../plan/rules/step.ts";
import { realPath } from "../system/checkout.cjs";
import { CLAUDE_HOME } from "../system/environment.ts";
import { plural } from "../system/rules/text.ts";
import { PROJECT_MARKERS } from "../toolchains/ecosystems.ts";
import type { Version } from "./loop.ts";

const MARKERS = [".git", ".hg", ".jj", ...PROJECT_MARKERS];
const MAX_ENTRIES = 20_000;
const MAX_PATHS = 2000;

export interface ReviewedProject {
  root: string;
  /** The file that shows `root` to be a project. */
  marker?: string;
  found: string[];
  missing: string[];
  /** A path of three or more segments that exactly one file under `root` ends with. */
  deepMatch?: string;
}

export function findProject(plan: Version): ReviewedProject | undefined {
  const starts = [dirname(plan.path), process.cwd()].filter(mayBeProject);
  const marked = starts.map(markedAbove).find((roots) => roots.length > 0);
  const named = citedPaths(plan.text)
    .filter((path) => !path.includes("\0"))
    .slice(0, MAX_PATHS);
  const projects = (marked ?? starts).map((root) => lookUp(root, named, plan.path));
  // In a monorepo, a plan may name paths from its package or from the top. On a tie, the nearest wins.
  const weight = ({ found, deepMatch }: ReviewedProject): number => Math.max(found.length, deepMatch ? 1.5 : 0);
  return projects.sort((a, b) => weight(b) - weight(a))[0];
}

/** A home folder is no project, even one under git. Nor is anything above it, or Claude Code's own folder. */
function mayBeProject(folder: string): boolean {
  const isClaudes = [CLAUDE_HOME, join(CLAUDE_HOME, "plans")].map(realPath).includes(folder);
  return !isClaudes && !isWithin(realPath(homedir()), folder);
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
  const deep = all.filter((path) => path.split("/").length >= 3);
  const deepMatch = marker || found.length >= 2 ? undefined : uniqueMatch(root, deep);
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

/** Whether a word is so plainly a path that its absence is worth a mention. */
function isPlainlyPath(word: string): boolean {
  return word.includes("/") && !word.includes(" ") && /\.\p{L}\w{0,9}$/u.test(word);
}

export function verificationFor(project: ReviewedProject | undefined): Verification {
  if (!project) return { on: false, why: "neither the plan nor the working folder is in a project" };
  const { root, marker, found, deepMatch } = project;
  if (marker) return { on: true, why: `${root} is a project (it has ${marker})` };
  if (found.length >= 2) return { on: true, why: `${found.length} paths that the plan names exist in ${root}` };
  if (deepMatch) return { on: true, why: `${deepMatch} matches exactly one file in ${root}` };
  const paths = plural(found.length, "path");
  return { on: false, why: `${root} has no project marker, and holds ${paths} that the plan names` };
}
