#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Redo a done step as a new commit, and flag the steps that were built on it.
//
// Usage: dev-loop reopen ID --reason TEXT
// Its first commit stays in the history.
import { reopenPlan } from "./lib/branch/closed_plan.ts";
import { stepById } from "./lib/ledger/rules/steps.ts";
import { suspendStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { displacedBy, reopen } from "./lib/plan/rules/amend.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park } from "./lib/step/park.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { oneLine } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { reason: { type: "string" } }, 1);
const id = required("ID", args[0]);
const reason = oneLine(required("--reason", flags.reason));
const work = await openWithWorkLock();
const step = stepById(work.ledger, id);
if (step.status === "done") await reopenPlan(work, `reopen step ${id}`);
await requireWorkable(`reopen step ${id}`, work, "drift");

let flagged: number[] = [];
if (step.status === "done") {
  const trial = structuredClone(work.ledger);
  reopen(trial, stepById(trial, id), reason);
  const displaced = displacedBy(work.ledger, trial);
  if (displaced) await park(work, displaced);
  flagged = await update(work, (ledger) => {
    if (displaced) suspendStep(displaced);
    return reopen(ledger, step, reason).map((other) => other.id);
  });
} else if (!step.reopened) {
  throw new CliError(EXIT.refused, `Cannot reopen step ${id}: it is ${step.status}, not done`, "dev-loop status");
}

say(
  `Step ${step.id} is open again.`,
  ...flagged.map((other) => `Step ${other} was built on it; check it afterwards, and reopen it if need be.`),
);
done((await nextFor(work)).command, { step: step.id, flagged });
