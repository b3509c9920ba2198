// Changes of course in a running plan. Ids never change, and a done step changes only by being reopened.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Plan, PlanStep } from "../../../../schema/plan.ts";
import type { WrittenSettings } from "../../../../schema/settings.ts";
import { asWritten, settingsFrom } from "../../ledger/rules/settings.ts";
import { dependantsOf, nextStepId, stepInTree, UNAPPROVED_LINE, unmetDependencies } from "../../ledger/rules/steps.ts";
import { newStep, reopenStep } from "../../ledger/rules/transitions.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { command } from "../../system/rules/text.ts";
import { changedSettings, changedSteps, hasSameLines } from "./changes.ts";
import { parsePlan } from "./parse.ts";
import { asPlanLine } from "./step.ts";

/** Applies `plan` to the ledger, and says what changed. */
export function amend(ledger: Ledger, plan: Plan, accepted: Plan, reason: string | undefined): string[] {
  const lines = [...dropSteps(ledger, plan, reason), ...reviseSteps(ledger, plan, accepted)];

  const before = asWritten(ledger);
  const withOwnKeys = { review: ledger.review ?? undefined };
  const settings = settingsFrom(withOwnKeys, { ...before, ...changedSettings(plan, accepted, ledger) });
  lines.push(...describeSettingChanges(before, asWritten(settings)));
  if (plan.title !== accepted.title) lines.push(`Changed the title: ${plan.title}`);
  if (!hasSameLines(plan.background, accepted.background)) lines.push("Changed the background");
  Object.assign(ledger, settings, { title: plan.title });
  return lines;
}

function dropSteps(ledger: Ledger, plan: Plan, reason: string | undefined): string[] {
  const lines: string[] = [];
  const kept = new Set(plan.steps.map(({ id }) => id));
  for (const step of ledger.steps.filter(({ id }) => !kept.has(id))) {
    if (step.status === "done") throw doneStepError(step, "drop");
    const edits = step.parked && `its edits are under ${step.parked}`;
    ledger.dropped[step.id] = [step.title, reason, edits].filter(Boolean).join("; ");
    lines.push(`Dropped step ${step.id}: ${ledger.dropped[step.id]}`);
  }
  return lines;
}

function reviseSteps(ledger: Ledger, plan: Plan, accepted: Plan): string[] {
  const before = new Map(ledger.steps.map((step) => [step.id, step]));
  const known = [...accepted.steps, ...ledger.steps];
  const reworded = new Set(changedSteps(plan, known));
  const lines: string[] = [];
  const steps = plan.steps.map((planned): Step => {
    const old = before.get(planned.id);
    if (old && !reworded.has(planned)) {
      // A formatter's rewrite of a done step must not bar every amendment.
      if (old.status === "done") return old;
      const isKnown = known.some(({ id, text }) => id === planned.id && hasSameLines(text, planned.text));
      if (isKnown) return { ...old, ...planned };
    }
    refuseRenumbering(planned, plan, ledger);
    if (!old) {
      lines.push(`Added step ${planned.id}: ${planned.title}`);
      if (planned.check) lines.push(`  Check: ${planned.check}`);
      if (planned.mayChange?.length) lines.push(`  May change: ${planned.mayChange.join(", ")}`);
      if (planned.subject) lines.push(`  Commit: ${planned.subject}`);
      return newStep(planned);
    }
    if (old.status === "done") throw doneStepError(old, "change");
    lines.push(`Changed step ${planned.id}: ${planned.title}`, ...describeLineChanges(old.text, planned.text));
    return { ...old, ...planned, revision: (old.revision ?? 0) + 1 };
  });

  const newOrder = steps.map(({ id }) => id).filter((id) => before.has(id));
  const oldOrder = [...before.keys()].filter((id) => newOrder.includes(id));
  if (newOrder.join() !== oldOrder.join()) lines.push("Reordered the steps");
  ledger.steps = steps;
  return lines;
}

function refuseRenumbering({ id, title }: PlanStep, plan: Plan, ledger: Ledger): void {
  const keepsTitle = (step: Step): boolean =>
    plan.steps.some((planned) => planned.id === step.id && planned.title === step.title);
  const moved = ledger.steps.find((step) => step.title === title && step.id !== id && !keepsTitle(step));
  const isReused = !ledger.steps.some((step) => step.id === id) && Object.hasOwn(ledger.dropped, id);
  if (!moved && !isReused) return;
  const why = moved
    ? `"${title}" was step ${moved.id} and would become step ${id}`
    : `id ${id} belonged to a dropped step`;
  throw new CliError(
    EXIT.usage,
    `Cannot amend the plan: ${why}. Ids never change; give a new step an unused id, at any position`,
  );
}

function doneStepError({ id }: Step, action: string): CliError {
  const why = `Cannot ${action} step ${id}: it is done. Leave its text as it was, or reopen it first`;
  return new CliError(EXIT.refused, why, command("dev-loop", "reopen", id, "--reason", "its plan has changed"));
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

/** A person approves an amendment on these lines alone, so each says what goes and what comes. */
function describeSettingChanges(before: WrittenSettings, after: WrittenSettings): string[] {
  const was = flattened(before);
  const now = flattened(after);
  const names = [...new Set([...was.keys(), ...now.keys()])].filter((name) => was.get(name) !== now.get(name));
  return names.map((name) => {
    if (!now.has(name)) return `Dropped ${name} (was ${was.get(name)})`;
    if (!was.has(name)) return `Added ${name}: ${now.get(name)}`;
    return `Changed ${name}: ${was.get(name)} → ${now.get(name)}`;
  });
}

/** One entry for each gate, each key of `review` and `run`, and each other setting that has a value. */
function flattened({ gates = {}, review = {}, run = {}, ...others }: WrittenSettings): Map<string, string> {
  const within = (prefix: string, values: object): [string, unknown][] =>
    Object.entries(values).map(([key, value]) => [`${prefix}${key}`, value]);
  const entries = [
    ...within("gate ", gates),
    ...within("review.", typeof review === "boolean" ? { enabled: review } : review),
    ...within("run.", run),
    ...within("", others),
  ];
  const filled = entries.filter(([, value]) => (value ?? "") !== "");
  return new Map(filled.map(([name, value]) => [name, JSON.stringify(value)]));
}

function describeLineChanges(before: string, after: string): string[] {
  const onlyIn = (text: string, other: string): string[] => {
    const others = new Set(other.split("\n"));
    return text.split("\n").filter((line) => line.trim() !== "" && !others.has(line));
  };
  return [...onlyIn(before, after).map((line) => `  < ${line}`), ...onlyIn(after, before).map((line) => `  > ${line}`)];
}

interface Addition {
  title: string;
  goal?: string;
}

/**
 * The plan's text with a new step at its end, and that step as any later reading will give it. Nobody approves it, so
 * its title and goal are one line each, and can open neither a field nor a step.
 */
export function withAddedStep(source: string, ledger: Ledger, addition: Addition): { text: string; step: PlanStep } {
  const title = asPlanLine(addition.title);
  const goal = asPlanLine(addition.goal ?? "") || title;
  if (!/[\p{L}\p{N}]/u.test(title)) throw new CliError(EXIT.usage, "Cannot add a step: its title needs a word");
  const id = nextStepId(ledger);
  const text = `${source.trimEnd()}\n\n### Step ${id} — ${title}\n\n- **Goal**: ${goal}\n${UNAPPROVED_LINE}\n`;
  return { text, step: parsePlan(text).steps.at(-1)! };
}
