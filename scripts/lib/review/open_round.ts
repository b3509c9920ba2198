// Opens a review round, and shows its prompts or its verdict.
import { randomBytes } from "node:crypto";
import type { Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { fingerprintOf } from "../ledger/rules/evidence.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { CliError, EXIT, type ExitCode } from "../system/rules/cli_error.ts";
import { diffOf } from "../worktree/diff.ts";
import { reviewerPrompt } from "./packet_files.ts";
import { ownChecklists, writePackets } from "./packets.ts";
import { changeRound, rewrittenIn } from "./rounds.ts";
import { TESTER } from "./rules/criteria.ts";
import { findingsWithFates } from "./rules/fates.ts";
import { findingsOf } from "./rules/findings.ts";
import { perspectivesForFix, pickPerspectives } from "./rules/perspectives.ts";
import { roundNumber, titleOf, verdictLines, waitingLines } from "./rules/render.ts";
import { isComplete, type Judgement, judgeRound, reviewSettings, reviewSubjectOf } from "./rules/verdict.ts";

const MAX_WAIT_MINUTES = 45;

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
  const last = step.evidence?.rounds.at(-1);
  if (last && !isComplete(last)) round.followsUnanswered = true;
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
  // Each step has had its specialists, so the whole plan needs only someone to see how they fit.
  const usual = stepId === undefined ? ["correctness"] : pickPerspectives(paths, diff, [...ownChecklists(work).keys()]);
  const picked = given.length > 0 ? given : usual;
  return {
    id: randomBytes(4).toString("hex"),
    stepId,
    fingerprint: fingerprintOf(work.ledger, tree, subject),
    base,
    tree,
    perspectives: [...new Set(picked)],
    reports: {},
    malformed: {},
    askedAbout: stepId === undefined ? subject.findings?.map(({ key }) => key) : undefined,
  };
}

/** Someone has asked for the verdict. A round in which no report comes in for a long time is a person's to look into. */
export function awaitReports(work: OpenPlan, round: Round): Promise<Round> {
  return changeRound(work, round, (now) => {
    if (isComplete(now)) return;
    now.followsUnanswered = undefined;
    now.waitingSince ??= new Date().toISOString();
    const minutes = (Date.now() - Date.parse(now.waitingSince)) / 60_000;
    if (minutes > MAX_WAIT_MINUTES) now.unavailable ??= `no reviewer has reported for ${MAX_WAIT_MINUTES} minutes`;
  });
}

/** Returns how the verb ends. `again` shows the round once its reviewers have reported, and `next` follows its verdict. */
export function showRound(
  work: OpenPlan,
  round: Round,
  commands: { again: string; next: string | null },
): [next: string | null, fields: { reviewers: object[] }, exit?: ExitCode] {
  const step = reviewSubjectOf(work.ledger, round);
  const judgement = judgeRound(work.ledger, step, round);
  const { state, missing, tasks } = judgement;
  const counts = step.evidence?.rounds.some(({ id }) => id === round.id) ?? false;
  const view = { ledger: work.ledger, step, round, judgement, counts };
  const fields = { step: round.stepId ?? null, round: roundNumber(view), state, findings: findingsOf(round), tasks };

  if (state === "waiting") {
    const reviewers = missing.map((perspective) => ({
      perspective,
      agent: perspective === TESTER ? "dev-loop:dev-tester" : "dev-loop:dev-reviewer",
      prompt: reviewerPrompt(work, round, perspective),
    }));
    const model = work.ledger.review?.model;
    say(...waitingLines(titleOf(view), reviewers, { inClaudeCode: thisSession() !== undefined, model }));
    const waiting = { ...fields, verdict: null, reviewers };
    return [commands.again, waiting];
  }
  say(...verdictLines(view));
  const ended = { ...fields, verdict: state === "fix" ? null : state, reviewers: [] };
  return [commands.next, ended, exitCodeOf(judgement, { counts })];
}

function exitCodeOf({ state, missing, blocking }: Judgement, { counts }: { counts: boolean }): ExitCode {
  if (missing.length > 0 || (counts && state === "blocked")) return EXIT.person;
  return blocking.length > 0 ? EXIT.failed : EXIT.ok;
}
