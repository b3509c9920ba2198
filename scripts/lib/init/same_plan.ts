// `init` is safe to repeat: a running plan with the same name and the same steps is this plan.
import type { Ledger } from "../../../schema/ledger.ts";
import type { Plan } from "../../../schema/plan.ts";
import { plansOf } from "../ledger/find_plan.ts";
import { type OpenPlan, soundLedgerIn } from "../ledger/store.ts";
import { changedSteps } from "../plan/rules/changes.ts";
import type { Checkout } from "../system/checkout.cjs";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { LocationRequest } from "./choose_location.ts";

export function samePlan(checkout: Checkout, plan: Plan, request: LocationRequest): OpenPlan | undefined {
  for (const { slug, place, isHere, ledgerFiles } of plansOf(checkout)) {
    const ledger = soundLedgerIn(...ledgerFiles);
    if (!ledger || ledger.closed || (request.parent === undefined && !isHere)) continue;
    const hasSameName = request.exact ? slug === request.slug : ledger.title === plan.title;
    if (!hasSameName || !hasSameSteps(ledger, plan)) continue;
    if (place) return { ...place, ledger };
    const why = `Cannot start plan ${slug} again: it exists, but its worktree is gone`;
    throw new CliError(EXIT.refused, why, `dev-loop resume ${slug}`);
  }
  return undefined;
}

function hasSameSteps({ steps }: Ledger, plan: Plan): boolean {
  return steps.length === plan.steps.length && changedSteps(plan, steps).length === 0;
}
