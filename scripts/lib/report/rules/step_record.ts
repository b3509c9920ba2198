// All that the ledger knows of one step, in the shape that every view of it renders.
import type { Waiver } from "../../../../schema/gates.ts";
import type { Ledger, Status, Step } from "../../../../schema/ledger.ts";
import type { Probe } from "../../../../schema/probes.ts";
import type { KeptFinding } from "../../../../schema/review.ts";
import { outcomeText } from "../../ledger/rules/objections.ts";
import { unmetDependencies } from "../../ledger/rules/steps.ts";
import { findingsWithFates } from "../../review/rules/fates.ts";
import { isComplete, judgeRound } from "../../review/rules/verdict.ts";
import { listed, plural } from "../../system/rules/text.ts";
import { statusWord } from "./progress.ts";
import { sessionsOf, type Spending, spendingOf } from "./spending.ts";

export interface StepRecord extends Spending {
  id: number;
  title: string;
  goal: string;
  status: Status;
  /** The status in words, with what qualifies it: "pending, needs 2", "rebased". */
  state: string;
  dependsOn: number[];
  commit: string | null;
  parked: string | null;
  startedAt: string | null;
  completedAt: string | null;
  gates: { name: string; outcome: string; logs: string[] }[];
  /** A done step's verdict, or where an open step's last complete round left it. */
  verdict: string | null;
  /** The review in words: "passed in 2 rounds, 1 finding dismissed". Empty where there was none. */
  review: string;
  findings: KeptFinding[];
  dismissed: Waiver[];
  waivers: Waiver[];
  probes: Probe[];
  answers: { question: string; answer: string }[];
  /** The agent's closing message, from its last session that left one. */
  message: string | null;
  /** Its sessions' logs, relative to the plan's folder in the git directory. */
  logs: string[];
}

export function stepRecordOf(ledger: Ledger, step: Step): StepRecord {
  const { id, title, goal, status, dependsOn, commit, startedAt, completedAt, dismissed, waivers } = step;
  const review = reviewOf(ledger, step);
  const findings = findingsWithFates(ledger, step);
  const sessions = sessionsOf(ledger).filter((session) => session.step === id);
  return {
    id,
    title,
    goal,
    status,
    state: stateOf(ledger, step),
    dependsOn,
    commit,
    parked: step.parked ?? null,
    startedAt,
    completedAt,
    gates: gatesOf(step),
    verdict: review?.verdict ?? null,
    review: review ? reviewText(step, review, findings) : "",
    findings,
    dismissed,
    waivers,
    probes: step.probes ?? [],
    answers: step.answers ?? [],
    ...spendingOf(sessions),
    message: sessions.findLast(({ message }) => message)?.message ?? null,
    logs: sessions.map(({ log }) => log),
  };
}

/** What a pending step waits for is left out where a view shows the dependencies by themselves. */
export function shortState({ status, state }: StepRecord): string {
  return status === "pending" ? status : state;
}

function stateOf(ledger: Ledger, step: Step): string {
  const unmet = step.status === "pending" ? unmetDependencies(ledger, step) : [];
  return unmet.length > 0 ? `pending, needs ${listed(unmet.map(({ id }) => id))}` : statusWord(step);
}

/** An open step has the results of its last run. Of a done step's, one word each is kept. */
function gatesOf({ evidence, verification }: Step): StepRecord["gates"] {
  if (evidence?.gates) {
    return evidence.gates.results.map((result) => ({
      name: result.name,
      outcome: result.outcome === "failed" ? "failed" : outcomeText(result),
      logs: result.logs,
    }));
  }
  return Object.entries(verification).flatMap(([name, outcome]) =>
    typeof outcome === "string" ? [{ name, outcome, logs: [] }] : [],
  );
}

interface Review {
  verdict: string;
  rounds: number;
}

function reviewOf(ledger: Ledger, step: Step): Review | undefined {
  const rounds = step.evidence?.rounds.filter(isComplete) ?? [];
  const last = rounds.at(-1);
  if (last) return { verdict: judgeRound(ledger, step, last).state, rounds: rounds.length };
  const recorded = step.verification.review;
  return recorded?.verdict ? { verdict: recorded.verdict, rounds: recorded.rounds } : undefined;
}

const VERDICT_WORDS: Record<string, string> = {
  clean: "passed in",
  followups: "passed with follow-up steps in",
  fix: "findings to fix after",
  blocked: "blocked after",
};

/** "Clean" is kept for a review that passed with no finding set aside. */
function reviewText(step: Step, { verdict, rounds }: Review, findings: KeptFinding[]): string {
  const setAside = {
    dismissed: Math.max(step.dismissed.length, findings.filter(({ fate }) => fate === "dismissed").length),
    waived: findings.filter(({ fate }) => fate === "waived").length,
  };
  const remarks = Object.entries(setAside)
    .filter(([, count]) => count > 0)
    .map(([fate, count]) => `${plural(count, "finding")} ${fate}`);
  const isClean = verdict === "clean" && remarks.length === 0;
  const outcome = isClean ? "clean in" : (VERDICT_WORDS[verdict] ?? `${verdict} after`);
  return [`${outcome} ${plural(rounds, "round")}`, ...remarks].join(", ");
}
