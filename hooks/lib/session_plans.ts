// Which plans a session has to do with.
import type { Payload } from "../../schema/hooks.ts";
import type { Glance } from "../../schema/ledger_header.ts";
import { glance } from "../../scripts/lib/ledger/ledger_header.ts";
import { type Place, placeOf, placesOf } from "../../scripts/lib/ledger/paths.ts";
import { checkoutOf } from "../../scripts/lib/system/checkout.cjs";
import { command } from "../../scripts/lib/system/rules/text.ts";
import { realPath } from "./real_path.ts";

export interface Running extends Place {
  ledger: Glance;
}

export function running(place: Place | undefined): Running | undefined {
  const ledger = place && glance(place);
  return place && ledger && { ...place, ledger };
}

/** The unfinished plan in the checkout around `path`. */
export function planAt(path: string): Running | undefined {
  return running(placeOf(checkoutOf(realPath(path))));
}

export function plansNear(cwd: string): Running[] {
  const checkout = checkoutOf(realPath(cwd));
  return checkout ? placesOf(checkout).flatMap((place) => running(place) ?? []) : [];
}

export function owns({ session_id: session }: Payload, { ledger }: Running): boolean {
  return Boolean(session) && ledger.owner?.session === session;
}

/** The plan in whose checkout the session works, or else the one whose step it owns. */
export function sessionPlan(payload: Payload): Running | undefined {
  return planAt(payload.cwd) ?? plansNear(payload.cwd).find((plan) => owns(payload, plan));
}

/** A verb's command, made to run from the session's folder. */
export function from(cwd: string, { root }: Place, line: string | null): string {
  const here = checkoutOf(realPath(cwd))?.root === root;
  return `${here ? "" : `${command("cd", root)} && `}${line ?? "dev-loop status"}`;
}

/** The session's plan, or the repository's only one. */
export function shownPlan(payload: Payload): Running | undefined {
  const mine = sessionPlan(payload);
  const near = mine ? [mine] : plansNear(payload.cwd);
  return near.length === 1 ? near[0] : undefined;
}
