// The repository's record of its plans, under the git common directory, and their exclusion from git.
import { appendFileSync, existsSync, mkdirSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../system/checkout.cjs";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { backupOf, homeFolder, type PlanLocation, slugFile } from "./paths.ts";
import { LEDGER, SCRATCH } from "./rules/own_files.ts";
import { type OpenPlan, writeLedger } from "./store.ts";

/** Makes the checkout the plan's own, and writes its ledger there. */
export async function register(work: OpenPlan): Promise<void> {
  await exclude(work, [`${LEDGER}*`, `${SCRATCH}/`]);
  await writeLedger(work, work.ledger);
  await writeAtomically(slugFile(work), `${work.slug}\n`);
}

export function excludeFile({ commonDir }: Checkout): string {
  return join(commonDir, "info", "exclude");
}

export function excludePattern(path: string): string {
  return `/${path.replace(/[\\[?]/g, "\\$&")}`;
}

/** Adds each path to `info/exclude`, unless a rule ignores it already. Returns those that are still not ignored. */
export async function exclude(checkout: Checkout, paths: string[]): Promise<string[]> {
  const isIgnored = async (path: string): Promise<boolean> => {
    // Git needs a file's name: `folder/x` stands for a folder, and `namex` for `name*`.
    const example = path.replace(/\*$|(?<=\/)$/, "x");
    return (await tryGit(checkout.root)`check-ignore -q --no-index -- ${example}`).ok;
  };
  const file = excludeFile(checkout);
  const left: string[] = [];
  for (const path of paths) {
    if (await isIgnored(path)) continue;
    const text = readIfExists(file) ?? "";
    mkdirSync(dirname(file), { recursive: true });
    if (!text.split("\n").includes(excludePattern(path))) {
      const missingNewline = text === "" || text.endsWith("\n") ? "" : "\n";
      appendFileSync(file, `${missingNewline}${excludePattern(path)}\n`);
    }
    if (!(await isIgnored(path))) left.push(path);
  }
  return left;
}

/** A fresh folder's path for what a plan leaves behind. */
export function archiveFolder(checkout: Checkout, slug: string): string {
  const folder = join(homeFolder(checkout), "archive", `${slug}-${new Date().toISOString().replace(/\D/g, "")}`);
  mkdirSync(dirname(folder), { recursive: true });
  return folder;
}

/** Takes the plan out of its checkout and off the list. Its last ledger and plan stay in `folder`. */
export function archive(place: PlanLocation, folder = archiveFolder(place, place.slug)): string {
  if (existsSync(backupOf(place).folder)) renameSync(backupOf(place).folder, folder);
  rmSync(slugFile(place), { force: true });
  rmSync(join(place.root, LEDGER), { force: true });
  return folder;
}

/** `name`, or the first of `name-2`, `name-3`… that is not taken. */
export function freeName(name: string, isTaken: (candidate: string) => boolean): string {
  for (let count = 1; ; count++) {
    const candidate = count === 1 ? name : `${name}-${count}`;
    if (!isTaken(candidate)) return candidate;
  }
}
