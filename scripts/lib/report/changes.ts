// Each step's change, from git: its commit, its parked edits, or its edits in the tree.
import type { Ledger } from "../../../schema/ledger.ts";
import { ownCommitOf, stepInTree } from "../ledger/rules/steps.ts";
import { git, scratchCommit, tryGit } from "../system/git.ts";
import { isLockfile } from "../toolchains/ecosystems.ts";
import { reasonToWithhold } from "../worktree/rules/withheld_files.ts";
import type { ChangeSize } from "./rules/report.ts";
import { sum } from "./rules/spending.ts";

export interface Change {
  /** A commit, or the ref of parked edits. */
  revision: string;
  files: FileDiff[];
}

/** By step id. */
export type Changes = Map<number, Change>;

export interface FileDiff {
  path: string;
  /** Its name before, if it was renamed. */
  from?: string;
  added: number;
  removed: number;
  /** Its hunks, for the page. */
  lines?: DiffLine[];
  /** Why the page does not show them. */
  hidden?: string;
}

export interface DiffLine {
  kind: "hunk" | "added" | "removed" | "same";
  /** In the new file; in the old one for a removed line. */
  number: number;
  text: string;
}

/** Lines of diff on the whole page, and for one step. A browser takes in this many without a wait. */
const MAX_PAGE_LINES = 60_000;
const MAX_STEP_LINES = 3000;
const MAX_CHARACTERS_A_LINE = 200;
/** Beyond this, a step's patch is not even read. */
const MAX_LINES_READ = 200_000;

function diffTree({ planDoc }: Ledger, revision: string, ...options: string[]): string[] {
  const selection = ["--end-of-options", revision, "--", `:(top,literal,exclude)${planDoc}`];
  return ["diff-tree", "-r", "-M", "--root", "--no-commit-id", ...options, ...selection];
}

/** `workingTree` is the hash of the files in the plan's worktree. A commit that git no longer has is left out. */
export async function changesOf(root: string, ledger: Ledger, workingTree?: string): Promise<Changes> {
  const inTree = stepInTree(ledger);
  // An unreferenced commit lets the edits in the tree be read like every other change.
  const edits = inTree && workingTree ? await scratchCommit(root, workingTree, ["HEAD"]) : undefined;
  const changes: Changes = new Map();
  for (const step of ledger.steps) {
    const revision = ownCommitOf(ledger, step) ?? step.parked ?? (step === inTree ? edits : undefined);
    if (!revision) continue;
    const files = filesIn((await tryGit(root)`${diffTree(ledger, revision, "-z", "--numstat")}`).stdout);
    if (files.length > 0) changes.set(step.id, { revision, files });
  }
  return changes;
}

/** Gives each file its lines, or the reason why the page goes without them. */
export async function readDiffs(root: string, ledger: Ledger, changes: Changes): Promise<void> {
  for (const change of changes.values()) {
    const patches = await patchesOf(root, ledger, change);
    let room = Math.min(MAX_STEP_LINES, MAX_PAGE_LINES / changes.size);
    for (const [index, file] of change.files.entries()) {
      const patch = patches[index];
      const lines = linesIn(patch ?? "");
      const cost = Math.max(lines.length, (patch?.length ?? Infinity) / MAX_CHARACTERS_A_LINE);
      file.hidden = reasonToHide(file, patch) ?? (cost > room ? "too long to show" : undefined);
      if (file.hidden) continue;
      file.lines = lines;
      room -= cost;
    }
  }
}

async function patchesOf(root: string, ledger: Ledger, { revision, files }: Change): Promise<string[]> {
  const { added, removed } = changeSizeOf(files);
  if (added + removed > MAX_LINES_READ) return [];
  // Git takes a larger file for binary, which keeps one huge line out of memory.
  return patchesIn(await git(root)`-c core.bigFileThreshold=1m ${diffTree(ledger, revision, "-p")}`);
}

/** Parked edits keep files such as `.env` too, and a page gets passed around. */
function reasonToHide({ path }: FileDiff, patch = ""): string | undefined {
  if (reasonToWithhold(path, 0)) return "looks like a secret";
  if (isLockfile(path)) return "lockfile";
  return /^Binary files /m.test(patch) ? "binary or very large" : undefined;
}

/** From `-z --numstat`, where a rename's two names follow its counts, and a binary file has no counts. */
export function filesIn(output: string): FileDiff[] {
  const entries = output.matchAll(/(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g);
  return [...entries].map(([, added, removed, from, path = ""]) => ({
    path,
    from,
    added: Number(added) || 0,
    removed: Number(removed) || 0,
  }));
}

export function changeSizeOf(files: FileDiff[]): ChangeSize {
  return {
    files: files.length,
    added: sum(files.map(({ added }) => added)),
    removed: sum(files.map(({ removed }) => removed)),
  };
}

/** One patch for each file, in git's order. A file that became a link has two under one header, which stay together. */
export function patchesIn(output: string): string[] {
  const byHeader = new Map<string, string>();
  for (const patch of output.split(/(?<=^|\n)(?=diff --git )/).filter(Boolean)) {
    const header = patch.slice(0, patch.indexOf("\n"));
    byHeader.set(header, (byHeader.get(header) ?? "") + patch);
  }
  return [...byHeader.values()];
}

export function linesIn(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let inHunk = false;
  let oldNumber = 0;
  let newNumber = 0;
  for (const line of patch.split("\n")) {
    const hunk = /^@@ -(\d+)\S* \+(\d+)\S* @@ ?(.*)/.exec(line);
    const text = line.slice(1);
    if (hunk) {
      inHunk = true;
      oldNumber = Number(hunk[1]);
      newNumber = Number(hunk[2]);
      lines.push({ kind: "hunk", number: newNumber, text: hunk[3] ?? "" });
    } else if (!inHunk || line.startsWith("diff --git ")) inHunk = false;
    else if (line.startsWith("+")) lines.push({ kind: "added", number: newNumber++, text });
    else if (line.startsWith("-")) lines.push({ kind: "removed", number: oldNumber++, text });
    else if (line.startsWith(" ")) {
      lines.push({ kind: "same", number: newNumber++, text });
      oldNumber++;
    }
  }
  return lines;
}
