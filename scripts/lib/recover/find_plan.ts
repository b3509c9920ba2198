// Finds the plan that `resume` is asked for, and puts its ledger and its plan file into a checkout.
// It goes by the ledger or its backup, or else by the commits.
import { join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { installPlan } from "../init/install_plan.ts";
import { findPlan, isRunning, plansOf } from "../ledger/find_plan.ts";
import { backupOf } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import { findLedger, type OpenPlan, soundLedgerIn } from "../ledger/store.ts";
import { untrustedPlanError } from "../step/consent.ts";
import { importLedger } from "../step/import_ledger.ts";
import { takeWorkLock } from "../step/open_plan.ts";
import type { Checkout } from "../system/checkout.cjs";
import { thisSession } from "../system/environment.ts";
import { readIfExists } from "../system/files.ts";
import { commitOf, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";
import { keepUnreadable } from "./damaged_ledger.ts";
import { type CommittedPlan, committedPlans } from "./from_commits.ts";
import { checkoutFor } from "./new_worktree.ts";

export interface ResumeRequest {
  slug: string | undefined;
  /** Accept the commands of a plan that came from a clone or a pull. */
  trust?: boolean;
  /** Make a new worktree even if the old one may still exist somewhere. */
  recreate?: boolean;
}

/** Returns the plan, with its work lock taken. */
export async function restorePlan(checkout: Checkout, request: ResumeRequest): Promise<OpenPlan> {
  const { slug, trust, recreate } = request;
  const plans = plansOf(checkout).filter((plan) => slug !== undefined || isRunning(plan));
  const unregistered = slug === undefined ? findLedger(join(checkout.root, LEDGER)) : undefined;
  if (unregistered && unregistered.kind !== "foreign" && plans.every(({ place }) => place)) {
    return importLedger(checkout, unregistered, trust ? "trusted" : "write");
  }

  const known = findPlan(plans, { slug, session: thisSession()?.session });
  if (!known && slug === undefined) requireOne(plans.map((plan) => plan.slug));
  if (!known) return fromCommits(checkout, request);
  await takeWorkLock({ ...(known.place ?? checkout), slug: known.slug });
  // The command that we waited for may have moved the ledger's files, or changed them.
  const ledger = soundLedgerIn(...(findPlan(plansOf(checkout), { slug: known.slug })?.ledgerFiles ?? []));
  if (!ledger) return fromCommits(known.place ?? checkout, { ...request, slug: known.slug }, { beganHere: true });

  const target = known.place ?? (await checkoutFor(checkout, ledger, { recreate }));
  await keepUnreadable(target, known.slug);
  return installPlan(target, ledger, readIfExists(backupOf({ ...target, slug: known.slug }).plan));
}

/** The commands of a plan that began in this repository are the user's own, and its work lock is held already. */
async function fromCommits(checkout: Checkout, request: ResumeRequest, { beganHere = false } = {}): Promise<OpenPlan> {
  const isWanted = ({ ledger }: CommittedPlan): boolean => {
    if (request.slug) return ledger.slug === request.slug;
    return ledger.steps.some(isOpen) || ledger.branch !== ledger.baseBranch;
  };
  const candidates = (await committedPlans(checkout)).filter(isWanted);
  requireOne(candidates.map(({ ledger }) => ledger.slug));
  const [found] = candidates;
  if (!found) {
    const why = `Cannot resume ${request.slug ?? "a plan"}: there is no backup, and no commit holds such a plan`;
    const next = beganHere ? "dev-loop init --help" : "git branch --all";
    throw new CliError(EXIT.refused, `${why}. If its branch is on the remote, fetch or switch to it`, next);
  }

  const { ledger, plan, remote } = found;
  if (!beganHere) requireTrust(ledger, request);
  const target = await checkoutFor(checkout, ledger, { remote, recreate: request.recreate });
  if (!beganHere) await takeWorkLock({ ...target, slug: ledger.slug });
  await setUpstream(target, ledger.branch);
  await keepUnreadable(target, ledger.slug);
  return installPlan(target, ledger, plan);
}

/** So that a plain `git pull` and `git push` hand the work back and forth. */
async function setUpstream({ root }: Checkout, branch: string | null): Promise<void> {
  if (branch === null || (await commitOf(root, `${branch}@{upstream}`))) return;
  // It fails where origin has no such branch, and then there is nothing to follow.
  await tryGit(root)`branch --set-upstream-to=refs/remotes/origin/${branch} ${branch}`;
}

function requireOne(slugs: string[]): void {
  const [first, second] = slugs;
  if (first === undefined || second === undefined) return;
  throw new CliError(
    EXIT.usage,
    `Cannot tell which plan to resume: ${listed(slugs)}`,
    command("dev-loop", "resume", first),
  );
}

export function requireTrust(ledger: Ledger, { trust }: ResumeRequest): void {
  if (!trust) throw untrustedPlanError(ledger, command("dev-loop", "resume", ledger.slug, "--trust"));
}
