// Where a round's packets lie: inside the worktree, where a subagent reads without a permission prompt.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Round } from "../../../schema/review.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { partName } from "./rules/packet_parts.ts";

export function packetPath({ root }: OpenPlan, round: Round, perspective: string, part = 0): string {
  return join(root, SCRATCH, "review", round.id, partName(perspective, part));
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
