// The working files as a git tree: the heart of the fingerprint. Our own files count as they are in HEAD.
import { existsSync, mkdtempSync, readlinkSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Objection } from "../../../schema/gates.ts";
import { isWaived } from "../ledger/rules/objections.ts";
import { isLocalState } from "../ledger/rules/own_files.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { statOf } from "../system/files.ts";
import { type CommandOptions, ADD, changedPaths, except, git, gitLine, gitList, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { MAX_FILE_BYTES, reasonToWithhold, reasonToWithholdLink } from "./rules/withheld_files.ts";
import { copyIndex } from "./staged_for_gates.ts";
import { statusEntries, type StatusEntry } from "./status_entries.ts";
import { unhashableState } from "./unhashable.ts";

interface StageOptions {
  /** Also take the files that are otherwise withheld, such as secrets: for keeping work, never for a step's commit. */
  includeWithheld?: boolean;
  /** Another index than the user's own. */
  indexFile?: string;
}

/** Hashes a copy of the index, so the user's staging is untouched. */
export async function workingTree(work: OpenPlan, { includeWithheld }: StageOptions = {}): Promise<WorkingTree> {
  const folder = mkdtempSync(join(tmpdir(), "dev-loop-"));
  const index = join(work.gitDir, "index");
  const copy = join(folder, "index");
  try {
    if (existsSync(index)) copyIndex(index, copy);
    return await stage(work, { includeWithheld, indexFile: copy });
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Stages the working files, also those that are marked assume-unchanged. */
export async function stage(work: OpenPlan, options: StageOptions = {}): Promise<WorkingTree> {
  const { root } = work;
  const index = indexOf(options);
  const isOnDisk = (path: string): boolean => existsSync(join(root, path));
  const [tagged, status] = await Promise.all([gitList(root, index)`ls-files -v -z`, statusEntries(work, index)]);
  const withTag = (tag: string): string[] => tagged.filter((line) => line[0] === tag).map((line) => line.slice(2));
  const assumedUnchanged = withTag("h");
  const skipWorktree = withTag("S").filter(isOnDisk);

  await updateIndex(root, index, "--no-assume-unchanged --stdin", assumedUnchanged);
  try {
    const entries = assumedUnchanged.length > 0 ? await statusEntries(work, index) : status;
    return { ...(await stageEntries(work, entries, options)), skipWorktree };
  } finally {
    const isUsersIndex = !options.indexFile;
    if (isUsersIndex) await updateIndex(root, index, "--assume-unchanged --stdin", assumedUnchanged.filter(isOnDisk));
  }
}

async function stageEntries(
  work: OpenPlan,
  entries: StatusEntry[],
  options: StageOptions,
): Promise<Omit<WorkingTree, "skipWorktree">> {
  const { root, ledger } = work;
  const index = indexOf(options);
  const isOwn = ({ path }: StatusEntry): boolean => path === ledger.planDoc || isLocalState(path);
  const theirs = entries.filter((entry) => !isOwn(entry));
  const head = headOf(work) || ledger.head; // A branch that has no commit yet has no HEAD.
  if (theirs.length === 0 && options.indexFile) {
    return { hash: await gitLine(root)`rev-parse ${head}^{tree}`, changed: [], withheld: [] };
  }

  const { withheld, leftOut } = await withheldEntries(work, options.includeWithheld ? [] : theirs);
  const unhashable = unhashableState(work, theirs);
  // Work that is being kept is hashed as well as it can be. Only a nested repository makes `git add` fail.
  const hasNestedRepository = theirs.some(({ path }) => path.endsWith("/"));
  if (unhashable && (!options.includeWithheld || hasNestedRepository)) {
    return { hash: "", changed: theirs.map(({ path }) => path), withheld, unhashable };
  }

  const neverAdded = leftOut.filter(({ kind }) => kind === "untracked").map(({ path }) => path);
  const asInHead = [...entries.filter(isOwn), ...leftOut].map((entry) => entry.asInHead);
  await git(root, index)`${ADD} -A ${except(neverAdded)}`;
  await updateIndex(root, index, "--index-info", asInHead);
  const hash = await gitLine(root, index)`write-tree`;
  return { hash, changed: await changedPaths(root, head, hash), withheld, unhashable };
}

/** Files that a person should see first. `leftOut` also has those that were staged and have been ignored since. */
async function withheldEntries(
  { root, ledger }: OpenPlan,
  entries: StatusEntry[],
): Promise<{ withheld: Objection[]; leftOut: StatusEntry[] }> {
  const withheld: Objection[] = [];
  const leftOut: StatusEntry[] = [];
  // What a merge has staged comes from the base.
  const candidates = ledger.merging ? entries.filter(({ kind }) => kind === "untracked") : entries;
  for (const entry of candidates) {
    const objection = await objectionTo(root, entry);
    if (!objection || isWaived(ledger, stepInTree(ledger), objection.key)) continue;
    leftOut.push(entry);
    const isStagedAndNew = entry.kind === "changed" && entry.isNew;
    const isIgnored = isStagedAndNew && (await tryGit(root)`check-ignore -q --no-index -- ${entry.path}`).ok;
    if (!isIgnored) withheld.push(objection);
  }
  return { withheld, leftOut };
}

async function objectionTo(root: string, { path, isNew }: StatusEntry): Promise<Objection | undefined> {
  const stat = statOf(join(root, path));
  if (stat?.isSymbolicLink()) return reasonToWithholdLink(path, readlinkSync(join(root, path)));
  if (!stat || !isNew) return undefined;
  const isPointer = stat.size > MAX_FILE_BYTES && (await isInLfs(root, path));
  return reasonToWithhold(path, isPointer ? 0 : stat.size);
}

/** A commit holds only a pointer to such a file. Where LFS is not installed it holds the file, and the check objects. */
async function isInLfs(root: string, path: string): Promise<boolean> {
  const [, , filter] = await gitList(root)`check-attr -z filter -- ${path}`;
  return filter === "lfs";
}

function indexOf({ indexFile }: StageOptions): CommandOptions {
  return { env: { GIT_INDEX_FILE: indexFile } };
}

async function updateIndex(root: string, index: CommandOptions, flags: string, lines: string[]): Promise<void> {
  if (lines.length === 0) return;
  await git(root, { ...index, input: `${lines.join("\0")}\0` })`update-index -z ${flags.split(" ")}`;
}
