// Compares plans as parsed, and keeps the plan file in step with the ledger.
import { isDeepStrictEqual } from "node:util";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Plan, PlanStep } from "../../../../schema/plan.ts";
import type { FrontMatter } from "../../../../schema/settings.ts";
import { frontMatterOf, SETTING_KEYS, asWritten, settingsFrom } from "../../ledger/rules/settings.ts";
import { stepContentHash } from "../../ledger/rules/step_content.ts";
import { withFrontMatter } from "./front_matter.ts";

/** The settings that `plan` states anew: otherwise than the accepted plan did, and otherwise than the ledger does. */
export function changedSettings(plan: Plan, accepted: Plan, ledger: Ledger): FrontMatter {
  const spelled = ({ frontMatter }: Plan): FrontMatter => asWritten(settingsFrom(frontMatter));
  const [now, ...known] = [spelled(plan), spelled(accepted), asWritten(ledger)];
  const changed = SETTING_KEYS.filter(
    (key) => plan.frontMatter[key] !== undefined && !known.some((other) => isDeepStrictEqual(other[key], now[key])),
  );
  return Object.fromEntries(changed.map((key) => [key, now[key]]));
}

/** The steps of `plan` that say something which none of `known` says. */
export function changedSteps(plan: Plan, known: PlanStep[]): PlanStep[] {
  const hashes = new Set(known.map(stepContentHash));
  return plan.steps.filter((step) => !hashes.has(stepContentHash(step)));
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
