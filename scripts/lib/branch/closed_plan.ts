// Opens a plan again after `finish pr` or `finish keep`, so that feedback goes through the steps too.
import { uncommittedPaths } from "../ledger/rules/snapshot.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { moveHead } from "../step/history.ts";
import { obstacleOf, refusal } from "../step/rules/next.ts";
import { nextFor, strayKindOf, takeSnapshot } from "../step/snapshot.ts";
import { say } from "../system/cli.ts";
import { headOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { baseTips, fetchBase } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { howItLanded, mayHaveLanded } from "./landed.ts";

/** The plan as it would be once opened again, for looking only. Commits made while it was closed are no strays. */
export function asReopened(work: OpenPlan): OpenPlan {
  return work.ledger.closed ? { ...work, ledger: { ...work.ledger, closed: undefined, head: headOf(work) } } : work;
}

/** Does nothing to an open plan. `what` completes "Cannot …". The caller holds the work lock. */
export async function reopenPlan(work: OpenPlan, what: string): Promise<void> {
  if (!work.ledger.closed) return;
  await requireReopenable(work, what);
  await requireNotLanded(work, what);
  await acceptBranch(work, what);
  say("The plan is open again. `dev-loop finish` closes it once its steps are done.");
}

/** Runs `body` on the open plan. One that was closed is closed again afterwards, unless that would hide unfinished work. */
export async function whileOpen(work: OpenPlan, what: string, body: () => Promise<void>): Promise<void> {
  const { closed } = work.ledger;
  if (!closed) return body();
  await requireReopenable(work, what);
  await acceptBranch(work, what);
  try {
    await body();
  } finally {
    const { merging, steps, head } = work.ledger;
    if (!merging && !steps.some(isOpen) && head === headOf(work)) {
      await update(work, (ledger) => (ledger.closed = closed));
    }
  }
}

async function requireReopenable(work: OpenPlan, what: string): Promise<void> {
  const obstacle = obstacleOf(await takeSnapshot(asReopened(work)));
  if (obstacle && obstacle.kind !== "drift") throw refusal(what, obstacle);
}

/** More steps on a branch that has landed would bring its old commits into the next pull request. */
async function requireNotLanded(work: OpenPlan, what: string): Promise<void> {
  if (!mayHaveLanded(work)) return;
  const how = await howItLanded(work, work.ledger.pushed ? await fetchBase(work) : await baseTips(work));
  if (!how) return;
  const cleanUp = "dev-loop finish merge";
  const why = `Cannot ${what}: the work has landed: ${how}. \`${cleanUp}\` only cleans up, and more work takes a new plan.`;
  if (uncommittedPaths(await workingTree(work)).length === 0) throw new CliError(EXIT.refused, why, cleanUp);
  throw new CliError(EXIT.person, `${why} First, a person moves or removes the uncommitted changes.`, "git status");
}

/** Opens the plan at HEAD. The next `finish` puts the commits that were made meanwhile through the checkpoint. */
export async function acceptBranch(work: OpenPlan, what: string): Promise<void> {
  const head = headOf(work);
  if (head !== work.ledger.head && (await strayKindOf(work, head)) === "pulled") {
    await update(work, (ledger) => (ledger.closed = undefined));
    throw refusal(what, await nextFor(work));
  }
  await moveHead(work, (ledger) => (ledger.closed = undefined));
}
