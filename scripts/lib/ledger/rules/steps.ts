// Questions about the steps of a ledger, and the changes of state that need no git.
import type { GateEvidence, Ledger, Objection, Step, Waiver } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { hash } from "../../system/rules/hash.ts";
import { listed } from "../../system/rules/text.ts";
import { gatesOf } from "./settings.ts";
import { stepContentHash } from "./step_content.ts";

export function newStep(step: PlanStep): Step {
  const blank = { startedAt: null, completedAt: null, commit: null, verification: {} };
  return { ...step, status: "pending", ...blank, learnings: [], waivers: [], dismissed: [] };
}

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

/** What evidence is bound to. Outside a step HEAD is left out, since committing the checked tree changes nothing. */
export function fingerprintOf(ledger: Ledger, tree: string, step?: Step): string {
  const commands = gatesOf(ledger, step).map(({ name, command }) => [name, command]);
  return hash([tree, commands, step && [ledger.head, stepContentHash(step)]]);
}

export function waiversOf(ledger: Ledger, step?: Step): Waiver[] {
  return [...(step?.waivers ?? []), ...ledger.waivers];
}

export function isWaived(ledger: Ledger, step: Step | undefined, key: string): boolean {
  return waiversOf(ledger, step).some((waiver) => waiver.key === key);
}

/** The objections that no person has waived. */
export function unwaived(ledger: Ledger, step: Step | undefined, objections: Objection[]): Objection[] {
  return objections.filter(({ key }) => !isWaived(ledger, step, key));
}

/** The gates' evidence for exactly this tree, if there is any. */
export function freshGates(ledger: Ledger, tree: string, step?: Step): GateEvidence | undefined {
  const evidence = step ? step.evidence?.gates : ledger.checked;
  return evidence?.fingerprint === fingerprintOf(ledger, tree, step) ? evidence : undefined;
}

export function gatesPassed(ledger: Ledger, tree: string, step?: Step): boolean {
  const evidence = freshGates(ledger, tree, step);
  return evidence !== undefined && unwaived(ledger, step, evidence.objections).length === 0;
}

export function block(step: Step, by: "request" | "review", tasks: string[]): void {
  step.status = "blocked";
  step.blocked = { by, tasks };
}

/** Ledgers from the original plugin may hold a learning as an object. */
export function learningText(learning: unknown): string {
  return typeof learning === "string" ? learning : JSON.stringify(learning);
}

/** A blocked step comes back with fresh review rounds; what they found stays on record for the reviewers. */
export function beginStep(step: Step, now: string): void {
  const evidence = evidenceOf(step);
  if (step.status === "blocked") {
    evidence.earlierRounds.push(...evidence.rounds.splice(0));
    evidence.reminded = [];
  }
  Object.assign(step, {
    status: "in-progress",
    startedAt: step.startedAt ?? now,
    blocked: undefined,
    deferred: undefined,
  });
}
