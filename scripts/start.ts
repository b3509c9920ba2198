#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Begin or resume a step, and print its brief.
//
// Usage: dev-loop start [ID] [--keep-changes]
//   ID              also resumes a blocked step, with fresh review rounds, or revives a deferred one
//   --keep-changes  take the tree's uncommitted changes into the step
import { stepById } from "./lib/ledger/rules/steps.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { stepToStart } from "./lib/step/rules/choose_step.ts";
import { requireWorkable } from "./lib/step/snapshot.ts";
import { takeUpStep } from "./lib/step/take_up_step.ts";
import { unattendedStepId } from "./lib/step/unattended.ts";
import { cli } from "./lib/system/cli.ts";

const { flags, args } = cli(import.meta.url, { "keep-changes": { type: "boolean" } }, 1);
const work = await openWithWorkLock();
const named = args[0] === undefined ? undefined : stepById(work.ledger, args[0]);
const snapshot = await requireWorkable("start a step", work);
const step = stepToStart(snapshot, { named, keepChanges: flags["keep-changes"], onlyStepId: unattendedStepId() });
await takeUpStep(work, step, snapshot.tree);
