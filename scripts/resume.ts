#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Get a plan going again: after a lost ledger, a moved or lost worktree, a switch, a rebase, or in another clone.
//
// Usage: dev-loop resume [SLUG] [--trust] [--recreate]
//   --trust     accept the commands of a plan that came from a clone or a pull (a person's decision)
//   --recreate  make a new worktree although the old one may only be out of reach; nothing of it is deleted
// It goes by the ledger's backup, or else by the plan file and the commits' trailers.
import { join } from "node:path";
import { installPlan, runSetupAndBaseline } from "./lib/init/install_plan.ts";
import { commandFor } from "./lib/ledger/find_plan.ts";
import { planLocationOf } from "./lib/ledger/paths.ts";
import { LEDGER } from "./lib/ledger/rules/own_files.ts";
import { type OpenPlan, update } from "./lib/ledger/store.ts";
import { reconnectWorktrees, startingPoint } from "./lib/recover/find_worktree.ts";
import {
  committedPlanAt,
  committedPlans,
  requireTrust,
  restorePlan,
  type ResumeRequest,
} from "./lib/recover/restore_plan.ts";
import { progressText } from "./lib/report/rules/progress.ts";
import { moveHead } from "./lib/step/history.ts";
import { openReadOnly } from "./lib/step/open_plan.ts";
import { commandLines } from "./lib/step/plan_commands.ts";
import { reconcile } from "./lib/step/reconcile.ts";
import { overlay } from "./lib/step/rules/progress.ts";
import { nextFor, snapshotWithoutTree } from "./lib/step/snapshot.ts";
import { checkoutOf } from "./lib/system/checkout.cjs";
import { cli, done, ifDryRun, say, slugFlag } from "./lib/system/cli.ts";
import { commitOf, git, isAncestor, tryGit } from "./lib/system/git.ts";
import { branchOf, headOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { section } from "./lib/system/rules/text.ts";
import { keepFilesInTheWay } from "./lib/worktree/safekeeping/files.ts";
import { keepCommit } from "./lib/worktree/safekeeping/refs.ts";

const { flags, args } = cli(import.meta.url, { trust: { type: "boolean" }, recreate: { type: "boolean" } }, 1);
const checkout = startingPoint();
const here = checkoutOf(process.cwd());
const request = { ...flags, slug: args[0] ?? slugFlag() ?? planLocationOf(here)?.slug };
await ifDryRun(commandsToTrust);

await reconnectWorktrees(checkout);
const restored = await restorePlan(checkout, request);
await returnToBranch(restored);
const work = await followCommits(restored, request);
const { root, ledger } = work;
if (ledger.preparing) await runSetupAndBaseline(work).catch(explainSetup);

const next = await nextFor(work);
say(`Resumed plan ${ledger.slug} in ${root}: ${progressText(ledger)}.`);
say(`Now: ${next.why}`);
const line = next.command ?? "dev-loop status";
const fields = { worktree: root, branch: ledger.branch, planDoc: ledger.planDoc };
done(commandFor(root, line), fields);

async function commandsToTrust(): Promise<string[]> {
  // A ledger file may have come with the clone, too.
  const copied = request.slug === undefined ? await openReadOnly(checkout) : undefined;
  const lines = (copied ? [copied] : await committedPlans(checkout, request.slug))
    .filter(({ ledger: { slug } }) => request.slug === undefined || slug === request.slug)
    .flatMap((plan) => section(`Plan ${plan.ledger.slug} may then run these here`, commandLines(plan.ledger)));
  return lines.length > 0
    ? lines
    : ["No commands were found. `dev-loop resume`, without --trust, shows any that wait."];
}

function explainSetup(error: unknown): never {
  if (!(error instanceof CliError) || error.next) throw error;
  const task = `A person mends the cause, or changes "setup" in ${join(root, LEDGER)}, and runs \`dev-loop resume\` again`;
  throw new CliError(error.exit, `${error.message}\n${task}`, "dev-loop status");
}

async function returnToBranch(work: OpenPlan): Promise<void> {
  const { operation } = await snapshotWithoutTree(work);
  const { root, ledger } = work;
  if (operation === "rebase" || ledger.closed || ledger.branch === null || ledger.branch === branchOf(work)) return;
  if (!(await commitOf(root, `refs/heads/${ledger.branch}`))) await findBranch(work);
  if (ledger.branch !== branchOf(work)) await switchBack(work, ledger.branch);
}

/** Follows a rename. A branch that was deleted is made again, at the last accepted commit. */
async function findBranch(work: OpenPlan): Promise<void> {
  const { root, ledger } = work;
  const current = branchOf(work);
  const isRenamed = current !== null && current !== ledger.baseBranch && (await isAncestor(root, ledger.head, "HEAD"));
  if (isRenamed) await update(work, () => (ledger.branch = current));
  else await git(root)`branch ${ledger.branch ?? ""} ${ledger.head}`;
  say(`The plan runs on branch ${ledger.branch}.`);
}

/** Uncommitted edits come along where git can carry them. Otherwise a person says where they belong. */
async function switchBack(work: OpenPlan, branch: string): Promise<void> {
  if (branchOf(work) === null) await keepCommit(work, headOf(work));
  if (headOf(work)) await keepFilesInTheWay(work, `refs/heads/${branch}`);
  const { ok, stderr } = await tryGit(work.root)`switch -q ${branch}`;
  if (ok) return say(`Switched back to branch ${branch}.`);
  const task = "A person clears the way, and runs `dev-loop resume` again";
  throw new CliError(
    EXIT.person,
    `Cannot go back to branch ${branch}. ${task}. Git says:\n${stderr.trim()}`,
    "git status",
  );
}

/** Returns the plan as the branch's commits now have it. */
async function followCommits(work: OpenPlan, request: ResumeRequest): Promise<OpenPlan> {
  await reconcile(work, "write");
  const { stray, branch } = await snapshotWithoutTree(work);
  if (work.ledger.branch !== null && branch !== work.ledger.branch) return work;
  if (stray?.kind === "relink") await moveHead(work);
  if (stray?.kind !== "pulled") return work;

  const pulled = await committedPlanAt(work, `refs/heads/${work.ledger.branch}`);
  if (pulled?.ledger.planDoc !== work.ledger.planDoc) {
    const why = "Cannot follow the branch: its new commits belong to another plan";
    throw new CliError(EXIT.person, why, "dev-loop recover --adopt");
  }
  requireTrust(pulled.ledger, request);
  return installPlan(work, overlay(work.ledger, pulled.ledger), pulled.plan);
}
