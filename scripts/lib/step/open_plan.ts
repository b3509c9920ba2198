// How a verb gets hold of its plan, reconciled with HEAD.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { commandFor, placeFor, readLedgerHeader } from "../ledger/find_plan.ts";
import {
  lockOf,
  type PlanLocation,
  planLocationOf,
  planLocationsOf,
  requireCheckout,
  slugFile,
} from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { ledgerSettingWarnings } from "../ledger/rules/settings_keys.ts";
import { findLedger, type OpenPlan, readLedger } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { notice, requirePerson, rewriteNextWith, say, slugFlag, verbArguments, verbName } from "../system/cli.ts";
import { howToEnter, isDryRun, thisSession } from "../system/environment.ts";
import { lock } from "../system/files.ts";
import { linkOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { putBack } from "../worktree/during_gates.ts";
import { linkWorktree } from "../worktree/safekeeping/links.ts";
import { reconcile } from "./reconcile.ts";

const QUIET_WAIT_MS = 1000;
/** After these, the agent edits files. */
const OPENING_VERBS = ["start", "add"];
const FOR_PLANS_ONLY = ["add", "amend", "defer", "reopen", "sync", "handover", "run"];

/** For looking only: nothing is written, and a commit that completes a step counts in memory. */
export async function openReadOnly(checkout = checkoutAskedFor()): Promise<OpenPlan | undefined> {
  const place = planLocationOf(checkout);
  const work = place ? { ...place, ledger: readLedger(place) } : await unregistered(checkout, "read");
  if (work) await reconcile(work, "read");
  return work;
}

/** For a change to the ledger alone, which need not wait for a long gate run. */
export function openWithoutWorkLock(): Promise<OpenPlan> {
  return open({ withWorkLock: false });
}

/** For work on the tree or the branch. One such verb runs at a time, so a suite never runs twice at once. */
export function openWithWorkLock(): Promise<OpenPlan> {
  return open({ withWorkLock: true });
}

async function open({ withWorkLock }: { withWorkLock: boolean }): Promise<OpenPlan> {
  if (isDryRun()) return openForDryRun();
  const checkout = requireCheckout();
  if (!planLocationOf(checkout)) await unregistered(checkout, "write");
  const place = reachPlan(checkout);
  if (!place) throw noPlanHereError(checkout);
  if (withWorkLock) await takeWorkLock(place);

  const ledger = readLedger(place);
  if (withWorkLock) say(...ledgerSettingWarnings(ledger));
  if (ledger.oneOff && FOR_PLANS_ONLY.includes(verbName())) {
    const why = `"${ledger.title}" is a one-off, and no plan. Commit it, or give it up with \`dev-loop finish discard\``;
    throw new CliError(EXIT.refused, `Cannot run ${verbName()}: ${why}`, "dev-loop status");
  }
  const work = { ...place, ledger };
  await reconcile(work, withWorkLock ? "write" : "write unless busy");
  return work;
}

/** The plan that the verb would work on, for looking only. It does not wait for a running gate. */
export async function openForDryRun(): Promise<OpenPlan> {
  const checkout = requireCheckout();
  const work = await openReadOnly(reachPlan(checkout) ?? checkout);
  if (!work) throw noPlanHereError(checkout);
  return work;
}

/** Waits for the plan's work lock, and keeps it until the process ends. */
export async function takeWorkLock(place: PlanLocation): Promise<void> {
  const release = await lock(lockOf(place, "work"), QUIET_WAIT_MS);
  if (!release) {
    notice("Waiting: another dev-loop command is still running in this plan");
    await lock(lockOf(place, "work"), Infinity);
  }
  // Until git has the new path on record, its next `gc` may prune the worktree.
  if (linkOf(place) === "moved") await linkWorktree(place);
  await putBack(place);
}

/** For a verb that also works without a plan: this checkout, or that of the plan which `--slug` names. */
export function checkoutAskedFor(): Checkout {
  const checkout = requireCheckout();
  return (slugFlag() === undefined ? undefined : reachPlan(checkout)) ?? checkout;
}

/** Where the plan is in another checkout, the verb's `Next:` line is made to run from this one. */
function reachPlan(checkout: Checkout): PlanLocation | undefined {
  const session = thisSession()?.session;
  const place = placeFor(checkout, verbName(), { slug: slugFlag(), session });
  if (!place || place.root === checkout.root) return place;
  if (planLocationOf(checkout)) requirePerson("work on another plan");
  if (session && OPENING_VERBS.includes(verbName())) say(howToEnter(place.root), "");
  rewriteNextWith((line) => (existsSync(slugFile(place)) ? commandFor(place.root, line) : line));
  return place;
}

function noPlanHereError(checkout: Checkout): CliError {
  const cannot = `Cannot run ${verbName()} here`;
  const places = planLocationsOf(checkout);
  const running = verbName() === "finish" ? places : places.filter(readLedgerHeader);
  const [only] = running;
  if (!only) return new CliError(EXIT.refused, `${cannot}: this checkout holds no plan`, "dev-loop status");
  if (running.length === 1) {
    const next = `${command("cd", only.root)} && ${command("dev-loop", verbName(), ...verbArguments())}`;
    return new CliError(EXIT.refused, `${cannot}: plan ${only.slug} runs in ${only.root}`, next);
  }
  const slugs = running.map(({ slug }) => slug);
  const lines = [
    `${cannot}: name the plan with --slug, as one of ${listed(slugs, 20)}`,
    ...running.map(({ slug, root }) => `  ${slug} runs in ${root}`),
  ];
  if (thisSession()) lines.push("Or move into one with the EnterWorktree tool.");
  return new CliError(EXIT.refused, lines.join("\n"), "dev-loop status");
}

/** A ledger that this repository has no record of: the original plugin's, or one that was copied here. */
async function unregistered(checkout: Checkout, mode: "read" | "write"): Promise<OpenPlan | undefined> {
  const found = findLedger(join(checkout.root, LEDGER));
  if (!found || found.kind === "foreign") return undefined;
  const { importLedger } = await import("./import_ledger.ts");
  return importLedger(checkout, found, mode);
}
