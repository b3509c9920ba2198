#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Rebuild a lost ledger or worktree, follow a rebase, or take a plan up in another clone.
//
// Usage: dev-loop resume [SLUG] [--trust]
//   --trust  accept the commands of a plan that came from a clone or a pull (a person's decision)
// It goes by the ledger's backup, or else by the plan file and the commits' trailers.
import { join } from "node:path";
import type { Ledger } from "../schema/ledger.ts";
import { installPlan, runSetupAndBaseline } from "./lib/init/install_plan.ts";
import { type PlanEntry, plansOf } from "./lib/ledger/list_plans.ts";
import { backupOf, type PlanLocation, planLocationOf, requireCheckout } from "./lib/ledger/paths.ts";
import { LEDGER } from "./lib/ledger/rules/own_files.ts";
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { findLedger, type OpenPlan, update } from "./lib/ledger/store.ts";
import { type CommittedPlan, committedPlanAt, committedPlans } from "./lib/recover/from_commits.ts";
import { checkoutFor, keepUnreadable } from "./lib/recover/restore.ts";
import { doneCount } from "./lib/report/rules/overview.ts";
import { followHistory } from "./lib/step/history.ts";
import { importLedger } from "./lib/step/import_ledger.ts";
import { takeWorkLock } from "./lib/step/open_plan.ts";
import { reconcile } from "./lib/step/reconcile.ts";
import { overlay } from "./lib/step/rules/rebuild.ts";
import { nextFor, snapshotWithoutTree } from "./lib/step/snapshot.ts";
import { untrustedPlanError } from "./lib/step/trust.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { readIfExists } from "./lib/system/files.ts";
import { git } from "./lib/system/git.ts";
import { isAncestor } from "./lib/system/git_queries.ts";
import { branchOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command, listed } from "./lib/system/rules/text.ts";
import { repairWorktrees } from "./lib/worktree/worktree.ts";

const { flags, args } = cli(import.meta.url, { trust: { type: "boolean" } }, 1);
const checkout = requireCheckout();
await repairWorktrees(checkout);
const wanted = args[0] ?? planLocationOf(checkout)?.slug;
const copied = wanted === undefined ? findLedger(join(checkout.root, LEDGER)) : undefined;
const recorded = plansOf(checkout).filter(({ slug, ledger }) => (wanted ? slug === wanted : !ledger?.closed));

let work: OpenPlan;
if (copied && copied.kind !== "foreign" && !recorded.some(({ place }) => !place)) {
  work = await importLedger(checkout, copied, flags.trust ? "trusted" : "write");
} else {
  const known = only(recorded, ({ slug }) => slug);
  if (known) await takeWorkLock({ ...(known.place ?? checkout), slug: known.slug });
  // The ledger may have changed while we waited for our turn.
  const current = plansOf(checkout).find(({ slug }) => slug === known?.slug)?.ledger;
  work = await (current ? fromRecord(current, known?.place) : fromCommits(known));
}

if ((await snapshotWithoutTree(work)).branchGone) await findBranch();
await reconcile(work, "write");
const { stray } = await snapshotWithoutTree(work);
if (stray?.kind === "relink") await followHistory(work, (ledger) => (ledger.head = stray.head));
if (stray?.kind === "pulled") await takePulled();
if (work.ledger.preparing) await runSetupAndBaseline(work).catch(explainSetup);

const { root, ledger } = work;
const next = await nextFor(work);
say(
  `Resumed plan ${ledger.slug} in ${root}: ${doneCount(ledger)} of ${ledger.steps.length} steps done.`,
  `Now: ${next.why}`,
);
const line = next.command ?? "dev-loop status";
done(root === checkout.root ? line : `${command("cd", root)} && ${line}`, {
  worktree: root,
  branch: ledger.branch,
  planDoc: ledger.planDoc,
});

function only<T>(candidates: T[], slugOf: (candidate: T) => string): T | undefined {
  if (candidates.length <= 1) return candidates[0];
  const slugs = candidates.map(slugOf);
  throw new CliError(
    EXIT.usage,
    `Cannot tell which plan to resume: ${listed(slugs)}`,
    command("dev-loop", "resume", slugs[0] ?? ""),
  );
}

async function fromRecord(ledger: Ledger, place: PlanLocation | undefined): Promise<OpenPlan> {
  const { slug } = ledger;
  const target = place ?? (await checkoutFor(checkout, ledger));
  await keepUnreadable(target, slug);
  return installPlan(target, ledger, readIfExists(backupOf({ ...target, slug }).plan));
}

/** `known` is a plan that began in this repository, so its commands are the user's own. */
async function fromCommits(known: PlanEntry | undefined): Promise<OpenPlan> {
  const all = await committedPlans(known?.place ?? checkout);
  const slug = known?.slug ?? wanted;
  const unfinished = all.filter(({ ledger }) => ledger.steps.some(isOpen) || ledger.branch !== ledger.baseBranch);
  const found = only(slug ? all.filter(({ ledger }) => ledger.slug === slug) : unfinished, ({ ledger }) => ledger.slug);
  if (!found) {
    const why = `Cannot resume${slug ? ` ${slug}` : ""}: there is no backup, and no commit holds such a plan. If its branch is on the remote, fetch or switch to it`;
    throw new CliError(EXIT.refused, why, known ? "dev-loop init --help" : "git branch --all");
  }
  if (!known) requireTrust(found);
  const target = await checkoutFor(checkout, found.ledger, found.remote);
  if (!known) await takeWorkLock({ ...target, slug: found.ledger.slug });
  await keepUnreadable(target, found.ledger.slug);
  return installPlan(target, found.ledger, found.plan);
}

/** Follows a rename. A branch that was deleted is made again, at the last accepted commit. */
async function findBranch(): Promise<void> {
  const { root, ledger } = work;
  const current = branchOf(work);
  const renamed = current !== null && current !== ledger.baseBranch && (await isAncestor(root, ledger.head, "HEAD"));
  if (renamed) await update(work, (ledger) => (ledger.branch = current));
  else await git(root)`branch ${ledger.branch ?? ""} ${ledger.head}`;
  say(`The plan runs on branch ${work.ledger.branch}.`);
}

async function takePulled(): Promise<void> {
  const pulled = await committedPlanAt(work, `refs/heads/${work.ledger.branch}`);
  if (pulled?.ledger.planDoc !== work.ledger.planDoc) {
    throw new CliError(
      EXIT.person,
      "Cannot follow the branch: its new commits belong to another plan",
      "dev-loop recover --adopt",
    );
  }
  requireTrust(pulled);
  work = await installPlan(work, overlay(work.ledger, pulled.ledger), pulled.plan);
}

function explainSetup(error: unknown): never {
  if (!(error instanceof CliError) || error.next) throw error;
  const advice = `Mend the cause, or change "setup" in ${join(work.root, LEDGER)}`;
  throw new CliError(error.exit, `${error.message}\n${advice}`, command("dev-loop", "resume", work.slug));
}

function requireTrust({ ledger }: CommittedPlan): void {
  if (!flags.trust) throw untrustedPlanError(ledger, command("dev-loop", "resume", ledger.slug, "--trust"));
}
