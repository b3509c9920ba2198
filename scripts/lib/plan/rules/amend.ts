// Changes of course in a running plan. Ids never change, and a done step changes only by being reopened.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Plan, PlanStep } from "../../../../schema/plan.ts";
import type { FrontMatter } from "../../../../schema/settings.ts";
import { asWritten, settingsFrom } from "../../ledger/rules/settings.ts";
import { dependantsOf, stepInTree, unmetDependencies } from "../../ledger/rules/steps.ts";
import { newStep, reopenStep } from "../../ledger/rules/transitions.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { command } from "../../system/rules/text.ts";
import { changedSettings, changedSteps } from "./changes.ts";

/** Applies `plan` to the ledger, and says what changed. */
export function amend(ledger: Ledger, plan: Plan, accepted: Plan, reason: string | undefined): string[] {
  const changed = new Set(
    changedSteps(plan, [
      ...accepted.steps.filter(({ id }) => ledger.steps.some((step) => step.id === id)),
      ...ledger.steps,
    ]),
  );
  const dropped = ledger.steps.filter(({ id }) => !plan.steps.some((step) => step.id === id));
  const lines: string[] = [];
  for (const step of dropped) {
    if (step.status === "done") throw doneStep(step, "drop");
    ledger.dropped[step.id] = [step.title, reason, step.parked && `its edits are under ${step.parked}`]
      .filter(Boolean)
      .join("; ");
    lines.push(`Dropped step ${step.id}: ${ledger.dropped[step.id]}`);
  }
  const before = ledger.steps;
  ledger.steps = plan.steps.map((planned) => {
    const old = before.find(({ id }) => id === planned.id);
    if (old && !changed.has(planned)) return old;
    refuseRenumbering(planned, before, plan, ledger);
    if (old?.status === "done") throw doneStep(old, "change");
    lines.push(
      `${old ? "Changed" : "Added"} step ${planned.id}: ${planned.title}`,
      ...(old ? lineChanges(old, planned) : []),
    );
    return old ? { ...old, ...planned } : newStep(planned);
  });
  if (lines.length === 0 && ledger.steps.some((step, index) => step !== before[index])) {
    lines.push("Reordered the steps");
  }

  const settings = changedSettings(plan, accepted, ledger);
  const present = asWritten(ledger);
  const was = spelledOut(present);
  const now = spelledOut({ ...present, ...settings });
  for (const name of new Set([...was.keys(), ...now.keys()])) {
    if (was.get(name) !== now.get(name)) {
      lines.push(`Changed ${name}: ${was.get(name) ?? "none"} → ${now.get(name) ?? "none"}`);
    }
  }
  Object.assign(ledger, settingsFrom({ ...present, ...settings }), { title: plan.title });
  return lines;
}

function spelledOut({ gates = {}, ...others }: FrontMatter): Map<string, string | undefined> {
  const entries = [
    ...Object.entries(gates).map(([name, gate]) => [`gate ${name}`, gate] as const),
    ...Object.entries(others),
  ];
  return new Map(entries.map(([name, value]) => [name, JSON.stringify(value)]));
}

function refuseRenumbering({ id, title }: PlanStep, before: Step[], plan: Plan, ledger: Ledger): void {
  const keepsTitle = (step: Step): boolean =>
    plan.steps.some((planned) => planned.id === step.id && planned.title === step.title);
  const moved = before.find((step) => step.title === title && step.id !== id && !keepsTitle(step));
  const reused = !before.some((step) => step.id === id) && Object.hasOwn(ledger.dropped, id);
  if (!moved && !reused) return;
  const why = moved
    ? `"${title}" was step ${moved.id} and would become step ${id}`
    : `id ${id} belonged to a dropped step`;
  throw new CliError(
    EXIT.usage,
    `Cannot amend the plan: ${why}. Ids never change; give a new step an unused id, at any position`,
  );
}

function doneStep({ id }: Step, action: string): CliError {
  const why = `Cannot ${action} step ${id}: it is done. Leave its text as it was, or reopen it first`;
  return new CliError(EXIT.refused, why, command("dev-loop", "reopen", id, "--reason", "its plan has changed"));
}

function lineChanges(old: PlanStep, planned: PlanStep): string[] {
  const [before = [], after = []] = [old, planned].map(({ text }) => text.split("\n").filter((line) => line.trim()));
  const only = (these: string[], those: string[], mark: string): string[] =>
    these.filter((line) => !those.includes(line)).map((line) => `  ${mark} ${line}`);
  return [...only(before, after, "<"), ...only(after, before, ">")];
}

/** Returns the done steps that were built on it. */
export function reopen(ledger: Ledger, step: Step, reason: string): Step[] {
  reopenStep(step, reason);
  const built = dependantsOf(ledger, step).filter(({ status }) => status === "done");
  for (const other of built) other.recheck = [...new Set([...(other.recheck ?? []), step.id])];
  return built;
}

/** The step in the tree, if `changed` drops it or leaves it waiting for another. Its edits must be parked first. */
export function displacedBy(ledger: Ledger, changed: Ledger): Step | undefined {
  const current = stepInTree(ledger);
  const after = changed.steps.find(({ id }) => id === current?.id);
  return after && unmetDependencies(changed, after).length === 0 ? undefined : current;
}
