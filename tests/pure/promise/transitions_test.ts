// A step's status changes only by a named transition, and every way back to pending clears the same things.
import assert from "node:assert/strict";
import fc from "fast-check";
import { Step } from "../../../schema/ledger.ts";
import { gatesPassed } from "../../../scripts/lib/ledger/rules/evidence.ts";
import {
  beginStep,
  blockStep,
  deferStep,
  markDone,
  queueStep,
  reopenStep,
  returnToPending,
  suspendStep,
  unblockStep,
} from "../../../scripts/lib/ledger/rules/transitions.ts";
import { findingsWithFates } from "../../../scripts/lib/review/rules/fates.ts";
import { isVerified } from "../../../scripts/lib/review/rules/verdict.ts";
import { relink } from "../../../scripts/lib/step/history.ts";
import { completeStep, replay } from "../../../scripts/lib/step/rules/progress.ts";
import { test } from "../../support/harness.ts";
import {
  inStep,
  keyedFinding,
  ledgerOf,
  OTHER_TREE,
  recordGates,
  recordRound,
  TIME,
  TREE,
} from "../../support/ledgers.ts";

const COMMIT = "d".repeat(40);
const stored = (value) => JSON.parse(JSON.stringify(value));

/** Step 1 with all that an attempt can gather. */
function attempted() {
  const { ledger, step } = inStep();
  step.waivers.push({ key: "gate:test", reason: "fine" });
  step.dismissed.push({ key: "f-1", reason: "wrong" });
  step.probes = [{ kind: "early-check", message: "it passed before any work" }];
  recordGates(ledger, step, { outcome: "failed" });
  recordRound(ledger, step, [keyedFinding("f-1")]);
  return { ledger, step };
}

function complete(ledger, step) {
  completeStep(ledger, step, COMMIT, TIME);
  step.plainCommit = true;
  step.rebased = true;
  step.amended = true;
}

const WAYS_BACK = {
  "waiting for another step": (_, step) => suspendStep(step),
  "being reopened": (ledger, step) => {
    complete(ledger, step);
    reopenStep(step, "again");
  },
  "losing its commit": (ledger, step) => {
    complete(ledger, step);
    relink(ledger, [], "");
  },
  "being reopened in another clone": (ledger, step) => {
    complete(ledger, step);
    replay(ledger, { frontMatter: { progress: { reopened: { 1: "again" } } } }, []);
  },
};

for (const [way, goBack] of Object.entries(WAYS_BACK)) {
  test(`after ${way}, a step is as new, but for its history`, () => {
    const { ledger, step } = attempted();
    goBack(ledger, step);
    const history = { reopened: undefined, earlierCommits: undefined, findings: undefined, evidence: undefined };
    assert.deepEqual(stored({ ...step, ...history }), stored(ledgerOf().steps[0]));
    assert.equal(step.evidence?.gates, undefined);
    assert.deepEqual(step.evidence?.rounds ?? [], []);
    assert.equal(findingsWithFates(ledger, step)[0].key, "f-1", "what a reviewer said is kept");
  });
}

test("a reopened step remembers its commit, so that a rewritten branch does not make it done again", () => {
  const { ledger, step } = attempted();
  complete(ledger, step);
  reopenStep(step, "again");
  assert.deepEqual(step.earlierCommits, [COMMIT]);
  markDone(step, OTHER_TREE, TIME);
  relink(ledger, [{ hash: COMMIT, message: "Step 1: Part 1", binding: "unbound" }], "");
  assert.equal(step.status, "pending");
});

test("a queued step keeps its waivers, but needs a new review", () => {
  const { ledger, step } = attempted();
  blockStep(step, "request", ["ask"]);
  queueStep(step);
  assert.equal(step.status, "pending");
  beginStep(step, TIME);
  assert.ok(gatesPassed(ledger, TREE, step));
  assert.equal(isVerified(ledger, step, TREE), false);
});

/** Each transition, and the statuses that the verbs apply it to. */
const TRANSITIONS = [
  [(step) => beginStep(step, TIME), ["pending", "in-progress", "blocked", "deferred"]],
  [(step) => blockStep(step, "request", ["ask"]), ["in-progress", "blocked"]],
  [unblockStep, ["blocked"]],
  [queueStep, ["blocked"]],
  [(step) => deferStep(step, "later"), ["pending", "in-progress", "blocked", "deferred"]],
  [(step) => markDone(step, COMMIT, TIME), ["in-progress"]],
  [(step) => reopenStep(step, "again"), ["done"]],
  [returnToPending, ["done"]],
  [suspendStep, ["in-progress", "blocked"]],
];

test("after any transitions, a step can be stored, and holds the fields of its own status only", () => {
  const holds = (moves) => {
    const { step } = attempted();
    for (const [transition, from] of moves) {
      if (from.includes(step.status)) transition(step);
      Step.parse(step);
      assert.equal(step.blocked !== undefined, step.status === "blocked", "blocked");
      assert.equal(step.deferred !== undefined, step.status === "deferred", "deferred");
      assert.equal(step.commit !== null, step.status === "done", "commit");
      assert.equal(step.completedAt !== null, step.status === "done", "completedAt");
      if (step.status === "done") assert.equal(step.evidence, undefined);
    }
  };
  const moves = fc.array(fc.constantFrom(...TRANSITIONS), { minLength: 5, maxLength: 20 });
  fc.assert(fc.property(moves, holds), { seed: 1, numRuns: 500 });
});
