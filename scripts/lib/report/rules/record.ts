// The one record of a plan. `report`, its page, `status`, a run's ending and the pull request all render it.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Probe } from "../../../../schema/probes.ts";
import type { KeptFinding } from "../../../../schema/review.ts";
import { RunRecord } from "../../../../schema/run.ts";
import type { Label } from "../../../../schema/settings.ts";
import { outcomeText } from "../../ledger/rules/objections.ts";
import { flakyGatesOf, learningText, unmetDependencies } from "../../ledger/rules/steps.ts";
import { findingsWithFates, openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { isComplete, judgeRound } from "../../review/rules/verdict.ts";
import { waiverText } from "../../step/rules/trailers.ts";
import { listed, plural } from "../../system/rules/text.ts";
import { answerCommand, type Need, needsOf } from "./needs.ts";
import { statusWord } from "./progress.ts";
import { sessionsOf, type Spending, spendingOf, workName } from "./spending.ts";

/** Every text in it may be a user's or a model's, and is not escaped yet. */
export interface PlanRecord {
  slug: string;
  title: string;
  needsYou: Need[];
  /** What reviewers asked about steps that went on all the same. */
  questions: { step: number; key: string; text: string; command: string | null }[];
  decidedAlone: AgentDecision[];
  steps: StepRecord[];
  /** What was set aside or learned on the way, by heading. No list is empty. */
  notes: Record<string, string[]>;
  runs: RunRecord[];
}

export function recordOf(ledger: Ledger): PlanRecord {
  return {
    slug: ledger.slug,
    title: ledger.title,
    needsYou: needsOf(ledger),
    questions: ledger.steps.flatMap((step) => questionsOn(ledger, step)),
    decidedAlone: decidedAloneIn(ledger),
    steps: ledger.steps.map((step) => stepRecordOf(ledger, step)),
    notes: notesOn(ledger),
    runs: ledger.runs ?? [],
  };
}

/** A question that blocks its step is left out, since it is among the things that need a person. */
function questionsOn(ledger: Ledger, step: Step): PlanRecord["questions"] {
  const command = step.status === "done" && !ledger.closed ? answerCommand(step.id) : null;
  return openQuestions(ledger, step)
    .filter(({ key }) => !step.blocked?.findings?.includes(key))
    .map((finding) => ({ step: step.id, key: finding.key, text: describeFinding(finding), command }));
}

function notesOn(ledger: Ledger): PlanRecord["notes"] {
  const each = (linesOf: (step: Step) => string[]): string[] =>
    ledger.steps.flatMap((step) => linesOf(step).map((text) => `step ${step.id}: ${text}`));
  const notes = {
    Waivers: [
      ...ledger.waivers.map((waiver) => `whole plan: ${waiverText(waiver)}`),
      ...each((step) => step.waivers.map(waiverText)),
    ],
    "Failed attempts": sessionsOf(ledger).flatMap(({ step, failure }) =>
      failure ? `${workName(step)}: ${failure}` : [],
    ),
    "Flaky gates": each(flakyGatesOf),
    "Parked edits": each(({ parked }) => (parked ? [parked] : [])),
    Deferred: each(({ deferred, title }) => (deferred ? [`${title}: ${deferred}`] : [])),
    Reopened: each(({ reopened }) => (reopened ? [reopened] : [])),
    "To recheck": each(({ recheck }) =>
      recheck?.length ? [`it was built on step ${recheck.join(", ")}, reopened since`] : [],
    ),
    Dropped: Object.entries(ledger.dropped).map(([id, text]) => `step ${id}: ${text}`),
    Learnings: ledger.globalLearnings.map(learningText),
  };
  return Object.fromEntries(Object.entries(notes).filter(([, lines]) => lines.length > 0));
}

const GRAVITY: Record<Label, string> = {
  must: "called a defect",
  ask: "a question",
  suggestion: "a suggestion",
  nits: "a small point",
};

interface AgentDecision {
  kind: "dismissed-finding" | "changed-test" | "changed-check" | "mended-merge" | "added-step";
  /** Null for a merge, which belongs to no step. */
  step: number | null;
  /** A whole sentence, without the step's number. */
  text: string;
}

/** A question's or a decision's text, after its step's number. */
export function withStep({ step, text }: Pick<AgentDecision, "step" | "text">): string {
  return step === null ? text : `Step ${step}: ${text}`;
}

/** What was decided with no person there: the things to look at before trusting a step that is done. */
function decidedAloneIn(ledger: Ledger): AgentDecision[] {
  const each = (kind: AgentDecision["kind"], textsOf: (step: Step) => string[]): AgentDecision[] =>
    ledger.steps.flatMap((step) => textsOf(step).map((text) => ({ kind, step: step.id, text })));
  const merges = (ledger.mendedMerges ?? []).map(
    ({ commit, from, files }) =>
      `The merge of ${from} (${commit.slice(0, 7)}) was mended, and no reviewer saw that: ${listed(files)}`,
  );
  return [
    ...each("dismissed-finding", (step) => dismissals(ledger, step)),
    ...each("changed-test", ({ probes = [] }) =>
      probes
        .filter(({ kind }) => kind === "changed-test")
        .map(({ message }) => `The agent changed tests, and ${message}`),
    ),
    ...each("changed-check", ({ allowed = [] }) =>
      allowed.map(({ message, by }) => {
        const why = by === "declared" ? "as the plan allows" : "and a run cleared that";
        return `The agent changed a test or what a gate runs, ${why}: ${message}`;
      }),
    ),
    ...merges.map((text) => ({ kind: "mended-merge" as const, step: null, text })),
    ...each("added-step", (step) => howAdded(ledger, step)),
  ];
}

/** A clone has no findings, and knows a dismissal only by what its commit says. */
function dismissals(ledger: Ledger, step: Step): string[] {
  const dismissed = findingsWithFates(ledger, step).filter(({ fate }) => fate === "dismissed");
  const whole = dismissed.map((finding) => ({
    what: `a finding on ${finding.perspectives.join(" and ")} (${GRAVITY[finding.label]}): ${describeFinding(finding)}`,
    reason: finding.reason,
  }));
  const fromCommit = step.dismissed
    .filter(({ key }) => !dismissed.some((finding) => finding.key === key))
    .map(({ about, reason }) => ({ what: about ? `a finding: ${about}` : "a finding", reason }));
  return [...whole, ...fromCommit].map(
    ({ what, reason }) => `The agent dismissed ${what.replace(/\.$/, "")}. Its reason: ${reason}`,
  );
}

function howAdded(ledger: Ledger, { id, title, followsUp }: Step): string[] {
  const session = sessionsOf(ledger).find(({ added }) => added.includes(id));
  if (session) return [`It was added while the agent worked on step ${session.step}: ${title}`];
  return followsUp ? [`A reviewer of step ${followsUp.step} added it: ${title}`] : [];
}

type Copied = "id" | "title" | "goal" | "status" | "dependsOn" | "commit" | "startedAt" | "completedAt";

export interface StepRecord extends Spending, Pick<Step, Copied | "dismissed" | "waivers"> {
  /** The status in words, with what qualifies it: "pending, needs 2", "rebased". */
  state: string;
  parked: string | null;
  gates: { name: string; outcome: string; logs: string[] }[];
  /** A done step's verdict, or where an open step's last complete round left it. */
  verdict: string | null;
  /** The review in words: "passed in 2 rounds, 1 finding dismissed". Empty where there was none. */
  review: string;
  findings: KeptFinding[];
  probes: Probe[];
  answers: { question: string; answer: string }[];
  /** The agent's closing message, from its last session that left one. */
  message: string | null;
  /** Its sessions' logs, relative to the plan's folder in the git directory. */
  logs: string[];
}

function stepRecordOf(ledger: Ledger, step: Step): StepRecord {
  const { id, title, goal, status, dependsOn, commit, startedAt, completedAt, dismissed, waivers } = step;
  const unmet = status === "pending" ? unmetDependencies(ledger, step).map((other) => other.id) : [];
  const findings = findingsWithFates(ledger, step);
  const sessions = sessionsOf(ledger).filter((session) => session.step === id);
  return {
    id,
    title,
    goal,
    status,
    state: unmet.length > 0 ? `pending, needs ${listed(unmet)}` : statusWord(step),
    dependsOn,
    commit,
    parked: step.parked ?? null,
    startedAt,
    completedAt,
    gates: gatesOf(step),
    ...reviewOf(ledger, step, findings),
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

const VERDICT_WORDS: Record<string, string> = {
  clean: "passed in",
  followups: "passed with follow-up steps in",
  fix: "findings to fix after",
  blocked: "blocked after",
};

/** "Clean" is kept for a review that passed with no finding set aside. */
function reviewOf(ledger: Ledger, step: Step, findings: KeptFinding[]): Pick<StepRecord, "verdict" | "review"> {
  const complete = step.evidence?.rounds.filter(isComplete) ?? [];
  const last = complete.at(-1);
  const verdict = last ? judgeRound(ledger, step, last).state : step.verification.review?.verdict;
  if (!verdict) return { verdict: null, review: "" };

  const rounds = plural(complete.length || (step.verification.review?.rounds ?? 0), "round");
  const count = (fate: string): number => findings.filter((finding) => finding.fate === fate).length;
  const setAside = { dismissed: Math.max(step.dismissed.length, count("dismissed")), waived: count("waived") };
  const remarks = Object.entries(setAside).flatMap(([fate, n]) => (n > 0 ? `${plural(n, "finding")} ${fate}` : []));
  const isClean = verdict === "clean" && remarks.length === 0;
  const outcome = isClean ? "clean in" : (VERDICT_WORDS[verdict] ?? `${verdict} after`);
  return { verdict, review: [`${outcome} ${rounds}`, ...remarks].join(", ") };
}
