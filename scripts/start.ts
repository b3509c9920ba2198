#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Begin or resume a step, and print its brief.
//
// Usage: dev-loop start [ID] [--keep-changes]
//   ID              also resumes a blocked step, with fresh review rounds, or revives a deferred one
//   --keep-changes  take the tree's uncommitted changes into the step
import { isOpen, stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { beginStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { acceptedPlan } from "./lib/plan/plan_file.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park, unpark } from "./lib/step/park.ts";
import { briefOf } from "./lib/step/rules/brief.ts";
import { stepToStart } from "./lib/step/rules/choose_step.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { unattendedStepId } from "./lib/step/unattended.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { thisSession } from "./lib/system/session.ts";
import { warnOfMovedBase } from "./lib/worktree/base_branch.ts";

const { flags, args } = cli(import.meta.url, { "keep-changes": { type: "boolean" } }, 1);
const work = await openWithWorkLock();
const { ledger } = work;
const named = args[0] === undefined ? undefined : stepById(ledger, args[0]);
const snapshot = await requireWorkable("start a step", work);
const step = stepToStart(snapshot, { named, keepChanges: flags["keep-changes"], onlyStepId: unattendedStepId() });

const current = stepInTree(ledger);
const brief = briefOf(ledger, step, work.root, (await acceptedPlan(work)).background);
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
