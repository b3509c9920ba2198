// When a verb reaches a plan from another checkout of its repository, so that its command needs no `cd`.
// `finish` always does, since it may remove the worktree. In Claude Code a `cd` loses the project's deny rules and
// the sandbox's exemption, so there every verb that works on a plan does.
import { existsSync } from "node:fs";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { rewriteNextWith, say, verbName } from "../system/cli.ts";
import { command } from "../system/rules/text.ts";
import { howToEnter, thisSession } from "../system/session.ts";
import { readLedgerHeader } from "./ledger_header.ts";
import { type PlanLocation, planLocationOf, planLocationsOf, slugFile } from "./paths.ts";

const PLAN_VERBS = "start gate review commit note block waive answer defer reopen amend add recover sync finish";
/** After these, the agent edits files. */
const OPENING_VERBS = ["start", "add"];

/** Who would run a command. */
export interface Caller {
  cwd: string;
  session: string | null | undefined;
}

/** The plan that this verb works on, although `checkout` holds none. Its `Next:` line is made to run from here. */
export function reachPlan(checkout: Checkout): PlanLocation | undefined {
  const session = thisSession()?.session;
  const place = planFromAfar(checkout, verbName(), session);
  if (!place) return undefined;
  if (session && OPENING_VERBS.includes(verbName())) say(howToEnter(place.root), "");
  rewriteNextWith((line) => (existsSync(slugFile(place)) ? commandFor(place.root, line) : line));
  return place;
}

/** The plan whose step the session owns, or else the repository's only one. */
export function planFromAfar(checkout: Checkout, verb: string, session: Caller["session"]): PlanLocation | undefined {
  const reaches = session ? PLAN_VERBS.split(" ").includes(verb) : verb === "finish";
  if (!reaches || planLocationOf(checkout)) return undefined;
  const places = planLocationsOf(checkout);
  const owned = places.find((place) => session && readLedgerHeader(place)?.owner?.session === session);
  const running = places.filter(readLedgerHeader);
  // A plan that `finish pr` has closed is still there, to be opened again or merged.
  const candidates = running.length > 0 ? running : places;
  return owned ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** `line`, which is meant for the checkout at `root`, as the caller has to type it: with a `cd` only if need be. */
export function commandFor(root: string, line: string, caller?: Caller): string {
  const { cwd, session } = caller ?? { cwd: process.cwd(), session: thisSession()?.session };
  const checkout = checkoutOf(cwd);
  if (checkout?.root === root || line.startsWith("cd ")) return line;
  const verb = /^dev-loop ([a-z-]+)[^&]*$/.exec(line)?.[1];
  const reached = checkout && verb ? planFromAfar(checkout, verb, session) : undefined;
  return reached?.root === root ? line : `${command("cd", root)} && ${line}`;
}
