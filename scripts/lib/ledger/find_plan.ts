// Which plan is meant: the one answer, for every verb and hook. It reads no more of a ledger than its header.
import { LedgerHeader } from "../../../schema/ledger_header.ts";
import { type Checkout, checkoutOf, slugsOf } from "../system/checkout.cjs";
import { thisSession } from "../system/environment.ts";
import { readIfExists } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { backupOf, ownPath, type PlanLocation, planLocationOf, planLocationsOf } from "./paths.ts";
import { LEDGER } from "./rules/own_files.ts";

/** A plan that the repository has on record, as seen from one of its checkouts. */
export interface KnownPlan {
  slug: string;
  /** Absent when its worktree is gone. */
  place?: PlanLocation;
  isHere: boolean;
  /** Its ledger, then the backup. */
  ledgerFiles: string[];
}

interface Asker {
  slug?: string;
  session?: string | null;
  /** A closed plan is as likely to be meant as an open one. */
  closedToo?: boolean;
}

/** The named plan; else this checkout's; else the one whose step the session has begun; else the only one. */
export function findPlan(plans: KnownPlan[], { slug, session, closedToo }: Asker): KnownPlan | undefined {
  if (slug !== undefined) return plans.find((plan) => plan.slug === slug);
  const here = plans.find(({ isHere }) => isHere);
  const isOwned = ({ ledgerFiles }: KnownPlan): boolean =>
    Boolean(session) && headerIn(ledgerFiles)?.owner?.session === session;
  if (here && (!isOneOff(here) || isOwned(here))) return here;
  const open = plans.filter((plan) => isRunning(plan) && !isOneOff(plan));
  const owned = open.find(isOwned);
  // A session may work on its plan from the main checkout, while another does a one-off there.
  if (here) return owned ?? here;
  const candidates = open.length > 0 && !closedToo ? open : plans.filter((plan) => !isOneOff(plan));
  return owned ?? (candidates.length === 1 ? candidates[0] : undefined);
}

export function plansOf(checkout: Checkout): KnownPlan[] {
  const places = planLocationsOf(checkout);
  const slugs = new Set([...slugsOf(checkout), ...places.map(({ slug }) => slug)]);
  return [...slugs].map((slug) => {
    const place = places.find((candidate) => candidate.slug === slug);
    const ledgerFiles = place ? ledgerFilesOf(place) : [backupOf({ ...checkout, slug }).ledger];
    return { slug, place, isHere: place?.root === checkout.root, ledgerFiles };
  });
}

/** In the order of their names. */
export function openPlansOf(checkout: Checkout): KnownPlan[] {
  return plansOf(checkout)
    .filter((plan) => isRunning(plan) && !isOneOff(plan))
    .sort((a, b) => a.slug.localeCompare(b.slug));
}

function isOneOff({ ledgerFiles }: KnownPlan): boolean {
  return headerIn(ledgerFiles)?.oneOff === true;
}

/** A ledger that cannot be read may stand for unfinished work. */
export function isRunning({ ledgerFiles }: KnownPlan): boolean {
  return !headerIn(ledgerFiles)?.closed;
}

export function unknownPlanError(slug: string, plans: { slug: string }[]): CliError {
  const slugs = listed([...new Set(plans.map((plan) => plan.slug))], 20);
  const why = `Cannot find plan "${slug}"${slugs && `: the plans are ${slugs}`}`;
  return new CliError(EXIT.usage, why, "dev-loop status");
}

/** The few facts that a guard needs of a running plan. Undefined for a closed one. */
export function readLedgerHeader(place: PlanLocation): LedgerHeader | undefined {
  const header = headerIn(ledgerFilesOf(place));
  if (!header) throw new Error(`the ledger of plan ${place.slug} and its backup are both unreadable`);
  return header.closed ? undefined : header;
}

function ledgerFilesOf(place: PlanLocation): string[] {
  return [ownPath(place, LEDGER), backupOf(place).ledger];
}

function headerIn(files: string[]): LedgerHeader | undefined {
  for (const file of files) {
    try {
      return LedgerHeader.parse(JSON.parse(readIfExists(file) ?? ""));
    } catch {
      // The verbs report a damaged ledger. A guard still has to answer.
    }
  }
  return undefined;
}

const SESSION_VERBS =
  "start gate review commit note block waive answer defer reopen amend add recover sync handover finish".split(" ");

/**
 * Whether the verb takes a plan of another checkout without being told which. `finish` always does, since it may remove
 * the worktree. In Claude Code a `cd` loses the project's deny rules and the sandbox's exemption, so there the others do too.
 */
function reachesOut(verb: string, session: Asker["session"]): boolean {
  return session ? SESSION_VERBS.includes(verb) : verb === "finish";
}

/** The checkout that a verb would work in, if it were run in `checkout`. */
export function placeFor(checkout: Checkout, verb: string, { slug, session }: Asker): PlanLocation | undefined {
  if (slug === undefined && !reachesOut(verb, session)) return planLocationOf(checkout);
  const plans = plansOf(checkout).filter(({ place }) => place);
  // A plan that `finish pr` has closed still waits for its cleanup, which must never merge another plan instead.
  const found = findPlan(plans, { slug, session, closedToo: verb === "finish" });
  if (!found && slug !== undefined) throw unknownPlanError(slug, plans);
  return found?.place;
}

/** `line`, which is meant for the checkout at `root`, as the caller has to type it: with a `cd` only if need be. */
export function commandFor(
  root: string,
  line: string,
  { cwd, session }: Asker & { cwd: string } = { cwd: process.cwd(), session: thisSession()?.session },
): string {
  const checkout = checkoutOf(cwd);
  if (checkout?.root === root || line.startsWith("cd ")) return line;
  const verb = /^dev-loop ([a-z-]+)[^&]*$/.exec(line)?.[1] ?? "";
  const plan = planLocationOf(checkoutOf(root));
  if (!checkout || !plan || !reachesOut(verb, session)) return `${command("cd", root)} && ${line}`;
  return placeFor(checkout, verb, { session })?.root === root ? line : `${line} ${command("--slug", plan.slug)}`;
}
