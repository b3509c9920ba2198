// The one function that says what comes next. Every verb, the status view and the hooks ask it.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { type Snapshot, uncommittedPaths } from "../../ledger/rules/snapshot.ts";
import { isOpen, readySteps, stepInProgress, stepInTree, unmetDependencies } from "../../ledger/rules/steps.ts";
import { oneLine } from "../../system/rules/text.ts";
import type { Action } from "./action.ts";
import { dirtyTreeRemedy, obstacleOf } from "./obstacles.ts";
import { withinStep } from "./within_step.ts";

export function nextAction(snapshot: Snapshot): Action {
  const { ledger, tree } = snapshot;
  const first = obstacleOf(snapshot);
  if (first) return first;
  if (ledger.merging) {
    return { kind: "sync", why: `the merge of ${ledger.merging.from} is pending`, command: "dev-loop sync" };
  }
  if (tree.unhashable) return { kind: "trouble", ...tree.unhashable };
  const working = stepInProgress(ledger);
  return working ? { ...withinStep(snapshot, working), step: working } : betweenSteps(snapshot);
}

function betweenSteps(snapshot: Snapshot): Action {
  const { ledger, tree } = snapshot;
  const [ready] = readySteps(ledger);
  const inTree = stepInTree(ledger);
  // An open step may be waiting for one that was deferred.
  const waitedFor = ledger.steps.some(isOpen) ? startable(ledger, "deferred") : undefined;
  const step = inTree ?? ready ?? startable(ledger, "blocked") ?? waitedFor;
  if (!inTree && uncommittedPaths(tree).length > 0) return { kind: "dirty", ...dirtyTreeRemedy(snapshot, step), step };
  if (!step) {
    return {
      kind: "finish",
      why: "every step is done or deferred; /plan-finish closes the plan",
      command: "dev-loop finish",
    };
  }
  if (step.status !== "blocked") {
    return { kind: "start", why: `step ${step.id} is next`, command: `dev-loop start ${step.id}`, step };
  }
  const tasks = (step.blocked?.tasks ?? []).map((task) => `\n  - ${oneLine(task)}`).join("");
  const answer = `\`dev-loop answer ${step.id} '<your answer>'\``;
  const why = `step ${step.id} is blocked. A person sees to this, then runs /step ${step.id} or ${answer}:${tasks}`;
  return { kind: "blocked", why, command: `dev-loop start ${(ready ?? step).id}`, step };
}

function startable(ledger: Ledger, status: Step["status"]): Step | undefined {
  return ledger.steps.find((step) => step.status === status && unmetDependencies(ledger, step).length === 0);
}
