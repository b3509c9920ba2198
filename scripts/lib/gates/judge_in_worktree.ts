// Judges a tree where it was made: after the setup if that is due, with the tree staged, and on files that stay unchanged.
import type { GateResult } from "../../../schema/gates.ts";
import { gateKey, isWaived } from "../ledger/rules/objections.ts";
import { gatesOf } from "../ledger/rules/settings.ts";
import { withTreeStaged } from "../worktree/staged_for_gates.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { resultOf, skippedResult } from "./gate_results.ts";
import { type GateJudgement, judgeGates } from "./judge_gates.ts";
import { isSetupDue, trySetup } from "./prepare_checkout.ts";
import { worktreeSite } from "./run_gates.ts";
import { runInOrder } from "./run_in_order.ts";
import { setupGate } from "./setup.ts";
import type { Trial } from "./trial.ts";
import { onUnchangedFiles, refuseChanges } from "./unchanged_files.ts";

/** A setup that failed, or was waived, comes first among the results, as a gate named `setup`. */
export async function judgeInWorktree(trial: Trial, earlier: GateResult[]): Promise<GateJudgement> {
  const { work, candidate } = trial;
  const { ledger } = work;
  const setup = setupGate(ledger);
  if (!setup || !(await isSetupDue(work, candidate.tree.hash))) return judge(trial, earlier);
  if (isWaived(ledger, candidate.step, gateKey(setup.name))) {
    const { results, ran } = await judge(trial, earlier);
    return { results: [skippedResult(setup), ...results], ran };
  }

  const run = await trySetup(work, setup);
  if (run.red) {
    const { result, excerpt } = resultOf(ledger, setup, run);
    const notRun = gatesOf(ledger, candidate.step).map(skippedResult);
    return { results: [result, ...notRun], ran: new Map([[setup.name, { ...run, excerpt }]]) };
  }
  trial.notes.push(
    `Ran the setup first, since it, a manifest or a lockfile has changed (${run.seconds.toFixed(1)} s).`,
  );
  await takeSetupChanges(trial);
  return judge(trial, []);
}

/** A lockfile that the setup has brought up to date belongs in the commit, if that is still to be made. */
async function takeSetupChanges(trial: Trial): Promise<void> {
  const { candidate } = trial;
  const tree = await workingTree(trial.work);
  const isUncommitted = candidate.kind === "step" || candidate.kind === "merge";
  if (isUncommitted && !tree.unhashable && tree.withheld.length === 0) candidate.tree = tree;
  else await refuseChanges(trial);
}

function judge(trial: Trial, earlier: GateResult[]): Promise<GateJudgement> {
  const { work, candidate } = trial;
  return judgeGates(trial, earlier, (due) =>
    withTreeStaged(work, candidate.tree.hash, () =>
      onUnchangedFiles(trial, () => runInOrder(worktreeSite(work), due, work.ledger)),
    ),
  );
}
