#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Put a step off, with the steps that depend on it (a person's decision).
//
// Usage: dev-loop defer ID --reason TEXT
// Its edits are parked under a ref. `dev-loop start ID` revives it and brings them back.
import { dependantsOf, isOpen, stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { deferStep } from "./lib/ledger/rules/transitions.ts";
import { update } from "./lib/ledger/store.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { park } from "./lib/step/park.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, ifDryRun, required, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { oneLine, section } from "./lib/system/rules/text.ts";

const { flags, args } = cli(import.meta.url, { reason: { type: "string" } }, 1);
const id = required("ID", args[0]);
const reason = oneLine(required("--reason", flags.reason));
const work = await openWithWorkLock();
const step = stepById(work.ledger, id);
if (step.status === "done") throw new CliError(EXIT.refused, `Cannot defer step ${id}: it is done`, "dev-loop status");
await requireWorkable(`defer step ${id}`, work);

const deferred = [step, ...dependantsOf(work.ledger, step).filter(isOpen)];
await ifDryRun(() => {
  const [name, ...dependants] = deferred.map((other) => `step ${other.id} (${other.title})`);
  return [
    `The plan could finish without ${name}.`,
    ...section("Put off with it, since they depend on it", dependants, 10),
  ];
});
const current = deferred.find((candidate) => candidate === stepInTree(work.ledger));
if (current) await park(work, current);
await update(work, () => {
  for (const other of deferred) deferStep(other, other === step ? reason : `depends on step ${step.id}: ${reason}`);
});
say(...deferred.map((other) => `Deferred step ${other.id}${other === step ? "" : " with it"}: ${other.title}`));
done((await nextFor(work)).command, { deferred: deferred.map((other) => other.id) });
