// The verdict of a review, computed from the findings. No model's own opinion of the outcome counts.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { KeptFinding, Round } from "../../../../schema/review.ts";
import { ReviewSettings } from "../../../../schema/settings.ts";
import { fingerprintOf, gatesPassed } from "../../ledger/rules/evidence.ts";
import { isWaived } from "../../ledger/rules/objections.ts";
import { stepById, stepInTree } from "../../ledger/rules/steps.ts";
import { blockStep, newStep, unblockStep } from "../../ledger/rules/transitions.ts";
import { describeFinding, findingsOf, type MergedFinding, rank } from "./findings.ts";

export interface Judgement {
  /** `waiting` and `fix` are states on the way; the other three are verdicts. */
  state: "waiting" | "fix" | "clean" | "followups" | "blocked";
  missing: string[];
  blocking: MergedFinding[];
  followups: MergedFinding[];
  /** For a person, when blocked. */
  tasks: string[];
}

export function reviewSettings(ledger: Ledger): ReviewSettings {
  return ledger.review ?? ReviewSettings.parse({ enabled: false });
}

/** A step with no diff has nothing to review; a person has waived that already. */
export function needsReview(ledger: Ledger, step: Step): boolean {
  const empty = step.evidence?.gates?.objections.some(({ key }) => key === "empty-diff");
  return reviewSettings(ledger).enabled && !empty && !isWaived(ledger, step, "review");
}

export function isComplete(round: Round): boolean {
  return missingFrom(round).length === 0;
}

export function missingFrom({ perspectives, reports }: Round): string[] {
  return perspectives.filter((perspective) => !Object.hasOwn(reports, perspective));
}

export function allRounds(step: Step): Round[] {
  return [...(step.evidence?.earlierRounds ?? []), ...(step.evidence?.rounds ?? [])];
}

/** The round that looked at exactly this tree. */
export function freshRound(ledger: Ledger, step: Step, tree: string): Round | undefined {
  const fingerprint = fingerprintOf(ledger, tree, step);
  return step.evidence?.rounds.findLast((round) => round.fingerprint === fingerprint);
}

export function isSettled(ledger: Ledger, step: Step, { key, requiresHuman }: MergedFinding): boolean {
  return isWaived(ledger, step, key) || (!requiresHuman && step.dismissed.some((entry) => entry.key === key));
}

/** Whether its label is at or above `blockOn`. */
export function isGrave(ledger: Ledger, { label }: MergedFinding): boolean {
  return rank(label) <= rank(reviewSettings(ledger).blockOn);
}

/** A grave finding of this kind becomes a new step, and does not hold up this one. */
export function isFollowup({ scope, requiresHuman }: MergedFinding): boolean {
  return scope === "out-of-scope" && !requiresHuman;
}

/** The round's findings that are grave, and neither dismissed nor waived. */
function graveIn(ledger: Ledger, step: Step, round: Round): MergedFinding[] {
  return findingsOf(round).filter((finding) => isGrave(ledger, finding) && !isSettled(ledger, step, finding));
}

export function blockingIn(ledger: Ledger, step: Step, round: Round): MergedFinding[] {
  return graveIn(ledger, step, round).filter((finding) => !isFollowup(finding));
}

export function judgeRound(ledger: Ledger, step: Step, round: Round): Judgement {
  const { completed, beforeResuming } = historyOf(step, round);
  const grave = (other: Round): MergedFinding[] => graveIn(ledger, step, other);
  // A later round need not repeat an out-of-scope finding.
  const followups = lastOfEachKey([...beforeResuming, ...completed].flatMap(grave)).filter(isFollowup);
  // Resuming a step and asking again does not settle a question for a person. An edit, an answer or a waiver does.
  const unanswered = beforeResuming
    .filter(({ fingerprint }) => fingerprint === round.fingerprint)
    .flatMap(grave)
    .filter(({ requiresHuman }) => requiresHuman);
  const blocking = lastOfEachKey([...blockingIn(ledger, step, round), ...unanswered]);
  const missing = missingFrom(round);
  const result = { missing, blocking, followups, tasks: [] };

  if (missing.length > 0) {
    if (!round.unavailable) return { ...result, state: "waiting" };
    return { ...result, state: "blocked", tasks: [`review unavailable: ${round.unavailable}`] };
  }
  if (blocking.length === 0) return { ...result, state: followups.length > 0 ? "followups" : "clean" };

  const halt = reasonToHalt(ledger, step, round, completed);
  if (!halt && !blocking.some(whyNotFixable)) return { ...result, state: "fix" };
  const tasks = blocking.map((finding) => {
    const why = whyNotFixable(finding) ?? halt ?? "to fix";
    return `[${finding.key}] ${describeFinding(finding)} (${why})`;
  });
  return { ...result, state: "blocked", tasks };
}

