// What changes in the worktree while gates run, and how it is put back, also after a killed run.
//
// Our own files are set aside, in the git directory, for a tool that objects to them.
// `prettier --check .` and its like do not read `info/exclude`, and would judge the plan and the ledger.
import { copyFileSync, cpSync, existsSync, renameSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { asideFolder, type PlanLocation } from "../ledger/paths.ts";
import { ownPaths } from "../ledger/rules/own_files.ts";
import { type OpenPlan, withLedgerLock } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { movePath, readIfExists } from "../system/files.ts";
import { git, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";

const HIDDEN = ownPaths("evidence", "scratch", "plan");

/** With `keepStaged`, the plan stays in the index, for a commit. Otherwise tools that ask git for files miss it too. */
export async function withOwnFilesAside<T>(
  work: OpenPlan,
  body: () => Promise<T>,
  { keepStaged = false } = {},
): Promise<T> {
  try {
    await withLedgerLock(work, () => {
      for (const file of HIDDEN.filter((name) => existsSync(join(work.root, name)))) {
        movePath(join(work.root, file), join(asideFolder(work), file));
      }
    });
    if (!keepStaged) await git(work.root)`rm -rqf --cached --ignore-unmatch -- ${ownPaths("plan")}`;
    return await body();
  } finally {
    await returnOwnFiles(work);
  }
}

/** Puts right what a killed run left: our files set aside, and its tree staged. */
export async function putBack(place: PlanLocation): Promise<void> {
  await returnOwnFiles(place);
  await restoreStaging(place);
}

async function returnOwnFiles(place: PlanLocation): Promise<void> {
  const folder = asideFolder(place);
  if (!existsSync(folder)) return;
  await tryGit(place.root)`reset -q HEAD -- ${ownPaths("plan")}`;
  await withLedgerLock(place, () => {
    for (const file of HIDDEN.filter((name) => existsSync(join(folder, name)))) {
      const from = join(folder, file);
      const to = join(place.root, file);
      if (existsSync(to)) cpSync(from, to, { recursive: true });
      else movePath(from, to);
    }
    rmSync(folder, { recursive: true });
  });
}

// Below: the tree is staged in the user's own index, so that `git ls-files` and `git grep` see a step's new files.
// GIT_INDEX_FILE would spare us that, but it would also reach the tests that make repositories of their own.

/** A path that differs between a tree and the index, with each side as a line for `update-index --index-info`. */
interface Difference {
  inTree: string;
  inIndex: string;
}

function filesOf({ gitDir }: Checkout): { index: string; saved: string; note: string } {
  return {
    index: join(gitDir, "index"),
    saved: join(gitDir, "dev-loop-saved-index"),
    note: join(gitDir, "dev-loop-staged"),
  };
}

/** A hook that reformats stages its result. With `isHook`, that does not pass for something the user has staged. */
export async function withTreeStaged<T>(
  checkout: Checkout,
  tree: string,
  body: () => Promise<T>,
  { isHook = false } = {},
): Promise<T> {
  const { index, saved, note } = filesOf(checkout);
  const differences = existsSync(index) ? await differencesFrom(checkout, tree) : [];
  if (differences.length === 0) return body();

  copyIndex(index, saved);
  const staged = differences.map(({ inTree }) => inTree);
  await setEntries(checkout, staged);
  writeFileSync(note, `${headOf(checkout)} ${tree}`);
  try {
    return await body();
  } finally {
    const restaged = isHook ? (await differencesFrom(checkout, tree)).map(({ inTree }) => inTree) : [];
    await setEntries(
      checkout,
      restaged.filter((line) => !line.startsWith("000000 ")),
    );
    await restoreStaging(checkout);
  }
}

/** Gives the user their staging back, with whatever they have staged meanwhile. It also mends what a killed run left. */
async function restoreStaging(checkout: Checkout): Promise<void> {
  const { index, saved, note } = filesOf(checkout);
  const [head, tree] = readIfExists(note)?.split(" ") ?? [];
  if (!tree) return;
  // After a commit, the saved index would stage that commit's undoing.
  if (head === headOf(checkout) && existsSync(saved)) {
    const stagedMeanwhile = (await differencesFrom(checkout, tree)).map(({ inIndex }) => inIndex);
    renameSync(saved, index);
    await setEntries(checkout, stagedMeanwhile);
  }
  for (const file of [note, saved]) rmSync(file, { force: true });
}

/** Git reads again the files that are no older than the index, so a younger copy would miss an edit in the same second. */
export function copyIndex(index: string, copy: string): void {
  const seconds = Math.floor(statSync(index).mtimeMs / 1000);
  copyFileSync(index, copy);
  utimesSync(copy, seconds, seconds);
}

async function differencesFrom({ root }: Checkout, tree: string): Promise<Difference[]> {
  const { stdout } = await tryGit(root)`diff-index --cached --raw -z --no-renames --ignore-submodules=none ${tree}`;
  const entries = stdout.matchAll(/:(\d+) (\d+) (\w+) (\w+) \w+\0([^\0]+)\0/g);
  return [...entries].map(([, treeMode, indexMode, treeId, indexId, path]) => ({
    inTree: `${treeMode} ${treeId}\t${path}`,
    inIndex: `${indexMode} ${indexId}\t${path}`,
  }));
}

async function setEntries({ root }: Checkout, lines: string[]): Promise<void> {
  if (lines.length === 0) return;
  await git(root, { input: `${lines.join("\0")}\0` })`update-index -z --index-info`;
  await tryGit(root)`update-index -q --refresh`;
}
