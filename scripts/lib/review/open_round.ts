// Opens a review round, and shows its prompts or its verdict.
import { randomBytes } from "node:crypto";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { fingerprintOf } from "../ledger/rules/evidence.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { type done, say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { CliError, EXIT, type ExitCode } from "../system/rules/cli_error.ts";
import { diffOf } from "../worktree/diff.ts";
import { reviewerPrompt } from "./packet_files.ts";
import { ownChecklists, writePackets } from "./packets.ts";
import { rewrittenIn } from "./rounds.ts";
import { findingsWithFates } from "./rules/fates.ts";
import { findingsOf } from "./rules/findings.ts";
import { perspectivesForFix, pickPerspectives } from "./rules/perspectives.ts";
import { roundNumber, titleOf, verdictLines, waitingLines } from "./rules/render.ts";
import { type Judgement, judgeRound, reviewSettings, reviewSubjectOf } from "./rules/verdict.ts";

/** `stepId` is absent where `subject` is the whole plan. */
export interface Change {
  subject: Step;
  stepId?: number;
  base: string;
  tree: string;
}

export async function openRound(work: OpenPlan, step: Step, tree: string): Promise<Round> {
  const { root, ledger } = work;
  const round = await newRound(work, { subject: step, stepId: step.id, base: ledger.head, tree });
  const wasPicked = reviewSettings(ledger).perspectives.length === 0;
  if (wasPicked) round.perspectives = perspectivesForFix(ledger, step, round.perspectives);
  round.rewritten = await rewrittenIn(root, round, findingsWithFates(ledger, step));
  await writePackets(work, round);
  await update(work, () => evidenceOf(step).rounds.push(round));
  return round;
}

export async function newRound(work: OpenPlan, { subject, stepId, base, tree }: Change): Promise<Round> {
  const { paths, diff } = await diffOf(work, base, tree);
  if (paths.length === 0) {
    const name = stepId === undefined ? "the plan's commits" : `step ${stepId}`;
    throw new CliError(EXIT.refused, `Cannot review ${name}: the diff is empty`, "dev-loop status");
  }
  const given = reviewSettings(work.ledger).perspectives;
  const picked = given.length > 0 ? given : pickPerspectives(paths, diff, [...ownChecklists(work).keys()]);
  return {
    id: randomBytes(4).toString("hex"),
    stepId,
    fingerprint: fingerprintOf(work.ledger, tree, subject),
    base,
    tree,
    perspectives: [...new Set(picked)],
    reports: {},
    malformed: {},
    fruitlessCalls: 0,
  };
}

/** Returns how the verb ends. `again` shows the round once its reviewers have reported, and `next` follows its verdict. */
export function showRound(
  work: OpenPlan,
  round: Round,
  commands: { again: string; next: string | null },
): Parameters<typeof done> {
  const step = reviewSubjectOf(work.ledger, round);
  const judgement = judgeRound(work.ledger, step, round);
  const { state, missing, tasks } = judgement;
  const counts = step.evidence?.rounds.some(({ id }) => id === round.id) ?? false;
  const view = { ledger: work.ledger, step, round, judgement, counts };
  const fields = { step: round.stepId ?? null, round: roundNumber(view), state, findings: findingsOf(round), tasks };

  if (state === "waiting") {
    const reviewers = missing.map((perspective) => ({ perspective, prompt: reviewerPrompt(work, round, perspective) }));
    const prompts = reviewers.map(({ prompt }) => prompt);
    const model = work.ledger.review?.model;
    say(...waitingLines(titleOf(view), prompts, { inClaudeCode: thisSession() !== undefined, model }));
    return [commands.again, { ...fields, verdict: null, reviewers }];
  }
  say(...verdictLines(view));
  const verdict = state === "fix" ? null : state;
  return [commands.next, { ...fields, verdict, reviewers: [] }, exitCodeOf(judgement, { counts })];
}

function exitCodeOf({ state, missing, blocking }: Judgement, { counts }: { counts: boolean }): ExitCode {
  if (missing.length > 0 || (counts && state === "blocked")) return EXIT.person;
  return blocking.length > 0 ? EXIT.failed : EXIT.ok;
}
