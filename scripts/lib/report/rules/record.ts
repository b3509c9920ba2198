// The one record of a plan. `report`, its page, `status`, a run's ending and the pull request all render it.
import { type Ledger, Step } from "../../../../schema/ledger.ts";
import { AgentSession, RunRecord } from "../../../../schema/run.ts";
import type { Label } from "../../../../schema/settings.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { findingsWithFates, openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { waiverText } from "../../step/rules/trailers.ts";
import { listed } from "../../system/rules/text.ts";
import { answerCommand, type Need, needsOf } from "./needs.ts";
import { sessionsOf } from "./spending.ts";
import { type StepRecord, stepRecordOf } from "./step_record.ts";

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
    "Failed attempts": sessionsOf(ledger).flatMap(({ step, failure }) => (failure ? `step ${step}: ${failure}` : [])),
    "Flaky gates": each(({ verification }) =>
      Object.keys(verification).filter((name) => verification[name] === "flaky"),
    ),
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

/** What was decided with no person there: the things to look at before trusting a step that is done. */
function decidedAloneIn(ledger: Ledger): AgentDecision[] {
  const sessions = sessionsOf(ledger);
  return [
    ...ledger.steps.flatMap((step) => dismissals(ledger, step)),
    ...ledger.steps.flatMap(changedTests),
    ...ledger.steps.flatMap(changedChecks),
    ...mendedMerges(ledger),
    ...ledger.steps.flatMap((step) => addedStep(step, sessions)),
  ];
}

/** A clone has no findings, and knows a dismissal only by what its commit says. */
function dismissals(ledger: Ledger, step: Step): AgentDecision[] {
  const dismissed = findingsWithFates(ledger, step).filter(({ fate }) => fate === "dismissed");
  const whole = dismissed.map((finding) => ({
    what: `a finding on ${finding.perspectives.join(" and ")} (${GRAVITY[finding.label]}): ${describeFinding(finding)}`,
    reason: finding.reason,
  }));
  const fromCommit = step.dismissed
    .filter(({ key }) => !dismissed.some((finding) => finding.key === key))
    .map(({ about, reason }) => ({ what: about ? `a finding: ${about}` : "a finding", reason }));
  return [...whole, ...fromCommit].map(({ what, reason }) => ({
    kind: "dismissed-finding",
    step: step.id,
    text: `The agent dismissed ${what.replace(/\.$/, "")}. Its reason: ${reason}`,
  }));
}

function changedTests({ id, probes = [] }: Step): AgentDecision[] {
  return probes
    .filter(({ kind }) => kind === "changed-test")
    .map(({ message }) => ({ kind: "changed-test", step: id, text: `The agent changed tests, and ${message}` }));
}

function changedChecks({ id, allowed = [] }: Step): AgentDecision[] {
  return allowed.map(({ message, by }) => ({
    kind: "changed-check",
    step: id,
    text: `The agent changed a test or what a gate runs, ${by === "declared" ? "as the plan allows" : "and a run cleared that"}: ${message}`,
  }));
}

function mendedMerges({ mendedMerges: merges = [] }: Ledger): AgentDecision[] {
  return merges.map(({ commit, from, files }) => ({
    kind: "mended-merge",
    step: null,
    text: `The merge of ${from} (${commit.slice(0, 7)}) was mended, and no reviewer saw that: ${listed(files)}`,
  }));
}

function addedStep({ id, title, followsUp }: Step, sessions: AgentSession[]): AgentDecision[] {
  const added = (how: string): AgentDecision[] => [{ kind: "added-step", step: id, text: `${how}: ${title}` }];
  const session = sessions.find((candidate) => candidate.added.includes(id));
  if (session) return added(`It was added while the agent worked on step ${session.step}`);
  return followsUp ? added(`A reviewer of step ${followsUp.step} added it`) : [];
}
