// The one record of a plan. `report`, its page, `status`, a run's ending and the pull request all render it.
import type { Ledger } from "../../../../schema/ledger.ts";
import { openQuestions } from "../../review/rules/fates.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { decidedAloneIn, type Decision } from "./decided_alone.ts";
import { type Need, needsOf } from "./needs.ts";
import { type StepRecord, stepRecordOf } from "./step_record.ts";

/** Every text in it may be a user's or a model's, and is not escaped yet. */
export interface PlanRecord {
  slug: string;
  title: string;
  needsYou: Need[];
  /** What reviewers asked about steps that went on all the same. */
  questions: { step: number; key: string; text: string }[];
  decidedAlone: Decision[];
  steps: StepRecord[];
}

export function recordOf(ledger: Ledger): PlanRecord {
  const questions = ledger.steps.flatMap((step) =>
    openQuestions(ledger, step)
      // One that blocks its step is among the things that need a person.
      .filter(({ key }) => !step.blocked?.tasks.some((task) => task.startsWith(`[${key}]`)))
      .map((finding) => ({ step: step.id, key: finding.key, text: describeFinding(finding) })),
  );
  return {
    slug: ledger.slug,
    title: ledger.title,
    needsYou: needsOf(ledger),
    questions,
    decidedAlone: decidedAloneIn(ledger),
    steps: ledger.steps.map((step) => stepRecordOf(ledger, step)),
  };
}
