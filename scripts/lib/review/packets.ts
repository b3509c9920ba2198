// Gathers what a round's reviewers need to know, and writes each one's packet.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { tryGit } from "../system/git.ts";
import { diffOf } from "../worktree/diff.ts";
import { mendedMergesText } from "./branch.ts";
import { checklistText } from "./checklists.ts";
import { packetFiles, packetPath } from "./packet_files.ts";
import { type Material, packetText } from "./rules/packet.ts";
import { partsOf } from "./rules/packet_parts.ts";
import { checklistsFor } from "./rules/perspectives.ts";
import { allRounds, isComplete, missingFrom } from "./rules/verdict.ts";
import { reviewSubjectOf } from "./rules/whole_plan.ts";

/** Writes the packets that are needed and not there, so a round survives `git clean`. */
export async function writePackets(work: OpenPlan, round: Round): Promise<void> {
  const due = missingFrom(round).filter((perspective) => packetFiles(work, round, perspective).length === 0);
  if (due.length === 0) return;
  const material = await materialFor(work, round);
  for (const perspective of due) {
    const checklists = checklistsFor(perspective, round.perspectives).map((name) => checklistText(work, name));
    const pathOf = (part: number): string => packetPath(work, round, perspective, part);
    const parts = partsOf(packetText(perspective, checklists.join("\n"), material), pathOf);
    mkdirSync(dirname(pathOf(0)), { recursive: true });
    // The first part goes last, so that a packet is never found without its end.
    for (const [index, part] of [...parts.entries()].reverse()) writeFileSync(pathOf(index), part);
  }
}

async function materialFor(work: OpenPlan, round: Round): Promise<Material> {
  const { root, ledger } = work;
  const step = reviewSubjectOf(ledger, round);
  return {
    root,
    ledger,
    step,
    round,
    background: (await acceptedPlan(work)).background,
    ...(await diffOf(work, round.base, round.tree)),
    since: await changeSinceLastRound(work, step, round),
    earlierCommits: await earlierCommitsText(work, step),
    mendedMerges: round.stepId === undefined ? await mendedMergesText(work) : "",
  };
}

async function changeSinceLastRound(work: OpenPlan, step: Step, round: Round): Promise<string> {
  const last = allRounds(step).findLast((other) => other.id !== round.id && isComplete(other));
  // On another base, the difference would be other steps' work. Git may also have collected that tree since.
  if (last?.base !== round.base || !(await tryGit(work.root)`cat-file -e ${last.tree}`).ok) return "";
  return (await diffOf(work, last.tree, round.tree)).diff;
}

async function earlierCommitsText({ root }: OpenPlan, { earlierCommits = [] }: Step): Promise<string> {
  const texts: string[] = [];
  for (const commit of earlierCommits) {
    const { ok, stdout } = await tryGit(root)`diff-tree -r --abbrev --stat=120,80,40 --format='%h %s' ${commit}`;
    texts.push(ok ? stdout.trimEnd() : commit);
  }
  return texts.join("\n\n");
}
