// Finds the plan that `resume` is asked for, and puts its ledger and its plan file into a checkout.
// It goes by the ledger or its backup, or else by the commits.
import { basename, join, normalize } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { installPlan } from "../init/install_plan.ts";
import { findPlan, isRunning, plansOf } from "../ledger/find_plan.ts";
import { backupOf, planLocationOf } from "../ledger/paths.ts";
import { LEDGER, roleOf } from "../ledger/rules/own_files.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import { findLedger, type OpenPlan, soundLedgerIn, unreadableLedgerError } from "../ledger/store.ts";
import { readProjectSettings } from "../plan/inputs.ts";
import { parsePlan } from "../plan/rules/parse.ts";
import { newestPlanCommit, readCommits } from "../step/history.ts";
import { importLedger } from "../step/import_ledger.ts";
import { takeWorkLock } from "../step/open_plan.ts";
import { untrustedPlanError } from "../step/plan_commands.ts";
import { newLedger, replay } from "../step/rules/progress.ts";
import { trailersIn } from "../step/rules/trailers.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { commitOf, gitLine, tryGit } from "../system/git.ts";
import { branchOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command, listed } from "../system/rules/text.ts";
import { worktreesFolder } from "../worktree/worktree.ts";
import { checkoutFor } from "./find_worktree.ts";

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
  const candidates = (await committedPlans(checkout, request.slug)).filter(isWanted);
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
  const why = `Cannot tell which plan to resume: ${listed(slugs)}`;
  throw new CliError(EXIT.usage, why, command("dev-loop", "resume", first));
}

export function requireTrust(ledger: Ledger, { trust }: ResumeRequest): void {
  if (!trust) throw untrustedPlanError(ledger, command("dev-loop", "resume", ledger.slug, "--trust"));
}

/** Before a ledger is written over a file that is not a sound ledger of ours. */
async function keepUnreadable(checkout: Checkout, slug: string): Promise<void> {
  const path = join(checkout.root, LEDGER);
  const found = findLedger(path);
  if (!found || found.kind === "ours") return;
  if (found.kind === "newer") throw unreadableLedgerError(path, found);
  // What is not even JSON is our own ledger, damaged, if this checkout is ours.
  if (found.kind === "foreign" && (!planLocationOf(checkout) || !found.why.startsWith("it is not JSON"))) {
    const why = `Cannot resume ${slug}: ${path} belongs to another tool (${found.why}); move it away`;
    throw new CliError(EXIT.refused, why, `${command("mv", "-n", path, `${path}.other`)} && dev-loop resume`);
  }
  const copy = join(backupOf({ ...checkout, slug }).folder, `ledger.damaged-${Date.now()}.json`);
  await writeAtomically(copy, readIfExists(path) ?? "");
  say(`The damaged ledger is kept at ${copy}`);
}

// Below: finding plans in the commits alone, and rebuilding their ledgers, in a fresh clone or after the backup is lost.

interface CommittedPlan {
  ledger: Ledger;
  plan: string;
  /** Where the branch exists only on the remote. */
  remote?: string;
}

/**
 * The newest plan on the current branch, on each `dev-loop` branch, and on the one that the project's `branch` setting
 * gives `slug`. A plan counts once, on its own branch if it has one.
 */
export async function committedPlans(checkout: Checkout, slug?: string): Promise<CommittedPlan[]> {
  const named = slug && (await readProjectSettings(checkout.root))?.branch?.replaceAll("{slug}", slug);
  const names = [...(named ? [named] : []), "dev-loop/", "dev-loop-*"];
  const places = ["refs/heads", "refs/remotes/origin"];
  const patterns = places.flatMap((place) => names.map((name) => `${place}/${name}`));
  const listing = await gitLine(checkout.root)`for-each-ref '--format=%(refname)' ${patterns}`;
  const refs = listing.split("\n").filter(Boolean);
  const current = branchOf(checkout);
  if (current) refs.unshift(`refs/heads/${current}`);
  const found = new Map<string, CommittedPlan>();
  for (const ref of new Set(refs)) {
    const committed = await committedPlanAt(checkout, ref);
    if (committed && !found.has(committed.ledger.slug)) found.set(committed.ledger.slug, committed);
  }
  return [...found.values()];
}

export async function committedPlanAt(checkout: Checkout, ref: string): Promise<CommittedPlan | undefined> {
  const { root } = checkout;
  if (!(await commitOf(root, ref))) return undefined;
  const newest = await newestPlanCommit(root, ref);
  const planDoc = newest && trailersIn(newest.message, "Plan").at(-1);
  // The path comes from someone else's commit, and we will write to it.
  if (!planDoc?.endsWith(".md") || roleOf(planDoc) !== "plan" || planDoc !== normalize(planDoc)) return undefined;
  const { ok, stdout: text } = await tryGit(root)`cat-file blob ${ref}:${planDoc}`;
  const plan = ok ? parsePlan(text) : undefined;
  if (!plan?.frontMatter.progress) return undefined;

  const { slug, base: baseBranch } = plan.frontMatter.progress;
  const branch = ref.replace(/^refs\/(?:heads|remotes\/origin)\//, "");
  const history = await readCommits(root, "--fixed-strings", `--grep=${basename(planDoc)}`, ref);
  const head = (await commitOf(root, `${history[0]?.hash ?? ref}^`)) ?? newest?.hash ?? "";
  const worktree = branch === branchOf(checkout) ? root : join(worktreesFolder(checkout), slug);
  const ledger = newLedger(plan, settingsFrom(plan.frontMatter), {
    project: basename(root),
    slug,
    planDoc,
    branch,
    baseBranch,
    worktree,
    head,
  });
  replay(ledger, plan, history);
  ledger.planHash = hash(text);
  return { ledger, plan: text, remote: ref.startsWith("refs/remotes/") ? ref : undefined };
}
