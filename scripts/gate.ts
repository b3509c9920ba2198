#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Run the gates and the step's check on the working files.
//
// Usage: dev-loop gate
// A pass is reused while nothing changes. If a run is under way, this waits for it.
import { checkpoint, RED_RUNS_BEFORE_WAIVER } from "./lib/gates/checkpoint.ts";
import { openDoubts } from "./lib/ledger/rules/doubts.ts";
import { freshGates, openObjections } from "./lib/ledger/rules/evidence.ts";
import { isAboutGate, objectionLines } from "./lib/ledger/rules/objections.ts";
import { stepInProgress } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { afterPreCommit } from "./lib/step/make_commit.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { thisSession } from "./lib/system/environment.ts";
import { EXIT } from "./lib/system/rules/cli_error.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
const { ledger } = work;
const snapshot = await requireWorkable("run the gates", work);
const action = nextAction(snapshot);
const step = stepInProgress(ledger);
if (!step || action.kind === "held" || action.kind === "start") throw refusal("run the gates", action);
const owner = thisSession();
if (owner && owner.session !== ledger.owner?.session) await update(work, () => (ledger.owner = owner));

const hasRun = freshGates(ledger, snapshot.tree.hash, step);
const tree = hasRun ? snapshot.tree : await afterPreCommit(work, snapshot.tree);
const evidence = await checkpoint({ work, kind: "step", tree, from: ledger.head, step, retryCommand: "dev-loop gate" });

const objections = openObjections(ledger, step, evidence);
const failed = objections.filter(isAboutGate);
const others = objections.filter((objection) => !isAboutGate(objection));
const next = await nextFor(work, evidence.tree === tree.hash ? tree : undefined);
const gates = evidence.results.map(({ partial: _partial, known: _known, ran: _ran, ...shown }) => shown);
const notMeasured = ledger.probed?.fingerprint === evidence.fingerprint ? ledger.probed.notMeasured : [];
const unchecked = openDoubts(ledger).find(({ key }) => key.startsWith("clean-checkout:"))?.message;
const fields = { step: step.id, gates, objections, probes: step.probes ?? [], notMeasured, unchecked };

if (failed.length > 0) {
  if (others.length > 0) say("Also in the way:", objectionLines(others));
  const keys = failed.map(({ key }) => key).join(", ");
  if (evidence.redRuns === RED_RUNS_BEFORE_WAIVER) say(`If a gate cannot pass, a person can waive ${keys}.`);
  done(next.command, fields, EXIT.failed);
} else {
  if (next.kind !== "commit" && next.kind !== "review") say(`Step ${step.id} cannot go on yet: ${next.why}`);
  done(next.command, fields, others.length > 0 ? EXIT.person : EXIT.ok);
}
