#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Begin or resume a step, and print its brief.
//
// Usage: dev-loop start [ID] [--keep-changes]
//   ID              also resumes a blocked step, with fresh review rounds, or revives a deferred one
//   --keep-changes  take the tree's uncommitted changes into the step
import { uncommittedPaths } from "./lib/ledger/rules/snapshot.ts";
import { isOpen, stepById, stepInTree, unmetDependencies } from "./lib/ledger/rules/steps.ts";
import { beginStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { briefOf } from "./lib/step/rules/brief.ts";
import { dirtyTreeRemedy, nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { unattendedStepId } from "./lib/step/unattended.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed } from "./lib/system/rules/text.ts";
import { thisSession } from "./lib/system/session.ts";
import { warnOfMovedBase } from "./lib/worktree/base_branch.ts";

const { flags, args } = cli(import.meta.url, { "keep-changes": { type: "boolean" } }, 1);
const work = await openWithWorkLock();
const { ledger } = work;
const named = args[0] === undefined ? undefined : stepById(ledger, args[0]);
const snapshot = await requireWorkable("start a step", work);
const action = nextAction(snapshot);
const current = stepInTree(ledger);

// A blocked or deferred step is taken up only when it is named.
const step = named ?? (["pending", "in-progress"].includes(action.step?.status ?? "") ? action.step : undefined);
if (!step) throw refusal("start a step", action);
const refuse = (why: string, next = action.command ?? undefined): never => {
  throw new CliError(EXIT.refused, `Cannot start step ${step.id}: ${why}`, next);
};
const only = unattendedStepId();
if (only !== undefined && (String(step.id) !== only || step.status !== "in-progress")) {
  refuse(`this unattended session has finished with step ${only}. End your turn`, "dev-loop status");
}
const unmet = unmetDependencies(ledger, step).map(({ id, status }) => `step ${id} (${status})`);
if (step.status === "done") {
  refuse(`it is done. A person can redo it with \`dev-loop reopen ${step.id} --reason TEXT\``);
}
if (unmet.length > 0) refuse(`it depends on unfinished ${listed(unmet)}`);
if (current?.status === "in-progress" && current !== step) {
  refuse(`step ${current.id} is in progress; finish, block or defer it first`, `dev-loop start ${current.id}`);
}
if (!current && uncommittedPaths(snapshot.tree).length > 0 && !flags["keep-changes"]) {
  const { why, command } = dirtyTreeRemedy(snapshot, step);
  refuse(`${why}. Remove or ignore them, or take them into the step`, command);
}

const brief = briefOf(ledger, step, work.root);
const wasParked = step.parked !== undefined;
const leaving = current !== undefined && current !== step;
if (leaving) await park(work, current);
await update(work, () => {
  beginStep(step, new Date().toISOString());
  ledger.owner = thisSession() ?? ledger.owner;
});
await unpark(work, step);

const next = await nextFor(work, leaving || wasParked ? undefined : snapshot.tree);
say(...brief);
await warnOfMovedBase(
  work,
  ledger.steps.filter((other) => other === step || isOpen(other)),
);
say(`Now: ${next.kind === "implement" ? "implement it, with tests" : next.why}`);
const { id, title, goal, check, text } = step;
done(next.command, { step: { id, title, goal, check, text }, learnings: ledger.globalLearnings, worktree: work.root });
