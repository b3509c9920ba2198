// When a verb reaches a plan from another checkout of its repository, so that its command needs no `cd`.
// `finish` always does, since it may remove the worktree. In Claude Code a `cd` loses the project's deny rules and
// the sandbox's exemption, so there every verb that works on a plan does.
import { existsSync } from "node:fs";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { rewriteNextWith, say, verbName } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { howToEnter, thisSession } from "../system/session.ts";
import { readLedgerHeader } from "./ledger_header.ts";
import { type PlanLocation, planLocationOf, planLocationsOf, slugFile } from "./paths.ts";

const PLAN_VERBS =
  "start gate review commit note block waive answer defer reopen amend add recover sync handover finish";
/** After these, the agent edits files. */
const OPENING_VERBS = ["start", "add"];

/** Who would run a command. */
export interface Caller {
  cwd: string;
  session: string | null | undefined;
}

/** The plan that this verb works on, although `checkout` does not hold it. Its `Next:` line is made to run from here. */
export function reachPlan(checkout: Checkout, slug?: string): PlanLocation | undefined {
  const session = thisSession()?.session;
  const place = slug === undefined ? planFromAfar(checkout, verbName(), session) : planNamed(checkout, slug);
  if (!place) return undefined;
  if (session && OPENING_VERBS.includes(verbName())) say(howToEnter(place.root), "");
  rewriteNextWith((line) => (existsSync(slugFile(place)) ? commandFor(place.root, line) : line));
  return place;
}

/** For `finish --slug`. */
export function planNamed(checkout: Checkout, slug: string): PlanLocation {
  const places = planLocationsOf(checkout);
  const named = places.find((place) => place.slug === slug);
  if (named) return named;
  const slugs = listed(
    places.map((place) => place.slug),
    20,
  );
  const why = `Cannot find plan "${slug}" in any checkout${slugs && `: the plans are ${slugs}`}`;
  throw new CliError(EXIT.usage, why, "dev-loop status");
}

/** The plan whose step the session owns, or else the repository's only one. */
export function planFromAfar(checkout: Checkout, verb: string, session: Caller["session"]): PlanLocation | undefined {
  const reaches = session ? PLAN_VERBS.split(" ").includes(verb) : verb === "finish";
  if (!reaches || planLocationOf(checkout)) return undefined;
  const places = planLocationsOf(checkout);
  const owned = places.find((place) => session && readLedgerHeader(place)?.owner?.session === session);
  const running = places.filter(readLedgerHeader);
  // A plan that `finish pr` has closed is still there, to be opened again. Its cleanup must never merge another.
  const candidates = running.length > 0 && verb !== "finish" ? running : places;
  return owned ?? (candidates.length === 1 ? candidates[0] : undefined);
}

/** `line`, which is meant for the checkout at `root`, as the caller has to type it: with a `cd` only if need be. */
export function commandFor(root: string, line: string, caller?: Caller): string {
  const { cwd, session } = caller ?? { cwd: process.cwd(), session: thisSession()?.session };
  const checkout = checkoutOf(cwd);
  if (checkout?.root === root || line.startsWith("cd ")) return line;
  const verb = /^dev-loop ([a-z-]+)[^&]*$/.exec(line)?.[1];
  const reached = checkout && verb ? planFromAfar(checkout, verb, session) : undefined;
  if (reached?.root === root) return line;
  const plan =
    checkout && verb === "finish" ? planLocationsOf(checkout).find((place) => place.root === root) : undefined;
  return plan ? `${line} ${command("--slug", plan.slug)}` : `${command("cd", root)} && ${line}`;
}
