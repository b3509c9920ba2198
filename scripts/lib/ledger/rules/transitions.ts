// Every change of a step's status. Nothing else writes `status`, so each way into a state leaves the same fields.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { evidenceOf } from "./steps.ts";

/** What belongs to one attempt at a step. Its notes, its parked edits and its earlier commits outlast that. */
function noAttempt(): Pick<Step, "startedAt" | "completedAt" | "commit" | "verification" | "waivers" | "dismissed"> {
  return { startedAt: null, completedAt: null, commit: null, verification: {}, waivers: [], dismissed: [] };
}

export function newStep(planned: PlanStep): Step {
  return { ...planned, status: "pending", ...noAttempt(), learnings: [] };
}

export function beginStep(step: Step, time: string): void {
  if (step.status === "blocked") renewRounds(step);
  step.status = "in-progress";
  step.startedAt ??= time;
  step.blocked = undefined;
  step.deferred = undefined;
}

/** With `left`, its edits are not in this working tree. */
export function blockStep(
  step: Step,
  by: "request" | "review",
  tasks: string[],
  more: { left?: true; findings?: string[] } = {},
): void {
  step.status = "blocked";
  step.blocked = { by, tasks, ...more };
}

/** The cause of a block has gone, so the step goes on where it was, with the same review rounds. */
export function unblockStep(step: Step): void {
  step.status = "in-progress";
  step.blocked = undefined;
}

/**
 * A person has settled what blocked the step, so it waits for its turn again. It is the same attempt: its edits, waivers
 * and findings stay. Its edits must be parked first.
 */
export function queueStep(step: Step): void {
  renewRounds(step);
  step.status = "pending";
  step.blocked = undefined;
}

/** A blocked step comes back with fresh review rounds; what the old ones found stays on record for the reviewers. */
function renewRounds(step: Step): void {
  const evidence = evidenceOf(step);
  evidence.earlierRounds.push(...evidence.rounds.splice(0));
  evidence.reminded = [];
}

export function deferStep(step: Step, reason: string): void {
  step.status = "deferred";
  step.deferred = reason;
  step.blocked = undefined;
}

/** `commit` and `time` are null where only the plan file says that the step is done. */
export function markDone(step: Step, commit: string | null, time: string | null): void {
  step.status = "done";
  step.commit = commit;
  step.completedAt = time;
  step.evidence = undefined;
  step.recheck = undefined;
  step.blocked = undefined;
  step.deferred = undefined;
}

/** The one way back: the step was reopened, lost its commit, or has to wait for another. It starts afresh. */
export function returnToPending(step: Step): void {
  Object.assign(step, noAttempt());
  step.status = "pending";
  // What reviewers have said stays on record, although it no longer counts as a review.
  const earlierRounds = [...(step.evidence?.earlierRounds ?? []), ...(step.evidence?.rounds ?? [])];
  step.evidence = earlierRounds.length > 0 ? { rounds: [], earlierRounds, reminded: [] } : undefined;
  step.probes = undefined;
  step.criteria = undefined;
  step.allowed = undefined;
  step.plainCommit = undefined;
  step.rebased = undefined;
  step.amended = undefined;
  step.blocked = undefined;
  step.deferred = undefined;
}

/** Its commit stays in the history, and is remembered so that it never passes for the new one. */
export function reopenStep(step: Step, reason: string): void {
  if (step.commit) step.earlierCommits = [...(step.earlierCommits ?? []), step.commit];
  step.reopened = reason;
  returnToPending(step);
}

/** The step in progress has to wait for another. A blocked one keeps its tasks. */
export function suspendStep(step: Step): void {
  if (step.status === "in-progress") returnToPending(step);
}

/** The gates have passed on a tip that holds the rebased commits. */
export function confirmRebasedSteps({ steps }: Ledger): void {
  for (const step of steps) step.rebased = undefined;
}
