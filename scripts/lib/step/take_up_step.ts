// Makes a step the one in progress, with its edits in the tree, and prints its brief. It ends `start` and `add --now`.
import type { Step } from "../../../schema/ledger.ts";
import { probeEarlyCheck } from "../gates/probes/early_check.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { isOpen, stepInTree } from "../ledger/rules/steps.ts";
import { beginStep } from "../ledger/rules/transitions.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { done, say } from "../system/cli.ts";
import { thisSession } from "../system/session.ts";
import { warnOfMovedBase } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { park } from "./park.ts";
import { briefOf } from "./rules/brief.ts";
import { nextFor } from "./snapshot.ts";
import { unpark } from "./unpark.ts";

/** Pass `tree` where the verb has just hashed the files. */
export async function takeUpStep(work: OpenPlan, step: Step, tree?: WorkingTree): Promise<void> {
  const { ledger, root } = work;
  const brief = briefOf(ledger, step, root, (await acceptedPlan(work)).background);
  const current = stepInTree(ledger);
  const toLeave = current === step ? undefined : current;
  const isFirstStart = step.startedAt === null && !step.parked;
  const filesChange = toLeave !== undefined || step.parked !== undefined;

  if (toLeave) await park(work, toLeave);
  await update(work, () => {
    beginStep(step, new Date().toISOString());
    ledger.owner = thisSession() ?? ledger.owner;
  });
  await unpark(work, step);

  const files = tree && !filesChange ? tree : await workingTree(work);
  say(...brief);
  const checkRan = isFirstStart && files.changed.length === 0 && (await probeEarlyCheck(work, step));
  const next = await nextFor(work, checkRan ? undefined : files);
  await warnOfMovedBase(work, ledger.steps.filter(isOpen));
  say(`Now: ${next.kind === "implement" ? "implement it, with tests" : next.why}`);
  const { id, title, goal, check, text } = step;
  done(next.command, { step: { id, title, goal, check, text }, learnings: ledger.globalLearnings, worktree: root });
}
