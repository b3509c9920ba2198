// The working files as a git tree: the heart of the fingerprint. Our own files count as they are in HEAD.
import { existsSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import type { Objection } from "../../../schema/gates.ts";
import { isWaived } from "../ledger/rules/objections.ts";
import { isLocalState } from "../ledger/rules/own_files.ts";
import type { Remedy, WorkingTree } from "../ledger/rules/snapshot.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import { excludeFile, excludePattern, type OpenPlan } from "../ledger/store.ts";
import { readIfExists, statOf, withTemporaryFolder } from "../system/files.ts";
import { ADD, changedPaths, type CommandOptions, except, git, gitLine, gitList, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { command, listed, quote } from "../system/rules/text.ts";
import { copyIndex } from "./during_gates.ts";
import { MAX_FILE_BYTES, reasonToWithhold, reasonToWithholdLink } from "./rules/withheld_files.ts";

interface StageOptions {
  /** Also take the files that are otherwise withheld, such as secrets: for keeping work, never for a step's commit. */
  includeWithheld?: boolean;
  /** Another index than the user's own. */
  indexFile?: string;
}

/** Hashes a copy of the index, so the user's staging is untouched. */
export async function workingTree(work: OpenPlan, { includeWithheld }: StageOptions = {}): Promise<WorkingTree> {
  return withTemporaryFolder(async (folder) => {
    const index = join(work.gitDir, "index");
    const copy = join(folder, "index");
    if (existsSync(index)) copyIndex(index, copy);
    return stage(work, { includeWithheld, indexFile: copy });
  });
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

// Below: the paths that differ from HEAD, as `git status --porcelain=v2` lists them.

interface StatusEntry {
  kind: "changed" | "unmerged" | "untracked";
  /** It ends in a slash for a repository inside this one. */
  path: string;
  isNew: boolean;
  /** `S.M.` and the like for a submodule. */
  submodule: string;
  /** The `update-index --index-info` line that puts it back as in HEAD. */
  asInHead: string;
}

async function statusEntries({ root, ledger }: OpenPlan, index: CommandOptions): Promise<StatusEntry[]> {
  const lines = await gitList(root, index)`
    status --porcelain=v2 -z --no-renames --untracked-files=all --ignore-submodules=none`;
  const noObject = "0".repeat(ledger.head.length);
  const entries = new Map<string, StatusEntry>();
  for (const line of lines.filter((text) => !text.startsWith("#"))) {
    const entry = readEntry(line, noObject);
    // A file that is in HEAD but not in the index is listed twice, and the first listing knows more.
    if (!entries.has(entry.path)) entries.set(entry.path, entry);
  }
  return [...entries.values()];
}

function readEntry(line: string, noObject: string): StatusEntry {
  const words = line.split(" ");
  const entry = (kind: StatusEntry["kind"], pathAt: number, mode = "0", object = noObject): StatusEntry => {
    const path = words.slice(pathAt).join(" ");
    const submodule = kind === "untracked" ? "" : (words[2] ?? "");
    return { kind, path, submodule, isNew: Number(mode) === 0, asInHead: `${mode} ${object}\t${path}` };
  };
  // ? <path>
  if (words[0] === "?") return entry("untracked", 1);
  // u <XY> <submodule> <mode of base, ours, theirs, file> <object of base, ours, theirs> <path>
  if (words[0] === "u") return entry("unmerged", 10, words[4], words[8]);
  // 1 <XY> <submodule> <mode in HEAD, index, file> <object in HEAD, index> <path>
  return entry("changed", 8, words[3], words[6]);
}

// Below: states that `git add` would hash without complaint, although the hash would not stand for the files.

function unhashableState(work: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  return unresolvedConflicts(work, entries) ?? nestedRepository(work, entries) ?? dirtySubmodule(entries);
}

export function withConflictMarkers(root: string, paths: string[]): string[] {
  return paths.filter((path) => /^(?:<{7}|>{7}) /m.test(readIfExists(join(root, path)) ?? ""));
}

function unresolvedConflicts({ root }: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  const unmerged = entries.filter(({ kind }) => kind === "unmerged").map(({ path }) => path);
  const conflicts = withConflictMarkers(root, unmerged);
  if (conflicts.length === 0) return undefined;
  const why = `conflicts are unresolved in ${listed(conflicts)}; edit those files`;
  return { why, command: "dev-loop gate", conflicts };
}

function nestedRepository(work: OpenPlan, entries: StatusEntry[]): Remedy | undefined {
  const modules = readIfExists(join(work.root, ".gitmodules")) ?? "";
  // A gitlink that a merge brings is someone else's commit already.
  const isStagedByHand = ({ path, isNew, submodule }: StatusEntry): boolean =>
    isNew && submodule.startsWith("S") && !modules.includes(path) && !work.ledger.merging;
  const path = entries.find((entry) => entry.path.endsWith("/") || isStagedByHand(entry))?.path;
  if (!path) return undefined;
  const unstage = command("git", "-C", work.root, "rm", "-qf", "--cached", "--ignore-unmatch", "--", path);
  const ignore = `${command("printf", "\\n%s\\n", excludePattern(path))} >> ${quote(excludeFile(work))}`;
  return {
    why: `${path} is a git repository of its own, whose files cannot be committed here; move it, or ignore it`,
    command: `${unstage} && ${ignore}`,
  };
}

function dirtySubmodule(entries: StatusEntry[]): Remedy | undefined {
  // `M` stands for changed files in it, and `U` for untracked ones.
  const path = entries.find(({ submodule }) => /^S.(?:M|.U)/.test(submodule))?.path;
  if (!path) return undefined;
  return {
    why: `submodule ${path} has uncommitted changes, which no commit here can hold; commit or undo them there`,
    command: "dev-loop gate",
  };
}
