// After the branch was rewritten: finds each done step's commit again.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { returnToPending } from "../../ledger/rules/transitions.ts";
import { subjectOf } from "./commit_message.ts";
import { isOfPlan, type PastCommit, stepIdsIn } from "./past_commit.ts";

/** Returns the done steps whose commit `history` no longer holds. They are pending again. */
export function relink(ledger: Ledger, history: PastCommit[]): Step[] {
  const lost: Step[] = [];
  // The original plugin's steps have short hashes and no trailers, and may lie before the baseline.
  const linked = ledger.steps.filter(({ status, commit }) => status === "done" && /^\w{40,}$/.test(commit ?? ""));
  for (const step of linked) {
    if (history.some(({ hash }) => hash === step.commit)) continue;
    const found = history.findLast((commit) => holdsStep(ledger, commit, step));
    if (found) moveTo(step, found);
    else lost.push(step);
  }
  for (const step of lost) returnToPending(step);
  return lost;
}

function holdsStep(ledger: Ledger, commit: PastCommit, step: Step): boolean {
  if (step.earlierCommits?.includes(commit.hash)) return false;
  if (isOfPlan(ledger, commit)) return stepIdsIn(commit).includes(step.id);
  return commit.message.startsWith(subjectOf(ledger, step));
}

/** An amended commit gets here only once a person has adopted it. Its trailers cannot say so, so the plan file must. */
function moveTo(step: Step, { hash, binding }: PastCommit): void {
  step.commit = hash;
  step.rebased = binding === "rebased" || binding === "unbound" || undefined;
  step.amended = binding === "amended" || undefined;
  if (step.amended) step.plainCommit = true;
}
