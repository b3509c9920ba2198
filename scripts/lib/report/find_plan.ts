// Finds the plan that a report is about: in this checkout, in another, in its backup, or in the archive.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { type PlanEntry, plansOf } from "../ledger/list_plans.ts";
import { backupOf, homeFolder } from "../ledger/paths.ts";
import { findLedger, type OpenPlan } from "../ledger/store.ts";
import { openReadOnly } from "../step/open_plan.ts";
import type { Checkout } from "../system/checkout.cjs";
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

/** Without a slug: this checkout's plan, else the only open one, else the one that was finished last. */
export async function findPlanToReport(checkout: Checkout, slug?: string): Promise<FoundPlan> {
  const plans = plansOf(checkout);
  const named = plans.find((plan) => plan.slug === slug);
  if (named) return open(checkout, named);
  const here = await openReadOnly(checkout);
  if (here && [undefined, here.slug].includes(slug)) return inWorktree(here);
  const only = slug === undefined ? onlyPlanOf(plans) : undefined;
  if (only) return open(checkout, only);

  const archived = archivedPlans(checkout);
  const last = archived.findLast(({ ledger }) => [undefined, ledger.slug].includes(slug));
  if (last) return last;
  const known = new Set([...plans, ...archived.map(({ ledger }) => ledger)].map((plan) => plan.slug));
  if (known.size === 0) {
    throw new CliError(EXIT.refused, "Cannot report: there is no plan. /plan-init makes one", "dev-loop status");
  }
  const why = `Cannot report on "${slug}": the repository's plans are ${listed([...known], 20)}`;
  throw new CliError(EXIT.usage, why, "dev-loop status");
}

function onlyPlanOf(plans: PlanEntry[]): PlanEntry | undefined {
  const stillOpen = plans.filter(({ ledger }) => !ledger?.closed);
  const candidates = stillOpen.length > 0 ? stillOpen : plans;
  const slugs = candidates.map(({ slug }) => slug);
  if (candidates.length <= 1) return candidates[0];
  const why = `Cannot tell which plan to report on; name one of ${listed(slugs, 20)}`;
  throw new CliError(EXIT.refused, why, command("dev-loop", "report", ...slugs.slice(0, 1)));
}

async function open(checkout: Checkout, { slug, place, ledger }: PlanEntry): Promise<FoundPlan> {
  const work = place && (await openReadOnly(place));
  if (work) return inWorktree(work);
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
      const found = findLedger(join(folder, "ledger.json"));
      return found?.kind === "ours" ? [{ ledger: found.ledger, folder, isArchived: true }] : [];
    });
}
