// How a verb gets hold of the plan in its checkout, reconciled with HEAD.
import { join } from "node:path";
import { readLedgerHeader } from "../ledger/ledger_header.ts";
import { lockOf, type PlanLocation, planLocationOf, planLocationsOf, requireCheckout } from "../ledger/paths.ts";
import { reachPlan } from "../ledger/plan_from_afar.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { ledgerSettingWarnings } from "../ledger/rules/settings_keys.ts";
import { findLedger, type OpenPlan, readLedger } from "../ledger/store.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { notice, say, verbName } from "../system/cli.ts";
import { lock } from "../system/lock.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { thisSession } from "../system/session.ts";
import { linkOf } from "../system/worktree_links.ts";
import { putBack } from "../worktree/hide_own_files.ts";
import { bareMainError } from "../worktree/main_checkout.ts";
import { linkWorktree } from "../worktree/safekeeping/links.ts";
import { reconcile } from "./reconcile.ts";

const QUIET_WAIT_MS = 1000;

/** For looking only: nothing is written, and a commit that completes a step counts in memory. */
export async function openReadOnly(checkout = requireCheckout()): Promise<OpenPlan | undefined> {
  const place = planLocationOf(checkout);
  const work = place ? { ...place, ledger: readLedger(place) } : await unregistered(checkout, "read");
  if (work) await reconcile(work, "read");
  const damage = bareMainError(checkout);
  if (damage) say(damage.message, `The repair: ${damage.next}`);
  return work;
}

/** For a change to the ledger alone, which need not wait for a long gate run. */
export async function openWithoutWorkLock(): Promise<OpenPlan> {
  const place = await requirePlanLocation();
  const work = { ...place, ledger: readLedger(place) };
  await reconcile(work, "write unless busy");
  return work;
}

/** For work on the tree or the branch. One such verb runs at a time, so a suite never runs twice at once. */
export async function openWithWorkLock(slug?: string): Promise<OpenPlan> {
  const place = await requirePlanLocation(slug);
  const damage = bareMainError(place);
  if (damage) throw damage;
  await takeWorkLock(place);
  const work = { ...place, ledger: readLedger(place) };
  say(...ledgerSettingWarnings(work.ledger));
  await reconcile(work, "write");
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

async function requirePlanLocation(slug?: string): Promise<PlanLocation> {
  const checkout = requireCheckout();
  const here = planLocationOf(checkout) ?? (await unregistered(checkout, "write"));
  const place = here && [undefined, here.slug].includes(slug) ? here : reachPlan(checkout, slug);
  if (!place) throw noPlanHereError(checkout);
  return place;
}

function noPlanHereError(checkout: Checkout): CliError {
  const cannot = `Cannot run ${verbName()} here`;
  if (slugsOf(checkout).length === 0) {
    return new CliError(EXIT.refused, `${cannot}: there is no plan. /plan-init makes one`, "dev-loop status");
  }
  const places = planLocationsOf(checkout);
  if (verbName() === "finish" && places.length > 1) {
    const slugs = listed(
      places.map(({ slug }) => slug),
      20,
    );
    return new CliError(EXIT.refused, `${cannot}: name the plan with --slug, as one of ${slugs}`, "dev-loop status");
  }
  const running = places.filter(readLedgerHeader);
  const [only] = running;
  if (only && running.length === 1) {
    const args = process.argv.slice(2).filter((arg) => arg !== "--json");
    const next = `${command("cd", only.root)} && ${command("dev-loop", verbName(), ...args)}`;
    return new CliError(EXIT.refused, `${cannot}: plan ${only.slug} runs in ${only.root}`, next);
  }
  const lines = [
    `${cannot}: this checkout holds no plan`,
    ...running.map(({ slug, root }) => `  ${slug} runs in ${root}`),
  ];
  if (only && thisSession()) lines.push("Move into one with the EnterWorktree tool.");
  return new CliError(EXIT.refused, lines.join("\n"), "dev-loop status");
}

/** A ledger that this repository has no record of: the original plugin's, or one that was copied here. */
async function unregistered(checkout: Checkout, mode: "read" | "write"): Promise<OpenPlan | undefined> {
  const found = findLedger(join(checkout.root, LEDGER));
  if (!found || found.kind === "foreign") return undefined;
  const { importLedger } = await import("./import_ledger.ts");
  return importLedger(checkout, found, mode);
}
