#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Begin or resume a step, and print its brief.
//
// Usage: dev-loop start [ID] [--keep-changes]
//   ID              also resumes a blocked step, with fresh review rounds, or revives a deferred one
//   --keep-changes  take the tree's uncommitted changes into the step
import type { Step } from "../schema/ledger.ts";
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { stepById, stepInTree, unmetDependencies } from "./lib/ledger/rules/steps.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { dirtyTreeRemedy, nextAction, refusal } from "./lib/step/rules/next.ts";
import { requireWorkable } from "./lib/step/snapshot.ts";
import { takeUpStep } from "./lib/step/take_up_step.ts";
import { cli, done } from "./lib/system/cli.ts";
import { unattendedStepId } from "./lib/system/environment.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { "keep-changes": { type: "boolean" } }, 1);
const work = await openWithWorkLock();
const named = args[0] === undefined ? undefined : stepById(work.ledger, args[0]);
const snapshot = await requireWorkable("start a step", work);
const chosen = stepToStart();
const { next, fields } = await takeUpStep(work, chosen, snapshot.tree);
done(next, fields);

function stepToStart(): Step {
  const { ledger, tree } = snapshot;
  const action = nextAction(snapshot);
  // A blocked or deferred step is taken up only when it is named.
  const isDue = action.step?.status === "pending" || action.step?.status === "in-progress";
  const step = named ?? (isDue ? action.step : undefined);
  if (!step) throw refusal("start a step", action);
  const refused = (why: string, next = action.command ?? undefined): CliError =>
    new CliError(EXIT.refused, `Cannot start step ${step.id}: ${why}`, next);

  const onlyStepId = unattendedStepId();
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
  if (!current && uncommittedPaths(tree).length > 0 && !flags["keep-changes"]) {
    const { why, command } = dirtyTreeRemedy(snapshot, step);
    throw refused(why, command);
  }
  return step;
}