/** The rounds that bear on this one. A round that only reports is not among the step's, and stands alone. */
function historyOf({ evidence }: Step, round: Round): { completed: Round[]; beforeResuming: Round[] } {
  if (!evidence?.rounds.includes(round)) return { completed: [round], beforeResuming: [] };
  return { completed: evidence.rounds.filter(isComplete), beforeResuming: evidence.earlierRounds };
}

export function lastOfEachKey(findings: MergedFinding[]): MergedFinding[] {
  return [...new Map(findings.map((finding) => [finding.key, finding])).values()];
}

function whyNotFixable({ requiresHuman, scope, autoFixable, inStep }: MergedFinding): string | undefined {
  if (requiresHuman) return "needs a person";
  if (scope === "dependency") return inStep === undefined ? "lies in a dependency" : `lies in step ${inStep}`;
  return autoFixable ? undefined : "cannot be fixed automatically";
}

/** Why the agent gets no further try at the round's blocking findings. */
function reasonToHalt(ledger: Ledger, step: Step, round: Round, completed: Round[]): string | undefined {
  const { autoFix, maxRounds } = reviewSettings(ledger);
  if (!autoFix) return "autoFix is off";
  if (round !== completed.at(-1)) return "the tree repeats an earlier round's";

  const keysByRound = completed.map((other) => blockingIn(ledger, step, other).map(({ key }) => key));
  const current = keysByRound.at(-1) ?? [];
  const previous = keysByRound.at(-2) ?? [];
  const older = keysByRound.slice(0, -2).flat();
  if (current.some((key) => older.includes(key) && !previous.includes(key))) {
    return "the review oscillates: a fixed finding returned";
  }
  if (previous.length > 0 && previous.every((key) => current.includes(key))) {
    return "the review oscillates: a round resolved nothing";
  }
  return completed.length >= maxRounds ? `still open after ${maxRounds} rounds, the limit` : undefined;
}

/** Blocks or unblocks the step to match the round's verdict. */
export function applyVerdict(ledger: Ledger, step: Step, round: Round): Judgement {
  const judgement = judgeRound(ledger, step, round);
  if (step.blocked?.by === "request" || step !== stepInTree(ledger)) return judgement;
  const findings = judgement.missing.length > 0 ? [] : judgement.blocking.map(({ key }) => key);
  if (judgement.state === "blocked") blockStep(step, "review", judgement.tasks, { findings });
  else if (step.blocked) unblockStep(step);
  return judgement;
}

/** The promise: the gates and the review passed on exactly this tree. */
export function isVerified(ledger: Ledger, step: Step, tree: string): boolean {
  if (step.status !== "in-progress" || !gatesPassed(ledger, tree, step)) return false;
  if (!needsReview(ledger, step)) return true;
  const round = freshRound(ledger, step, tree);
  return round !== undefined && ["clean", "followups"].includes(judgeRound(ledger, step, round).state);
}

/** The verdict on the gated tree, where there was a review. */
export function finalReview(ledger: Ledger, step: Step): (Judgement & { rounds: number }) | undefined {
  const gated = step.evidence?.gates?.tree;
  if (!gated || !needsReview(ledger, step)) return undefined;
  const round = freshRound(ledger, step, gated);
  return round && { ...judgeRound(ledger, step, round), rounds: allRounds(step).filter(isComplete).length };
}

/** `review --branch` reviews the whole plan as if it were one step, so rounds, packets and verdicts serve it unchanged. */
export function wholePlan(ledger: Ledger): Step {
  const { title, steps, branchFindings = [] } = ledger;
  const text = steps.map((step) => `${step.text}\n${standingOf(step)}`).join("\n");
  const step = newStep({ id: 0, title, goal: title, dependsOn: [], check: null, files: [], text });
  return {
    ...step,
    findings: [...branchFindings, ...leftOpenIn(ledger)],
    answers: steps.flatMap(({ answers = [] }) => answers),
  };
}

/** What `correctness` said of the done steps without blocking them. A real bug may hide there as a suggestion. */
export function leftOpenIn({ steps }: Ledger): KeptFinding[] {
  return steps
    .flatMap(({ status, findings = [] }) => (status === "done" ? findings : []))
    .filter(
      ({ fate, label, perspectives }) => fate === "open" && label !== "nits" && perspectives.includes("correctness"),
    );
}

function standingOf({ status, deferred }: Step): string {
  if (status === "done") return "";
  return `(Not in the diff: this step is ${status}${deferred ? `, because ${deferred}` : ""}.)\n`;
}

/** What a round reviews. */
export function reviewSubjectOf(ledger: Ledger, { stepId }: Round): Step {
  return stepId === undefined ? wholePlan(ledger) : stepById(ledger, stepId);
}
