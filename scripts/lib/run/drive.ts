// Takes up one step after another, until none is left that can go on or a limit is reached.
import type { Ending } from "../../../schema/run.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import { recordOf } from "../report/rules/record.ts";
import { nextAction } from "../step/rules/next.ts";
import { CliError, messageOf } from "../system/rules/cli_error.ts";
import { oneLine } from "../system/rules/text.ts";
import { freshSnapshot } from "./plan.ts";
import { limitReached } from "./rules/account.ts";
import { stepToRun } from "./rules/attempts.ts";
import { workOn } from "./step.ts";
import { mustEnd, type UnattendedRun } from "./unattended_run.ts";

/** It returns an ending for every failure that we can name, so that what was spent is always reported. */
export async function drive(run: UnattendedRun): Promise<Ending> {
  try {
    return await workThroughSteps(run);
  } catch (error) {
    // Ctrl-C also reaches any git command of ours, which then fails.
    const interrupted = run.signal.aborted && mustEnd(run);
    if (interrupted) return interrupted;
    if (error instanceof CliError) return { reason: "failed", why: error.message, next: error.next };
    await run.notifier.ended({ reason: "failed", why: messageOf(error) }, recordOf(run.work.ledger));
    throw error;
  }
}

async function workThroughSteps(run: UnattendedRun): Promise<Ending> {
  const { ledger } = run.work;
  let stepsTaken = 0;
  let ending: Ending | undefined;
  while (true) {
    const action = nextAction(await freshSnapshot(run));
    if (!ledger.steps.some(isOpen)) {
      return { reason: "complete", why: "every step is done or deferred", next: action.command };
    }
    if (ending) return ending;

    const step = stepToRun(ledger, action);
    if (!step) {
      const why = action.kind === "blocked" ? "no step can go on without a person" : action.why;
      return { reason: "person", why, next: action.command };
    }
    const limit = mustEnd(run);
    if (limit) return limit;
    if (stepsTaken >= run.limits.steps) return limitReached(run.limits, "steps");

    stepsTaken++;
    run.display.log(`Step ${step.id}: ${oneLine(step.title)}`);
    ending = await workOn(run, step);
    run.notifier.noticeNeeds(recordOf(ledger));
  }
}
