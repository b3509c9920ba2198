// The rules of the review loop: the verdict, the pause, and what the rounds add up to.
import { type Issue, type Loop, type PlanRound, SEVERITIES, type Verdict } from "../../../../schema/plan_review.ts";
import { oneLine } from "../../system/rules/text.ts";

export const ROUNDS_BETWEEN_PAUSES = 8;
const MAX_MINOR_ISSUES = 4;

export function countsOf(issues: Issue[]): Record<Issue["severity"], number> {
  const counts = { CRITICAL: 0, HIGH: 0, MEDIUM: 0, LOW: 0 };
  for (const { severity } of issues) counts[severity]++;
  return counts;
}

export function planVerdictOf({ report }: Pick<PlanRound, "report">): Verdict {
  const { CRITICAL, HIGH, MEDIUM, LOW } = countsOf(report.issues);
  return CRITICAL + HIGH > 0 || MEDIUM + LOW > MAX_MINOR_ISSUES ? "REVISE" : "ACCEPTABLE";
}

export function bySeverity(issues: Issue[]): Issue[] {
  return SEVERITIES.flatMap((severity) => issues.filter((issue) => issue.severity === severity));
}

export function newLoop(plan: string): Loop {
  return { plan, pauseAt: ROUNDS_BETWEEN_PAUSES, rounds: [] };
}

export function isUnfinished(loop: Loop): boolean {
  const last = loop.rounds.at(-1);
  return last !== undefined && planVerdictOf(last) === "REVISE";
}

export function isPaused(loop: Loop): boolean {
  return isUnfinished(loop) && loop.rounds.length >= loop.pauseAt;
}

/** Issues that an earlier round raised and the last one did not. The reviewer repeats an open one word for word. */
export function fixedIssues(rounds: PlanRound[]): Issue[] {
  const keyOf = (issue: Issue): string => oneLine(issue.description).toLowerCase();
  const fixed = new Map(rounds.flatMap(({ report }) => report.issues).map((issue) => [keyOf(issue), issue]));
  for (const issue of rounds.at(-1)?.report.issues ?? []) fixed.delete(keyOf(issue));
  return [...fixed.values()];
}

export function totalTokens(rounds: PlanRound[]): PlanRound["tokens"] {
  const latestByThread = new Map(rounds.map(({ thread, tokens }) => [thread, tokens]));
  const total = { input: 0, output: 0 };
  for (const { input, output } of latestByThread.values()) {
    total.input += input;
    total.output += output;
  }
  return total;
}

/** Where the loop stands, for `--json`. */
export function summaryOf({ plan, rounds }: Loop): object {
  const last = rounds.at(-1);
  if (!last) return { plan };
  const { issues, openQuestions } = last.report;
  return {
    verdict: planVerdictOf(last),
    iteration: rounds.length,
    reviewer: last.reviewer,
    plan,
    verification: last.verification,
    counts: countsOf(issues),
    issues,
    openQuestions,
    fixed: fixedIssues(rounds),
    tokens: totalTokens(rounds),
  };
}
