// What the ledger records when a verified tree has become a commit.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { PlanStep } from "../../../../schema/plan.ts";
import { acceptHead } from "../../ledger/rules/baseline.ts";
import { outcomeText } from "../../ledger/rules/gate_outcomes.ts";
import { confirmRebasedSteps, markDone, newStep } from "../../ledger/rules/transitions.ts";
import { findingsWithFates } from "../../review/rules/fates.ts";
import { followupSteps } from "../../review/rules/followups.ts";
import { finalReview } from "../../review/rules/verdict.ts";

/** Returns the steps that its review has added. */
export function completeStep(ledger: Ledger, step: Step, commit: string, time: string): PlanStep[] {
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
  const findings = findingsWithFates(ledger, step);
  if (findings.length > 0) step.findings = findings;
  markDone(step, commit, time);
  confirmRebasedSteps(ledger);
  ledger.steps.push(...added.map(newStep));
  ledger.learningsCommitted = ledger.globalLearnings.length;
  acceptHead(ledger, commit, results);
  return added;
}
