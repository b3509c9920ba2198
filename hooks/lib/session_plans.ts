// Which plans a session has to do with.
import type { Payload } from "../../schema/hooks.ts";
import type { LedgerHeader } from "../../schema/ledger_header.ts";
import { readLedgerHeader } from "../../scripts/lib/ledger/ledger_header.ts";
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

/** The plan in whose checkout the session works, or else the one whose step it owns. */
export function sessionPlan(payload: Payload): PlanHeader | undefined {
  return planAt(payload.cwd) ?? plansNear(payload.cwd).find((plan) => owns(payload, plan));
}

/** The session's plan, or the repository's only one. */
export function shownPlan(payload: Payload): PlanHeader | undefined {
  const mine = sessionPlan(payload);
  const near = mine ? [mine] : plansNear(payload.cwd);
  return near.length === 1 ? near[0] : undefined;
}
