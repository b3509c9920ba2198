// Which plans a session has to do with.
import type { Payload } from "../../schema/hooks.ts";
import type { LedgerHeader } from "../../schema/ledger_header.ts";
import { findPlan, isRunning, plansOf, readLedgerHeader } from "../../scripts/lib/ledger/find_plan.ts";
import { type PlanLocation, planLocationOf, planLocationsOf } from "../../scripts/lib/ledger/paths.ts";
import { checkoutOf } from "../../scripts/lib/system/checkout.cjs";
import { realPath } from "./real_path.ts";

export interface PlanHeader extends PlanLocation {
  ledger: LedgerHeader;
}

export function withHeader(place: PlanLocation | undefined): PlanHeader | undefined {
  const ledger = place && readLedgerHeader(place);
  return place && ledger && { ...place, ledger };
}

/** The unfinished plan in the checkout around `path`. */
export function planAt(path: string): PlanHeader | undefined {
  return withHeader(planLocationOf(checkoutOf(realPath(path))));
}

export function plansNear(cwd: string): PlanHeader[] {
  return planLocationsNear(cwd).flatMap((place) => withHeader(place) ?? []);
}

/** Closed plans too. */
export function planLocationsNear(cwd: string): PlanLocation[] {
  const checkout = checkoutOf(realPath(cwd));
  return checkout ? planLocationsOf(checkout) : [];
}

export function owns({ session_id: session }: Payload, { ledger }: PlanHeader): boolean {
  return Boolean(session) && ledger.owner?.session === session;
}

/** The running plan that the session would work on, also where that is merely the repository's only one. */
export function shownPlan({ cwd, session_id: session }: Payload): PlanHeader | undefined {
  const checkout = checkoutOf(realPath(cwd));
  const running = checkout ? plansOf(checkout).filter((plan) => plan.place && isRunning(plan)) : [];
  return withHeader(findPlan(running, { session })?.place);
}

/** The plan in whose checkout the session works, or else the one whose step it owns. */
export function sessionPlan(payload: Payload): PlanHeader | undefined {
  return planAt(payload.cwd) ?? plansNear(payload.cwd).find((plan) => owns(payload, plan));
}
