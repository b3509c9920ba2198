// A round, as the implementer and the user read it.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Round } from "../../../../schema/review.ts";
import { doubtNotice, openDoubts } from "../../ledger/rules/doubts.ts";
import { bulleted, clip, oneLine, plural } from "../../system/rules/text.ts";
import { isQuestion } from "./fates.ts";
import { describeFinding, findingsOf, type MergedFinding, rank } from "./findings.ts";
import { allRounds, blockingIn, isComplete, isSettled, type Judgement } from "./verdict.ts";

interface RoundView {
  ledger: Ledger;
  step: Step;
  round: Round;
  judgement: Judgement;
  /** False for a dry run and for a review of the whole plan, which hold up no step. */
  counts: boolean;
}

export function roundNumber({ step, round }: RoundView): number {
  const others = (step.evidence?.rounds ?? []).filter(({ id }) => id !== round.id);
  return others.filter(isComplete).length + 1;
}

export function titleOf(view: RoundView): string {
  const { step, round, counts } = view;
  if (counts) return `Review round ${roundNumber(view)} of step ${step.id}`;
  if (round.stepId === undefined) {
    return `Review of the whole plan (${round.base.slice(0, 7)}..${round.tree.slice(0, 7)})`;
  }
  const commit = round.tree === step.commit ? ` (commit ${round.tree.slice(0, 7)})` : "";
  return `Dry-run review of step ${step.id}${commit}`;
}

export function waitingLines(
  title: string,
  reviewers: { agent: string; prompt: string }[],
  { inClaudeCode, model }: { inClaudeCode: boolean; model?: string },
): string[] {
  const withModel = model ? ` with model "${model}"` : "";
  const launchLines = (agent: string): string[] => [
    `Unless they are running, launch one ${agent} subagent${withModel} for each prompt:`,
    ...reviewers.filter((reviewer) => reviewer.agent === agent).map(({ prompt }) => `- ${prompt}`),
  ];
  return [
    `${title} waits for ${plural(reviewers.length, "reviewer")}.`,
    ...[...new Set(reviewers.map(({ agent }) => agent))].flatMap(launchLines),
    inClaudeCode
      ? "A hook records their reports. If they run in the background, end your turn, and go on once all have finished."
      : "Outside Claude Code, run `dev-loop review` with `--with claude` or `--with codex`.",
  ];
}

export function verdictLines(view: RoundView): string[] {
  return [
    `${titleOf(view)}: ${outcomeOf(view)}.`,
    ...findingsOf(view.round)
      .sort(byLabelAndPlace)
      .flatMap((finding) => findingLines(view, finding)),
    ...bulleted("For a person", view.judgement.tasks),
    ...(view.counts ? waysOut(view) : []),
    ...(view.round.stepId === undefined ? doubtNotice(openDoubts(view.ledger)) : []),
  ];
}

function outcomeOf({ judgement: { state, missing, blocking, followups }, counts }: RoundView): string {
  const grave = blocking.length + followups.length;
  if (!counts && missing.length === 0 && grave > 0) return `${plural(grave, "finding")} to look at`;
  return state === "fix" ? `fix ${plural(blocking.length, "blocking finding")}, then run the gates again` : state;
}

function waysOut({ ledger, step, round, judgement: { blocking, missing } }: RoundView): string[] {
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

function standingOf({ ledger, step, judgement, counts }: RoundView, finding: MergedFinding): string {
  const isAmong = (findings: MergedFinding[]): boolean => findings.some(({ key }) => key === finding.key);
  if (isSettled(ledger, step, finding)) return "dismissed";
  if (isAmong(judgement.blocking)) return "blocking";
  if (isAmong(judgement.followups)) return counts && !ledger.oneOff ? "becomes a new step" : "out of scope";
  return isQuestion(finding) ? "a question for a person" : "for information";
}

function quoteLine({ quoteFound, evidence, criterion }: MergedFinding): string {
  if (criterion) return `    seen: ${clip(oneLine(evidence), 600)}`;
  return `    ${quoteFound ? "quote" : "quote NOT FOUND in the code"}: ${clip(oneLine(evidence), 200)}`;
}
