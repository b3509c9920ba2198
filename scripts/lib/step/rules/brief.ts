// What the implementer is told when a step starts. `step` is as it was before that.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { answerLines, backgroundText, noteLines } from "../../review/rules/plan_context.ts";
import { bulleted } from "../../system/rules/text.ts";

/** `background` is the plan's text outside its steps. */
export function briefOf(ledger: Ledger, step: Step, root: string, background: string): string[] {
  const fromThePlan = backgroundText(ledger, root, background);
  const earlierCommits = (step.earlierCommits ?? []).map(
    (commit) => `Its earlier work is commit ${commit.slice(0, 7)}`,
  );
  return [
    `${step.startedAt ? "Resuming" : "Starting"} step ${step.id} in ${root} (plan: ${ledger.planDoc})`,
    "",
    step.text,
    ...(fromThePlan ? ["", "The plan's background and decisions:", fromThePlan] : []),
    ...bulleted("It was reopened", step.reopened ? [step.reopened, ...earlierCommits] : []),
    ...bulleted("It was blocked; check that these are settled", step.blocked?.tasks ?? []),
    ...bulleted("A person has answered", answerLines(step)),
    ...bulleted("Learnings", noteLines(ledger, step, root)),
    "",
  ];
}
