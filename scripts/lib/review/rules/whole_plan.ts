// `review --branch` reviews the whole plan as if it were one step, so rounds, packets and verdicts serve it unchanged.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Round } from "../../../../schema/review.ts";
import { stepById } from "../../ledger/rules/steps.ts";
import { newStep } from "../../ledger/rules/transitions.ts";

export function wholePlan({ title, steps }: Ledger): Step {
  const text = steps.map((step) => `${step.text}\n${standingOf(step)}`).join("\n");
  const step = newStep({ id: 0, title, goal: title, dependsOn: [], check: null, files: [], text });
  return { ...step, answers: steps.flatMap(({ answers = [] }) => answers) };
}

function standingOf({ status, deferred }: Step): string {
  if (status === "done") return "";
  return `(Not in the diff: this step is ${status}${deferred ? `, because ${deferred}` : ""}.)\n`;
}

/** What a round reviews. */
export function reviewSubjectOf(ledger: Ledger, { stepId }: Round): Step {
  return stepId === undefined ? wholePlan(ledger) : stepById(ledger, stepId);
}
