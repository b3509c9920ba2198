// What the ledger records when a verified tree has become a commit.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { acceptHead } from "../../ledger/rules/baseline.ts";
import { outcomeText } from "../../ledger/rules/gate_outcomes.ts";
import { newStep } from "../../ledger/rules/steps.ts";
import { followupSteps } from "../../review/rules/followups.ts";
import { finalReview } from "../../review/rules/verdict.ts";

export function completeStep(ledger: Ledger, step: Step, commit: string, now: string): void {
  const results = step.evidence?.gates?.results ?? [];
  const review = finalReview(ledger, step);
  const added = followupSteps(ledger, step);
  step.verification = {
    ...step.verification,
    ...Object.fromEntries(results.map((result) => [result.name, outcomeText(result)])),
    review: review
      ? { baseCommit: ledger.head, verdict: review.state, rounds: review.rounds, followups: added.map(({ id }) => id) }
      : null,
  };
  Object.assign(step, { status: "done", completedAt: now, commit, evidence: undefined, recheck: undefined });
  ledger.steps.push(...added.map(newStep));
  ledger.learningsCommitted = ledger.globalLearnings.length;
  acceptHead(ledger, commit, results);
}
