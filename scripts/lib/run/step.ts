// Takes one step as far as its attempts go. The ledger alone says how an attempt went.
import type { Step } from "../../../schema/ledger.ts";
import type { Ending } from "../../../schema/run.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import { blockStep } from "../ledger/rules/transitions.ts";
import { update } from "../ledger/store.ts";
import { park } from "../step/park.ts";
import { nextAction } from "../step/rules/next.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { attempt } from "./attempt.ts";
import { callVerb, freshSnapshot, withWorkLock } from "./plan.ts";
import { stepSessions } from "./rules/account.ts";
import { givingUpTask, progressMarkOf, stepToRun } from "./rules/attempts.ts";
import { mustEnd, saveRecord, type UnattendedRun } from "./unattended_run.ts";

/** Returns why the whole run must end, if it must. The step then stays in progress, with its edits in the tree. */
export async function workOn(run: UnattendedRun, step: Step): Promise<Ending | undefined> {
  run.sessionsBeforeStep = run.record.sessions.length;
  // Started here, the step owns the agent's edits even if the agent never calls `start`.
  if (step.status !== "in-progress" || step.parked) await callVerb(run, "start", String(step.id));
  else await commitIfVerified(run);

  const ending = await makeAttempts(run, step);
  if (step.status !== "in-progress") await leave(run, step);
  return ending;
}

async function makeAttempts(run: UnattendedRun, step: Step): Promise<Ending | undefined> {
  const { id } = step;
  let mark = progressMarkOf(await freshSnapshot(run), id);
  while (step.status === "in-progress") {
    const ending = mustEnd(run) ?? (await attempt(run, step));
    const refusedCommit = ending ? undefined : await commitIfVerified(run);
    const snapshot = await freshSnapshot(run);
    const action = nextAction(snapshot);
    if (ending || step.status !== "in-progress" || stepToRun(run.work.ledger, action) !== step) return ending;

    const why = refusedCommit ?? action.why;
    const newMark = progressMarkOf(snapshot, id);
    const task = givingUpTask(run, { action: { ...action, why }, madeProgress: newMark !== mark });
    mark = newMark;
    if (task) await update(run.work, () => blockStep(step, "request", [task]));
    else run.display.log(`Step ${id} gets another attempt: ${oneLine(why)}`);
  }
  return undefined;
}

/**
 * A verified step needs no agent, and the commit's own answer shows whether one could help. A hook's refusal is
 * returned, for the agent to mend. What only a person can mend, such as a broken signer, would stop every other step
 * too, so it is thrown and ends the run.
 */
async function commitIfVerified(run: UnattendedRun): Promise<string | undefined> {
  if (nextAction(await freshSnapshot(run)).kind !== "commit") return undefined;
  try {
    await callVerb(run, "commit");
    return undefined;
  } catch (error) {
    if (error instanceof CliError && error.exit === EXIT.failed) return error.message;
    throw error;
  }
}

/** Says how the step ended, and parks a blocked one's edits unless something else must be put right first. */
async function leave(run: UnattendedRun, step: Step): Promise<void> {
  const { work, display } = run;
  const snapshot = await freshSnapshot(run);
  const detail = step.blocked?.tasks.join("; ") ?? step.commit?.slice(0, 7) ?? "";
  display.log(`Step ${step.id} is ${step.status}: ${oneLine(detail)}`);
  if (nextAction(snapshot).kind !== "blocked" || stepInTree(work.ledger) !== step) return;

  // Once these files are parked, no look at the tree shows that they wait for a waiver.
  const session = stepSessions(run).at(-1);
  if (session) session.withheld = snapshot.tree.withheld;
  await saveRecord(run);
  await withWorkLock(run, () => park(work, step));
}
