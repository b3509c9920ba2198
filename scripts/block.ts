#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Stop the step in progress, with a task for a person.
//
// Usage: dev-loop block --reason TEXT
// Its edits stay in the tree. `dev-loop start ID` resumes it, and `dev-loop handover` commits the task for a colleague.
import { stepInTree } from "./lib/ledger/rules/steps.ts";
import { blockStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, { reason: { type: "string" } });
const reason = oneLine(required("--reason", flags.reason));
const work = await openWithoutWorkLock();
const step = stepInTree(work.ledger);
if (!step) throw refusal("block a step, as none is in progress", await nextFor(work));

await update(work, () => {
  const tasks = new Set([...(step.blocked?.tasks ?? []), reason]);
  // A commit may have completed the step while we waited for the ledger.
  if (step.status !== "done") blockStep(step, "request", [...tasks], { findings: step.blocked?.findings ?? [] });
});
say(`Step ${step.id} is blocked. For a person: ${reason}`, `Afterwards, /step ${step.id} resumes it.`);
done((await nextFor(work)).command, { step: step.id });
