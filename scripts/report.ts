#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Tell what happened in a plan, and what needs a person. It changes nothing.
//
// Usage: dev-loop report [SLUG|--all] [--html FILE]
//   SLUG    the plan, where the repository has several. A finished plan can be named too
//   --all   every open plan, with what needs you in any of them first
//   --html  write it as one page, with the diffs and a timeline, in place of printing it
// It works from any checkout of the repository, also while a run is at work.
import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { landedOn } from "./lib/branch/landed.ts";
import { findPlan, isRunning, type KnownPlan, openPlansOf, plansOf, unknownPlanError } from "./lib/ledger/find_plan.ts";
import { backupOf, homeFolder, requireCheckout } from "./lib/ledger/paths.ts";
import { soundLedgerIn } from "./lib/ledger/store.ts";
import { readDiffs } from "./lib/report/changes.ts";
import { type FoundPlan, type Gathered, gatherReport, inWorktree } from "./lib/report/gather.ts";
import { pageOfAll, pageOfPlan, writePage } from "./lib/report/page/page.ts";
import { type NeedOfPlan, planNeed, RUN } from "./lib/report/rules/needs.ts";
import { allPlansText, reportText, TERMINAL } from "./lib/report/rules/report_text.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { cli, done, required, say, slugFlag } from "./lib/system/cli.ts";
import { thisSession } from "./lib/system/environment.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, listed } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { all: { type: "boolean" }, html: { type: "string" } }, 1);
const named = args[0] ?? slugFlag();
if (flags.all && named !== undefined) throw new CliError(EXIT.usage, "Cannot report: give --all or a slug, not both");
const page = flags.html === undefined ? undefined : resolve(required("--html FILE", flags.html));
const checkout = requireCheckout();
await (flags.all ? reportOnAll() : reportOnOne());

async function reportOnOne(): Promise<void> {
  const plan = await gather(await findPlanToReport(named));
  if (page) await writePage(page, pageOfPlan(plan));
  else say(reportText(plan.report, TERMINAL), "");
  done(plan.next, { ...plan.report, page });
}

async function reportOnAll(): Promise<void> {
  const known = openPlansOf(checkout);
  if (known.length === 0) {
    throw new CliError(EXIT.refused, "Cannot report: there is no open plan. /plan-init makes one", "dev-loop status");
  }
  const gathered: Gathered[] = [];
  const needsYou: NeedOfPlan[] = [];
  for (const plan of known) {
    try {
      const one = await gather(await open(plan));
      gathered.push(one);
      needsYou.push(...one.report.needsYou.map((need) => ({ plan: plan.slug, ...need })));
    } catch (error) {
      if (!(error instanceof CliError)) throw error;
      const resume = command("dev-loop", "resume", plan.slug);
      needsYou.push({ plan: plan.slug, ...planNeed("The plan cannot be read", error.message, resume) });
    }
  }
  const plans = gathered.map(({ report }) => report);
  if (page) await writePage(page, pageOfAll(needsYou, gathered));
  else say(allPlansText(needsYou, plans), "");
  const commands = gathered.flatMap(({ next }) => next ?? []);
  const next = commands.some((line) => line.endsWith(RUN)) ? `${RUN} --all` : commands[0];
  done(next ?? "dev-loop status", { needsYou, plans, page });
}

async function gather(plan: FoundPlan): Promise<Gathered> {
  const gathered = await gatherReport(checkout, plan, plan.work && (await landedOn(plan.work)));
  if (page) await readDiffs(checkout.root, plan.ledger, gathered.changes);
  return gathered;
}

/** Where no plan on record fits, the archive is asked: for the named plan, or for the one that was finished last. */
async function findPlanToReport(slug?: string): Promise<FoundPlan> {
  const here = slug === undefined ? await openReadOnly(checkout) : undefined;
  if (here) return inWorktree(here);
  const plans = plansOf(checkout);
  const found = findPlan(plans, { slug, session: thisSession()?.session });
  if (found) return open(found);
  if (slug === undefined && plans.length > 0) {
    const slugs = (plans.some(isRunning) ? plans.filter(isRunning) : plans).map((plan) => plan.slug);
    const why = `Cannot tell which plan to report on; name one of ${listed(slugs, 20)}`;
    throw new CliError(EXIT.refused, why, command("dev-loop", "report", ...slugs.slice(0, 1)));
  }

  const archived = archivedPlans();
  const last = archived.findLast(({ ledger }) => [undefined, ledger.slug].includes(slug));
  if (last) return last;
  const known = [...plans, ...archived.map(({ ledger }) => ledger)];
  if (slug !== undefined && known.length > 0) throw unknownPlanError(slug, known);
  throw new CliError(EXIT.refused, "Cannot report: there is no plan. /plan-init makes one", "dev-loop status");
}

async function open({ slug, place, ledgerFiles }: KnownPlan): Promise<FoundPlan> {
  const work = place && (await openReadOnly(place));
  if (work) return inWorktree(work);
  const ledger = soundLedgerIn(...ledgerFiles);
  if (ledger) return { ledger, folder: backupOf({ ...checkout, slug }).folder };
  const why = `Cannot report on ${slug}: its worktree is gone, and its ledger's backup cannot be read`;
  throw new CliError(EXIT.refused, why, command("dev-loop", "resume", slug));
}

/** Oldest first. A folder's name is the slug, then the time of its archiving in digits. */
function archivedPlans(): FoundPlan[] {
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
