// The one record of a plan. `report`, its page, `status`, a run's ending and the pull request all render it.
import { type Ledger, Step } from "../../../../schema/ledger.ts";
import { RunRecord } from "../../../../schema/run.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { waiverText } from "../../step/rules/trailers.ts";
import { type AgentDecision, decidedAloneIn } from "./decided_alone.ts";
import { answerCommand, type Need, needsOf } from "./needs.ts";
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
  const tasks = step.blocked?.tasks ?? [];
  const command = step.status === "done" && !ledger.closed ? answerCommand(step.id) : null;
  return openQuestions(ledger, step)
    .filter(({ key }) => !tasks.some((task) => task.startsWith(`[${key}]`)))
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
    "Flaky gates": each(({ verification }) =>
      Object.keys(verification).filter((name) => verification[name] === "flaky"),
    ),
    "Not checked in a clean checkout": [
      ...each(({ evidence }) => (evidence?.gates?.unchecked ? [evidence.gates.unchecked] : [])),
      ...(ledger.checked?.unchecked ? [`whole plan: ${ledger.checked.unchecked}`] : []),
    ],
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
