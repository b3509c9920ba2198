// Which plans a session has to do with, and which of their files it may not write.
// Every hook loads this, so it reads no more of a ledger than its header.
import { existsSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Payload } from "../../schema/hooks.ts";
import type { LedgerHeader } from "../../schema/ledger_header.ts";
import { findPlan, isRunning, plansOf, readLedgerHeader } from "../../scripts/lib/ledger/find_plan.ts";
import { homeFolder, type PlanLocation, planLocationOf, planLocationsOf } from "../../scripts/lib/ledger/paths.ts";
import { roleOf } from "../../scripts/lib/ledger/rules/own_files.ts";
import { checkoutOf, realPath } from "../../scripts/lib/system/checkout.cjs";
import { headOf } from "../../scripts/lib/system/head.ts";

export interface PlanHeader extends PlanLocation {
  ledger: LedgerHeader;
}

function withHeader(place: PlanLocation | undefined): PlanHeader | undefined {
  const ledger = place && readLedgerHeader(place);
  return place && ledger && { ...place, ledger };
}

/** The unfinished plan in the checkout around `path`. */
export function planAt(path: string): PlanHeader | undefined {
  return withHeader(planLocationOf(checkoutOf(landingPath(path))));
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

/** The plan in whose checkout the session works, or else the one whose step it owns. Another's one-off comes last. */
export function sessionPlan(payload: Payload): PlanHeader | undefined {
  const here = planAt(payload.cwd);
  if (here && (!here.ledger.oneOff || owns(payload, here))) return here;
  return plansNear(payload.cwd).find((plan) => owns(payload, plan)) ?? here;
}

/** The plans whose HEAD is not where their ledger last saw it. */
export function movedPlans(cwd: string): PlanHeader[] {
  return plansNear(cwd).filter((plan) => headOf(plan) !== plan.ledger.head);
}

/** Why nobody may write to `path`, if it is a ledger, a backup or evidence. Drafts in `.dev-loop/` are anyone's. */
export function protection(path: string): string | undefined {
  const checkout = checkoutOf(path);
  if (!checkout) return undefined;
  const isUnder = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const isRecord =
    isUnder(homeFolder(checkout)) || (isUnder(checkout.commonDir) && /\/dev-loop-(?:plan|made|aside)\b/.test(path));
  const isEvidence = roleOf(relative(checkout.root, path)) === "evidence";
  if (!isRecord && !(isEvidence && withHeader(planLocationOf(checkout)))) return undefined;
  return `${path} is dev-loop's ledger or evidence, which only its scripts write. Settings are for the user to edit by hand.\nNext: dev-loop status`;
}

/** Where a write to `path` would really land, even if the file does not exist yet. */
export function landingPath(path: string): string {
  return existsSync(path) ? realpathSync.native(path) : join(landingPath(dirname(path)), basename(path));
}
