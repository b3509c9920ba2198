#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Run the gates and the step's check on the working files.
//
// Usage: dev-loop gate
// A pass is reused while nothing changes. If a run is under way, this waits for it.
import { checkpoint } from "./lib/gates/checkpoint.ts";
import { freshGates, openObjections } from "./lib/ledger/rules/evidence.ts";
import { isAboutGate, objectionLines } from "./lib/ledger/rules/objections.ts";
import { evidenceOf, stepInProgress } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { afterPreCommit } from "./lib/step/commit_tree.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { EXIT } from "./lib/system/rules/cli_error.ts";
import { listed } from "./lib/system/rules/text.ts";
import { thisSession } from "./lib/system/session.ts";
import { ignoredSince } from "./lib/worktree/ignored.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
const snapshot = await requireWorkable("run the gates", work);
const action = nextAction(snapshot);
const step = stepInProgress(work.ledger);
const owner = thisSession();
if (!step || action.kind === "held" || action.kind === "start") throw refusal("run the gates", action);
if (owner && owner.session !== work.ledger.owner?.session) await update(work, (ledger) => (ledger.owner = owner));

const tree = freshGates(work.ledger, snapshot.tree.hash, step)
  ? snapshot.tree
  : await afterPreCommit(work, snapshot.tree);
if (tree.skipWorktree.length > 0) {
  say(`Warning: git skips these files, so edits to them are not committed: ${listed(tree.skipWorktree)}`);
}
const before = await ignoredSince(work.root, step.startedAt);
const ignored = before.filter((path) => !step.evidence?.built?.includes(path));
if (ignored.length > 0) {
  say(`Warning: these are new, but git ignores them, so the commit will lack them: ${listed(ignored)}`);
}
const evidence = await checkpoint(
  work,
  { kind: "step", tree, from: work.ledger.head, step },
  { retryCommand: "dev-loop gate" },
);
const built = (await ignoredSince(work.root, step.startedAt)).filter((path) => !before.includes(path));
const remarks = ignored.map((path) => `${path} is new, but git ignores it, so it is not in the diff or the commit`);
if (built.length + remarks.length > 0) {
  await update(work, () => {
    (evidenceOf(step).built ??= []).push(...built);
    evidenceOf(step).gates?.remarks.push(...remarks);
  });
}

const objections = openObjections(work.ledger, step, evidence);
const failed = objections.filter(isAboutGate);
const others = objections.filter((objection) => !isAboutGate(objection));
const next = await nextFor(work, tree);
if (failed.length > 0) {
  if (others.length > 0) say("Also in the way:", objectionLines(others));
  say(`If a gate cannot pass, a person can waive ${failed.map(({ key }) => key).join(", ")}.`);
} else if (next.kind !== "commit" && next.kind !== "review") say(`Step ${step.id} cannot go on yet: ${next.why}`);

const gates = evidence.results.map(({ name, command, outcome, why, seconds, logs }) => ({
  name,
  command,
  outcome,
  why,
  seconds,
  logs,
}));
done(
  next.command,
  { step: step.id, gates, objections },
  failed.length > 0 ? EXIT.failed : objections.length > 0 ? EXIT.person : EXIT.ok,
);
