// A packet's files. They lie inside the worktree, where a subagent reads without a permission prompt, in parts that
// Claude Code's Read takes in one call each.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Round } from "../../../schema/review.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";

/** Read returns 25,000 tokens a call. Code takes about three bytes a token, so this leaves room for denser text. */
const MAX_PART_BYTES = 48_000;
/** Older versions of Read stop at 2,000 lines, and cut a line at 2,000 characters. */
const MAX_PART_LINES = 1500;
const LONGEST_LINE = /[^]{1,1900}/gu;

/** `part` is counted from 0. */
export function packetPath({ root }: OpenPlan, round: Round, perspective: string, part = 0): string {
  const name = part === 0 ? `${perspective}.txt` : `${perspective}.${part + 1}.txt`;
  return join(root, SCRATCH, "review", round.id, name);
}

/** The files of a packet, in their order. None, if it has not been written or has been removed. */
export function packetFiles(work: OpenPlan, round: Round, perspective: string): string[] {
  const files: string[] = [];
  const next = (): string => packetPath(work, round, perspective, files.length);
  while (existsSync(next())) files.push(next());
  return files;
}

export function reviewerPrompt(work: OpenPlan, round: Round, perspective: string): string {
  const parts = packetFiles(work, round, perspective).length;
  const how = parts > 1 ? `the first of ${parts} parts; read each to its end` : "read it to its end";
  return `Your ${perspective} review packet is the file ${packetPath(work, round, perspective)} (${how}).`;
}

/** The round and the perspective that such a prompt names. */
export function assignmentIn(prompt: string): { id: string; perspective: string } | undefined {
  const [, id, perspective] = /\.dev-loop\/review\/(\w+)\/([\w-]+)\.txt/.exec(prompt) ?? [];
  return id && perspective ? { id, perspective } : undefined;
}

/** Each part but the last ends by naming the next. `pathOf` gives a part's path. */
export function partsOf(packet: string, pathOf: (index: number) => string): string[] {
  const parts: string[][] = [];
  let bytes = 0;
  for (const line of packet.trimEnd().split("\n").flatMap(wrapped)) {
    const size = Buffer.byteLength(line) + 1;
    const current = parts.at(-1);
    if (current && current.length < MAX_PART_LINES && bytes + size <= MAX_PART_BYTES) {
      current.push(line);
      bytes += size;
    } else {
      parts.push([line]);
      bytes = size;
    }
  }
  return parts.map((lines, index) => {
    const goesOn = `[End of part ${index + 1} of ${parts.length}. The packet goes on in ${pathOf(index + 1)}]\n`;
    return `${lines.join("\n")}\n${index + 1 < parts.length ? goesOn : ""}`;
  });
}

/** A very long line goes on in the next, after the mark ↩. */
function wrapped(line: string): string[] {
  const pieces = line.match(LONGEST_LINE) ?? [""];
  return pieces.map((piece, index) => (index + 1 < pieces.length ? `${piece}↩` : piece));
}
