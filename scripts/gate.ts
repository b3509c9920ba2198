#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Run the gates and the step's check on the working files and, once they pass, open the review round.
//
// Usage: dev-loop gate
// A pass is reused while nothing changes. If a run is under way, this waits for it.
import { checkpoint, RED_RUNS_BEFORE_WAIVER } from "./lib/gates/checkpoint.ts";
import { runCommand } from "./lib/gates/site.ts";
import { openDoubts } from "./lib/ledger/rules/doubts.ts";
import { freshGates, openObjections } from "./lib/ledger/rules/evidence.ts";
import { gateKey, isAboutGate, isWaived, objectionLines } from "./lib/ledger/rules/objections.ts";
import { gatesOf } from "./lib/ledger/rules/settings.ts";
import type { WorkingTree } from "./lib/ledger/rules/snapshot.ts";
import { stepInProgress } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { openRound, showRound } from "./lib/review/open_round.ts";
import { writePackets } from "./lib/review/packets.ts";
import { freshRound } from "./lib/review/rules/verdict.ts";
import { afterPreCommit } from "./lib/step/make_commit.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { thisSession } from "./lib/system/environment.ts";
import { changedPaths } from "./lib/system/git.ts";
import { EXIT } from "./lib/system/rules/cli_error.ts";
import { listed, plural } from "./lib/system/rules/text.ts";
import { withOwnFilesAside, withTreeStaged } from "./lib/worktree/during_gates.ts";
import { undoChanges } from "./lib/worktree/safekeeping/files.ts";
import { workingTree } from "./lib/worktree/working_tree.ts";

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
const tree = hasRun ? snapshot.tree : await afterPreCommit(work, await afterFixes(snapshot.tree));
const evidence = await checkpoint({ work, kind: "step", tree, from: ledger.head, step, retryCommand: "dev-loop gate" });

const objections = openObjections(ledger, step, evidence);
const failed = objections.filter(isAboutGate);
const others = objections.filter((objection) => !isAboutGate(objection));
const next = await nextFor(work, evidence.tree === tree.hash ? tree : undefined);
const gates = evidence.results.map(({ partial: _partial, known: _known, ran: _ran, ...shown }) => shown);
const notMeasured = ledger.probed?.fingerprint === evidence.fingerprint ? ledger.probed.notMeasured : [];
const unchecked = openDoubts(ledger).find(({ key }) => key.startsWith("clean-checkout:"))?.message;
const fields = { step: step.id, gates, objections, probes: step.probes ?? [], notMeasured, unchecked, reviewers: [] };

if (failed.length > 0) {
  if (others.length > 0) say("Also in the way:", objectionLines(others));
  const keys = failed.map(({ key }) => key).join(", ");
  if (evidence.redRuns === RED_RUNS_BEFORE_WAIVER) say(`If a gate cannot pass, a person can waive ${keys}.`);
  done(next.command, fields, EXIT.failed);
} else if (next.kind === "review") {
  const round = freshRound(ledger, step, evidence.tree) ?? (await openRound(work, step, evidence.tree));
  await writePackets(work, round);
  const [command, { reviewers }] = showRound(work, round, { again: "dev-loop commit", next: next.command });
  done(command, { ...fields, reviewers });
} else {
  if (next.kind !== "commit") say(`Step ${step.id} cannot go on yet: ${next.why}`);
  done(next.command, fields, others.length > 0 ? EXIT.person : EXIT.ok);
}

/** Runs each gate's `fix`. A formatter may well touch the whole project, so only the step's own files keep its changes. */
async function afterFixes(before: WorkingTree): Promise<WorkingTree> {
  const fixes = gatesOf(ledger).flatMap(({ name, fix, timeout }) =>
    fix && !isWaived(ledger, step, gateKey(name)) ? [{ name: `${name}-fix`, command: fix, timeout }] : [],
  );
  if (fixes.length === 0 || before.changed.length === 0) return before;
  // Whatever a fix cannot mend, its gate reports.
  const runFixes = async (): Promise<void> => {
    for (const fix of fixes) await runCommand(work, fix);
  };
  await withTreeStaged(work, before.hash, () => withOwnFilesAside(work, runFixes), { isHook: true });
  const after = await workingTree(work);
  if (after.unhashable || after.hash === before.hash) return after;

  const touched = await changedPaths(work.root, before.hash, after.hash);
  const own = touched.filter((path) => before.changed.includes(path));
  const others = touched.filter((path) => !own.includes(path));
  if (own.length > 0) say(`Fixed: ${listed(own, 5)}`);
  if (others.length === 0) return after;
  await undoChanges(work, { before: before.hash, after: after.hash }, others);
  say(
    `Undid the fix in ${plural(others.length, "file")} outside the step. It is in git tree ${after.hash.slice(0, 10)}.`,
  );
  return workingTree(work);
}
