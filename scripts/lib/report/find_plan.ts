// Finds the plan that a report is about: in this checkout, in another, in its backup, or in the archive.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { findPlan, isRunning, type KnownPlan, plansOf, unknownPlanError } from "../ledger/find_plan.ts";
import { backupOf, homeFolder } from "../ledger/paths.ts";
import { type OpenPlan, soundLedgerIn } from "../ledger/store.ts";
import { openReadOnly } from "../step/open_plan.ts";
import type { Checkout } from "../system/checkout.cjs";
import { thisSession } from "../system/environment.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";

export interface FoundPlan {
  ledger: Ledger;
  /** Where its backup and its runs' logs are. */
  folder: string;
  /** Absent where it is archived, or has lost its worktree. */
  work?: OpenPlan;
  isArchived?: boolean;
}

export function inWorktree(work: OpenPlan): FoundPlan {
  return { ledger: work.ledger, folder: backupOf(work).folder, work };
}

/** Where no plan on record fits, the archive is asked: for the named plan, or for the one that was finished last. */
export async function findPlanToReport(checkout: Checkout, slug?: string): Promise<FoundPlan> {
  const here = slug === undefined ? await openReadOnly(checkout) : undefined;
  if (here) return inWorktree(here);
  const plans = plansOf(checkout);
  const found = findPlan(plans, { slug, session: thisSession()?.session });
  if (found) return open(checkout, found);
  if (slug === undefined && plans.length > 0) {
    const slugs = (plans.some(isRunning) ? plans.filter(isRunning) : plans).map((plan) => plan.slug);
    const why = `Cannot tell which plan to report on; name one of ${listed(slugs, 20)}`;
    throw new CliError(EXIT.refused, why, command("dev-loop", "report", ...slugs.slice(0, 1)));
  }

  const archived = archivedPlans(checkout);
  const last = archived.findLast(({ ledger }) => [undefined, ledger.slug].includes(slug));
  if (last) return last;
  const known = [...plans, ...archived.map(({ ledger }) => ledger)];
  if (slug !== undefined && known.length > 0) throw unknownPlanError(slug, known);
  throw new CliError(EXIT.refused, "Cannot report: there is no plan. /plan-init makes one", "dev-loop status");
}

async function open(checkout: Checkout, { slug, place, ledgerFiles }: KnownPlan): Promise<FoundPlan> {
  const work = place && (await openReadOnly(place));
  if (work) return inWorktree(work);
  const ledger = soundLedgerIn(...ledgerFiles);
  if (ledger) return { ledger, folder: backupOf({ ...checkout, slug }).folder };
  const why = `Cannot report on ${slug}: its worktree is gone, and its ledger's backup cannot be read`;
  throw new CliError(EXIT.refused, why, command("dev-loop", "resume", slug));
}

/** Oldest first. A folder's name is the slug, then the time of its archiving in digits. */
function archivedPlans(checkout: Checkout): FoundPlan[] {
  const archive = join(homeFolder(checkout), "archive");
  const names = existsSync(archive) ? readdirSync(archive) : [];
  const timeOf = (name: string): string => name.slice(name.lastIndexOf("-"));
  return names
    .sort((a, b) => timeOf(a).localeCompare(timeOf(b)))
    .flatMap((name) => {
      const folder = join(archive, name);
      const ledger = soundLedgerIn(join(folder, "ledger.json"));
      return ledger ? [{ ledger, folder, isArchived: true }] : [];
    });
}
