// Reads git's account of a change: the counts for each file, and the lines of its patch.
import type { ChangeSize } from "./report.ts";
import { sum } from "./spending.ts";

export interface Change {
  commit: string;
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

/** `git diff-tree --stdin -z --numstat` prints each commit's id, then its files. A rename's two names follow its counts. */
export function filesByCommit(output: string): Map<string, FileDiff[]> {
  const commits = new Map<string, FileDiff[]>();
  let files: FileDiff[] = [];
  const entries = /([0-9a-f]{40,64})\0|(\d+|-)\t(\d+|-)\t(?:\0([^\0]+)\0)?([^\0]+)\0/g;
  for (const [, commit, added, removed, from, path = ""] of output.matchAll(entries)) {
    if (commit) {
      files = [];
      commits.set(commit, files);
    } else files.push({ path, from, added: Number(added) || 0, removed: Number(removed) || 0 });
  }
  return commits;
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
