// How a verb gets hold of the plan in its checkout, reconciled with HEAD.
import { join } from "node:path";
import { readLedgerHeader } from "../ledger/ledger_header.ts";
import { lockOf, type PlanLocation, planLocationOf, planLocationsOf, requireCheckout } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { ledgerSettingWarnings } from "../ledger/rules/settings_keys.ts";
import { findLedger, type OpenPlan, readLedger } from "../ledger/store.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { progress, say, verbName } from "../system/cli.ts";
import { lock } from "../system/lock.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { linkOf } from "../system/worktree_links.ts";
import { putBack } from "../worktree/hide_own_files.ts";
import { bareMainError } from "../worktree/main_checkout.ts";
import { linkWorktree } from "../worktree/safekeeping/links.ts";
import { reconcile } from "./reconcile.ts";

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
export async function openWithWorkLock(): Promise<OpenPlan> {
  const place = await requirePlanLocation();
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
  let told = Date.now() - 29_000;
  await lock(lockOf(place, "work"), Infinity, () => {
    if (Date.now() - told < 30_000) return;
    told = Date.now();
    progress("Waiting: another dev-loop command is still running in this plan");
  });
  // Until git has the new path on record, its next `gc` may prune the worktree.
  if (linkOf(place) === "moved") await linkWorktree(place);
  await putBack(place);
}

async function requirePlanLocation(): Promise<PlanLocation> {
  const checkout = requireCheckout();
  const place = planLocationOf(checkout) ?? (await unregistered(checkout, "write"));
  if (place) return place;

  const running = planLocationsOf(checkout).filter(readLedgerHeader);
  const [only] = running;
  const why = `Cannot run ${verbName()} here`;
  if (only && running.length === 1) {
    const next = `${command("cd", only.root)} && ${command("dev-loop", verbName(), ...process.argv.slice(2).filter((arg) => arg !== "--json"))}`;
    throw new CliError(
      EXIT.refused,
      `${why}: plan ${only.slug} runs in ${only.root}`,
      next.includes("\n") ? command("cd", only.root) : next,
    );
  }
  const others = running.map(({ slug, root }) => `\n  ${slug} runs in ${root}`).join("");
  throw new CliError(
    EXIT.refused,
    slugsOf(checkout).length > 0
      ? `${why}: this checkout holds no plan${others}`
      : `${why}: there is no plan. /plan-init makes one`,
    "dev-loop status",
  );
}

/** A ledger that this repository has no record of: the original plugin's, or one that was copied here. */
async function unregistered(checkout: Checkout, mode: "read" | "write"): Promise<OpenPlan | undefined> {
  const found = findLedger(join(checkout.root, LEDGER));
  if (!found || found.kind === "foreign") return undefined;
  const { importLedger: takeOver } = await import("./import_ledger.ts");
  return takeOver(checkout, found, mode);
}
