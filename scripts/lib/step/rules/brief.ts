// What the implementer is told when a step starts. `step` is as it was before that.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { bulleted } from "../../system/rules/text.ts";

export function briefOf(ledger: Ledger, step: Step, root: string): string[] {
  return [
    `${step.startedAt ? "Resuming" : "Starting"} step ${step.id} in ${root} (plan: ${ledger.planDoc})`,
    "",
    step.text,
    ...bulleted("It was reopened", step.reopened ? [step.reopened] : []),
    ...bulleted("It was blocked; check that these are settled", step.blocked?.tasks ?? []),
    ...bulleted("Learnings", ledger.globalLearnings.map(learningText)),
    "",
  ];
}
