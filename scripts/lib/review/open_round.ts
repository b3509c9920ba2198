// Opens a review round, and shows its prompts or its verdict.
import { randomBytes } from "node:crypto";
import type { Ledger, Step } from "../../../schema/ledger.ts";
import type { Round } from "../../../schema/review.ts";
import { doubtNotice, openDoubts } from "../ledger/rules/doubts.ts";
import { fingerprintOf } from "../ledger/rules/evidence.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { CliError, EXIT, type ExitCode } from "../system/rules/cli_error.ts";
import { bulleted, clip, oneLine, plural } from "../system/rules/text.ts";
import { diffOf } from "../worktree/diff.ts";
import { reviewerPrompt } from "./packet_files.ts";
import { ownChecklists, writePackets } from "./packets.ts";
import { changeRound, rewrittenIn } from "./rounds.ts";
import { TESTER } from "./rules/criteria.ts";
import { findingsWithFates, isQuestion } from "./rules/fates.ts";
import { describeFinding, findingsOf, type MergedFinding, rank } from "./rules/findings.ts";
import { perspectivesForFix, pickPerspectives } from "./rules/perspectives.ts";
import {
  allRounds,
  blockingIn,
  isComplete,
  isSettled,
  type Judgement,
  judgeRound,
  missingFrom,
  reviewSettings,
  reviewSubjectOf,
} from "./rules/verdict.ts";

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

interface RoundView extends Judgement {
  ledger: Ledger;
  step: Step;
  round: Round;
  /** False for a dry run and for a review of the whole plan, which hold up no step. */
  counts: boolean;
}

/** Returns how the verb ends. `again` shows the round once its reviewers have reported, and `next` follows its verdict. */
export function showRound(
  work: OpenPlan,
  round: Round,
  commands: { again: string; next: string | null },
): [next: string | null, fields: { reviewers: object[] }, exit?: ExitCode] {
  const { ledger } = work;
  const step = reviewSubjectOf(ledger, round);
  const rounds = step.evidence?.rounds ?? [];
  const counts = rounds.some(({ id }) => id === round.id);
  const view = { ...judgeRound(ledger, step, round), ledger, step, round, counts };
  const { state, missing, blocking, tasks } = view;
  const number = rounds.filter((other) => other.id !== round.id && isComplete(other)).length + 1;
  const ofStep = ledger.oneOff ? "" : ` of step ${step.id}`;
  const title = counts ? `Review round ${number}${ofStep}` : sideRoundTitle(step, round);
  const fields = { step: round.stepId ?? null, round: number, state, findings: findingsOf(round), tasks };

  if (state === "waiting") {
    say(`${title} waits for ${plural(missing.length, "reviewer")}.`);
    const waiting = { ...fields, verdict: null, reviewers: showPrompts(work, round) };
    return [commands.again, waiting];
  }
  say(
    `${title}: ${outcomeOf(view)}.`,
    ...fields.findings.toSorted(byLabelAndPlace).flatMap((finding) => findingLines(view, finding)),
    ...bulleted("For a person", tasks),
    ...(counts ? waysOut(view) : []),
    ...(round.stepId === undefined ? doubtNotice(openDoubts(ledger)) : []),
  );
  const ended = { ...fields, verdict: state === "fix" ? null : state, reviewers: [] };
  if (missing.length > 0 || (counts && state === "blocked")) return [commands.next, ended, EXIT.person];
  return [commands.next, ended, blocking.length > 0 ? EXIT.failed : EXIT.ok];
}

function sideRoundTitle(step: Step, { stepId, base, tree }: Round): string {
  if (stepId === undefined) return `Review of the whole plan (${base.slice(0, 7)}..${tree.slice(0, 7)})`;
  return `Dry-run review of step ${step.id}${tree === step.commit ? ` (commit ${tree.slice(0, 7)})` : ""}`;
}

/** Returns the reviewers to launch. */
function showPrompts(work: OpenPlan, round: Round): object[] {
  const reviewers = missingFrom(round).map((perspective) => ({
    perspective,
    agent: perspective === TESTER ? "dev-loop:dev-tester" : "dev-loop:dev-reviewer",
    prompt: reviewerPrompt(work, round, perspective),
  }));
  const model = work.ledger.review?.model;
  const withModel = model ? ` with model "${model}"` : "";
  for (const agent of new Set(reviewers.map((reviewer) => reviewer.agent))) {
    say(`Unless they are running, launch one ${agent} subagent${withModel} for each prompt:`);
    say(...reviewers.filter((reviewer) => reviewer.agent === agent).map(({ prompt }) => `- ${prompt}`));
  }
  say(
    thisSession()
      ? "A hook records their reports. If they run in the background, end your turn, and go on once all have finished."
      : "Outside Claude Code, run `dev-loop review` with `--with claude` or `--with codex`.",
  );
  return reviewers;
}

function outcomeOf({ state, missing, blocking, followups, counts }: RoundView): string {
  const grave = blocking.length + followups.length;
  if (!counts && missing.length === 0 && grave > 0) return `${plural(grave, "finding")} to look at`;
  return state === "fix" ? `fix ${plural(blocking.length, "blocking finding")}, then run the gates again` : state;
}

function waysOut({ ledger, step, round, blocking, missing }: RoundView): string[] {
  if (missing.length > 0) return ["A person can also accept the step unreviewed: dev-loop waive review --reason TEXT"];
  const dismissible = blocking.some(({ requiresHuman }) => !requiresHuman);
  const wasTold = allRounds(step).some((other) => other.id !== round.id && blockingIn(ledger, step, other).length > 0);
  return dismissible && !wasTold ? ["A finding that is wrong: dev-loop review --dismiss KEY --reason TEXT"] : [];
}

function byLabelAndPlace(a: MergedFinding, b: MergedFinding): number {
  return rank(a.label) - rank(b.label) || a.file.localeCompare(b.file) || (a.line ?? 0) - (b.line ?? 0);
}

function findingLines(view: RoundView, finding: MergedFinding): string[] {
  const head = `[${finding.key}] ${finding.label}, ${standingOf(view, finding)} (${finding.perspectives.join(", ")})`;
  const line = `${head}: ${describeFinding(finding)}`;
  return isSettled(view.ledger, view.step, finding) ? [line] : [line, quoteLine(finding)];
}

function standingOf({ ledger, step, blocking, followups, counts }: RoundView, finding: MergedFinding): string {
  const isAmong = (findings: MergedFinding[]): boolean => findings.some(({ key }) => key === finding.key);
  if (isSettled(ledger, step, finding)) return "dismissed";
  if (isAmong(blocking)) return "blocking";
  if (isAmong(followups)) return counts && !ledger.oneOff ? "becomes a new step" : "out of scope";
  return isQuestion(finding) ? "a question for a person" : "for information";
}

function quoteLine({ quoteFound, evidence, criterion }: MergedFinding): string {
  if (criterion) return `    seen: ${clip(oneLine(evidence), 600)}`;
  return `    ${quoteFound ? "quote" : "quote NOT FOUND in the code"}: ${clip(oneLine(evidence), 200)}`;
}
