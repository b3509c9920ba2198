// What the hooks have in common: which plans a session has to do with, which files are ours, and the forms of an answer.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import type { Glance } from "../schema/glance.ts";
import type { Answer, Payload } from "../schema/hooks.ts";
import { checkoutOf } from "../scripts/io/checkout.cjs";
import { glance } from "../scripts/io/glance.ts";
import { homeFolder, LEDGER, type Place, placeOf, placesOf, SCRATCH } from "../scripts/io/places.ts";

export interface Running extends Place {
  ledger: Glance;
}

/** Where a write to `path` would really land, even if the file, or a link's target, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const within = path === dirname(path) ? path : join(realPath(dirname(path), links), basename(path));
    const isLink = links < 40 && lstatOrNothing(within)?.isSymbolicLink();
    return isLink ? realPath(resolve(dirname(within), readlinkSync(within)), links + 1) : within;
  }
}

function lstatOrNothing(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}

function running(place: Place | undefined): Running | undefined {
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

/** Why nobody may write to `path`, if it is a ledger, a backup or evidence. Drafts in `.dev-loop/` are anyone's. */
export function protection(path: string): string | undefined {
  const checkout = checkoutOf(path);
  if (!checkout) return undefined;
  const isUnder = (folder: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const isRecord =
    isUnder(homeFolder(checkout)) || (isUnder(checkout.commonDir) && /\/dev-loop-(?:plan|made|aside)\b/.test(path));
  const isOurs =
    path === join(checkout.root, LEDGER) ||
    ["logs", "review"].some((name) => isUnder(join(checkout.root, SCRATCH, name)));
  if (!isRecord && !(isOurs && running(placeOf(checkout)))) return undefined;
  return `${path} is dev-loop's ledger or evidence, which only its scripts write. Settings are for the user to edit by hand.\nNext: dev-loop status`;
}

export function decide(permissionDecision: "deny" | "ask", permissionDecisionReason: string): Answer {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

/** A verb's command, made to run from the session's folder. */
export function from(cwd: string, { root }: Place, line: string | null): string {
  const here = checkoutOf(realPath(cwd))?.root === root;
  return `${here ? "" : `cd '${root.replaceAll("'", "'\\''")}' && `}${line ?? "dev-loop status"}`;
}

export function askFor(decisions: string[]): Answer {
  if (decisions.length === 0) return undefined;
  return decide(
    "ask",
    `${decisions.map((name) => `dev-loop ${name}`).join(", ")} is a person's decision, so it needs your approval.`,
  );
}

/** The session's plan, or the repository's only one. */
export function shownPlan(payload: Payload): Running | undefined {
  const mine = sessionPlan(payload);
  const near = mine ? [mine] : plansNear(payload.cwd);
  return near.length === 1 ? near[0] : undefined;
}
