#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Stop the step in progress, with a task for a person.
//
// Usage: dev-loop block --reason TEXT
// Its edits stay in the tree. `dev-loop start ID` resumes it.
import { block, stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const { flags } = cli(import.meta.url, { reason: { type: "string" } });
const reason = oneLine(required("--reason", flags.reason));
const work = await openWithoutWorkLock();
const id = stepInTree(work.ledger)?.id;
if (id === undefined) throw refusal("block a step, as none is in progress", await nextFor(work));

await update(work, (ledger) => {
  const step = stepById(ledger, id);
  if (step.status !== "done") block(step, "request", [...new Set([...(step.blocked?.tasks ?? []), reason])]);
});
say(`Step ${id} is blocked. For a person: ${reason}`, `Afterwards, /step ${id} resumes it.`);
done((await nextFor(work)).command, { step: id });
