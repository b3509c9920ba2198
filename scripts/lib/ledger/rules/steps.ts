// Questions about the steps of a ledger, and how they depend on each other. Changes of their state are in `transitions.ts`.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { listed } from "../../system/rules/text.ts";

export function stepById(ledger: Ledger, id: string | number): Step {
  const step = ledger.steps.find((candidate) => String(candidate.id) === String(id).replace(/^#/, ""));
  if (step) return step;
  const ids = listed(ledger.steps.map((known) => known.id));
  throw new CliError(EXIT.usage, `Cannot find step "${id}": the plan has steps ${ids}`, "dev-loop status");
}

export function stepInProgress(ledger: Ledger): Step | undefined {
  return ledger.steps.find(({ status }) => status === "in-progress");
}

/** The step whose edits are in the working tree: one in progress, or a blocked one that has not been left. */
export function stepInTree(ledger: Ledger): Step | undefined {
  return stepInProgress(ledger) ?? ledger.steps.find((step) => step.status === "blocked" && !step.blocked?.left);
}

export function isOpen({ status }: Step): boolean {
  return status !== "done" && status !== "deferred";
}

export function unmetDependencies(ledger: Ledger, step: Step): Step[] {
  return ledger.steps.filter(({ id, status }) => status !== "done" && step.dependsOn.includes(id));
}

export function readySteps(ledger: Ledger): Step[] {
  const done = new Set(ledger.steps.filter(({ status }) => status === "done").map(({ id }) => id));
  return ledger.steps.filter(({ status, dependsOn }) => status === "pending" && dependsOn.every((id) => done.has(id)));
}

/** Every step that builds on this one, directly or not. */
export function dependantsOf(ledger: Ledger, step: Step): Step[] {
  const found = new Set([step]);
  for (const { id } of found) {
    for (const other of ledger.steps) if (other.dependsOn.includes(id)) found.add(other);
  }
  return ledger.steps.filter((other) => other !== step && found.has(other));
}

export function currentStepOf(ledger: Ledger): Step | undefined {
  return stepInTree(ledger) ?? readySteps(ledger)[0] ?? ledger.steps.find(isOpen);
}

export function evidenceOf(step: Step): NonNullable<Step["evidence"]> {
  return (step.evidence ??= { rounds: [], earlierRounds: [], reminded: [] });
}

export function flakyGatesOf({ verification }: Step): string[] {
  return Object.keys(verification).filter((name) => verification[name] === "flaky");
}

/** Ledgers from the original plugin may hold a learning as an object. */
export function learningText(learning: unknown): string {
  return typeof learning === "string" ? learning : JSON.stringify(learning);
}

/** The commit that shows one step's change, also after `finish pr --squash` has made one commit of all the steps. */
export function ownCommitOf({ squashed }: Ledger, { id, commit }: Step): string | null {
  return commit === squashed?.commit ? (squashed.stepCommits?.[id] ?? commit) : commit;
}

interface Node {
  id: number;
  dependsOn: number[];
}

interface Fault<T> {
  step: T;
  cause: string;
}

/** What keeps the steps from being worked through: every duplicate id and unknown dependency, and the first cycle. */
export function graphFaults<T extends Node>(steps: T[]): Fault<T>[] {
  const faults: Fault<T>[] = [];
  const byId = new Map<number, T>();
  for (const step of steps) {
    if (byId.has(step.id)) faults.push({ step, cause: `duplicate step id ${step.id}` });
    else byId.set(step.id, step);
  }
  for (const step of steps) {
    const unknown = step.dependsOn.filter((id) => !byId.has(id));
    if (unknown.length > 0) faults.push({ step, cause: `step ${step.id} depends on unknown step ${listed(unknown)}` });
  }
  const cycle = firstCycle(byId);
  return cycle ? [...faults, cycle] : faults;
}

function firstCycle<T extends Node>(byId: Map<number, T>): Fault<T> | undefined {
  const cleared = new Set<number>();
  const path = new Set<number>();
  const search = (ids: Iterable<number>): Fault<T> | undefined => {
    for (const id of ids) {
      const step = byId.get(id);
      if (!step || cleared.has(id)) continue;
      if (path.has(id)) {
        const cycle = [...path, id].slice([...path].indexOf(id));
        return { step, cause: `the steps form a dependency cycle: ${cycle.join(" → ")}` };
      }
      path.add(id);
      const fault = search(step.dependsOn);
      if (fault) return fault;
      path.delete(id);
      cleared.add(id);
    }
    return undefined;
  };
  return search(byId.keys());
}

/** A dropped step's id is never given out again. */
export function nextStepId({ steps, dropped }: Ledger): number {
  return Math.max(0, ...steps.map(({ id }) => id), ...Object.keys(dropped).map(Number)) + 1;
}

/** Ends a step that `add` or a reviewer wrote. It stands in the plan's text, so that a clone and `verify` see it too. */
export const UNAPPROVED_LINE = "- **Origin**: added along the way, so it may not loosen a test or a gate";

/** In any layout that a formatter may have given that line. */
const UNAPPROVED = /Origin[\W_]+added\W+along\W+the\W+way/;

/** The files and globs in which these steps may loosen a test or a gate. Only a step that a person approved has any. */
export function mayChangeOf(steps: PlanStep[]): string[] {
  return steps.filter(({ text }) => !UNAPPROVED.test(text)).flatMap(({ mayChange = [] }) => mayChange);
}
