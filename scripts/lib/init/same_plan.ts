// `init` is safe to repeat: a running plan with the same name and the same steps is this plan.
import type { Ledger } from "../../../schema/ledger.ts";
import type { Plan } from "../../../schema/plan.ts";
import { backupOf, planLocationOf, planLocationsOf } from "../ledger/paths.ts";
import { findLedger, type OpenPlan } from "../ledger/store.ts";
import { changedSteps } from "../plan/rules/changes.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { LocationRequest } from "./choose_location.ts";

export function samePlan(checkout: Checkout, plan: Plan, request: LocationRequest): OpenPlan | undefined {
  const slugHere = planLocationOf(checkout)?.slug;
  const candidates = slugsOf(checkout).filter((slug) => request.parent !== undefined || slug === slugHere);
  for (const slug of candidates) {
    const found = findLedger(backupOf({ ...checkout, slug }).ledger);
    if (found?.kind !== "ours" || found.ledger.closed) continue;
    const { ledger } = found;
    const hasSameName = request.exact ? slug === request.slug : ledger.title === plan.title;
    if (!hasSameName || !hasSameSteps(ledger, plan)) continue;

    const place = planLocationsOf(checkout).find((candidate) => candidate.slug === slug);
    if (place) return { ...place, ledger };
    const why = `Cannot start plan ${slug} again: it exists, but its worktree is gone`;
    throw new CliError(EXIT.refused, why, `dev-loop resume ${slug}`);
  }
  return undefined;
}

function hasSameSteps({ steps }: Ledger, plan: Plan): boolean {
  return steps.length === plan.steps.length && changedSteps(plan, steps).length === 0;
}
