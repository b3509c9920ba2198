// Compares plans as parsed, and keeps the plan file in step with the ledger.
import { isDeepStrictEqual } from "node:util";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Plan, PlanStep } from "../../../../schema/plan.ts";
import type { WrittenSettings } from "../../../../schema/settings.ts";
import { asWritten, frontMatterOf, SETTING_KEYS, settingsFrom } from "../../ledger/rules/settings.ts";
import { withFrontMatter } from "./front_matter.ts";
import { wordingOf } from "./wording.ts";

/** The settings that `plan` states anew: otherwise than the accepted plan did, and otherwise than the ledger does. */
export function changedSettings(plan: Plan, accepted: Plan, ledger: Ledger): WrittenSettings {
  const wanted = asWritten(settingsFrom({ review: true }, plan.frontMatter));
  const known = [asWritten(settingsFrom(accepted.frontMatter)), asWritten(ledger)];
  // A draft states only what it cares about. In the plan file itself, a key that is gone was deleted.
  const isPlanFile = plan.frontMatter.progress !== undefined;
  const isStated = (key: string): boolean =>
    plan.frontMatter[key] !== undefined || (isPlanFile && accepted.frontMatter[key] !== undefined);
  const changed = SETTING_KEYS.filter(
    (key) => isStated(key) && !known.some((other) => isDeepStrictEqual(other[key], wanted[key])),
  );
  return Object.fromEntries(changed.map((key) => [key, wanted[key]]));
}

/** The steps of `plan` that say something which none of `known` says. */
export function changedSteps(plan: Plan, known: PlanStep[]): PlanStep[] {
  return plan.steps.filter((step) => !known.some((other) => other.id === step.id && saysTheSame(step, other)));
}

function saysTheSame(step: PlanStep, other: PlanStep): boolean {
  if (step.check !== other.check || !isDeepStrictEqual(step.dependsOn, other.dependsOn)) return false;
  // The wording leaves out punctuation, which in a glob is what counts.
  if (other.mayChange && !isDeepStrictEqual(step.mayChange ?? [], other.mayChange)) return false;
  const wording = ({ title, text }: PlanStep): string => wordingOf(text.replace(/.*/, () => `# ${title}`));
  return (step.title === other.title && step.text === other.text) || wording(step) === wording(other);
}

/** To the character, but for blank lines, spaces at a line's end and ticks in boxes. */
export function hasSameLines(text: string, other: string): boolean {
  const linesOf = (whole: string): string[] => {
    const lines = whole.split("\n").map((line) => line.trimEnd().replace(/^(\s*(?:[-*+]|\d+[.)]) )\[[xX]\]/, "$1[ ]"));
    return lines.filter((line) => line !== "");
  };
  return isDeepStrictEqual(linesOf(text), linesOf(other));
}

export function missingSteps(plan: Plan, accepted: Plan): PlanStep[] {
  const ids = new Set(plan.steps.map(({ id }) => id));
  return accepted.steps.filter(({ id }) => !ids.has(id));
}

/** The plan with today's settings and progress on top, and `added` steps below unless it has them already. */
export function refreshedPlanText(source: string, ledger: Ledger, added: PlanStep[] = []): string {
  const text = withFrontMatter(source, frontMatterOf(ledger));
  const missing = added.filter(({ id }) => !new RegExp(`^### Step ${id} — Follow up: `, "m").test(text));
  return missing.reduce((plan, step) => `${plan.trimEnd()}\n\n${step.text}\n`, text);
}
