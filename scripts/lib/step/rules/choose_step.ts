// Which step `start` takes up, or why it may not.
import type { Step } from "../../../../schema/ledger.ts";
import { type Snapshot, uncommittedPaths } from "../../ledger/rules/snapshot.ts";
import { stepInTree, unmetDependencies } from "../../ledger/rules/steps.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { listed } from "../../system/rules/text.ts";
import { refusal } from "./action.ts";
import { nextAction } from "./next.ts";
import { dirtyTreeRemedy } from "./obstacles.ts";

export interface StartRequest {
  named?: Step;
  keepChanges?: boolean;
  /** The one step that an unattended agent may work on. */
  onlyStepId?: string;
}

export function stepToStart(snapshot: Snapshot, { named, keepChanges, onlyStepId }: StartRequest): Step {
  const { ledger, tree } = snapshot;
  const action = nextAction(snapshot);
  // A blocked or deferred step is taken up only when it is named.
  const isDue = action.step?.status === "pending" || action.step?.status === "in-progress";
  const step = named ?? (isDue ? action.step : undefined);
  if (!step) throw refusal("start a step", action);
  const refused = (why: string, next = action.command ?? undefined): CliError =>
    new CliError(EXIT.refused, `Cannot start step ${step.id}: ${why}`, next);

  if (onlyStepId !== undefined && (String(step.id) !== onlyStepId || step.status !== "in-progress")) {
    throw refused(`this unattended session has finished with step ${onlyStepId}. End your turn`, "dev-loop status");
  }
  if (step.status === "done") {
    throw refused(`it is done. A person can redo it with \`dev-loop reopen ${step.id} --reason TEXT\``);
  }
  const unmet = unmetDependencies(ledger, step).map(({ id, status }) => `step ${id} (${status})`);
  if (unmet.length > 0) throw refused(`it depends on unfinished ${listed(unmet)}`);

  const current = stepInTree(ledger);
  if (current?.status === "in-progress" && current !== step) {
    throw refused(`step ${current.id} is in progress; finish, block or defer it first`, `dev-loop start ${current.id}`);
  }
  if (!current && uncommittedPaths(tree).length > 0 && !keepChanges) {
    const { why, command } = dirtyTreeRemedy(snapshot, step);
    throw refused(why, command);
  }
  return step;
}
