// A waiver lifts one objection, for one step or for the plan, and withdrawing it brings the objection back.
import assert from "node:assert/strict";
import fc from "fast-check";
import { gatesPassed } from "../../../scripts/lib/ledger/rules/evidence.ts";
import { isWaived, waiversOf } from "../../../scripts/lib/ledger/rules/objections.ts";
import { applyVerdict, isVerified } from "../../../scripts/lib/review/rules/verdict.ts";
import { waive, withdrawWaiver } from "../../../scripts/lib/step/rules/waive.ts";
import { test } from "../../support/harness.ts";
import { inStep, keyedFinding, ledgerOf, recordGates, recordRound, TREE, treeOf } from "../../support/ledgers.ts";

function waiveKey(ledger, step, key, planWide = false) {
  waive(ledger, step, treeOf(), { key, reason: "fine", planWide });
}

/** A step with a red gate, a skipped test and a blocking finding. */
function objectedTo() {
  const { ledger, step } = inStep();
  recordGates(ledger, step, { outcome: "failed", objections: ["skip:1"] });
  recordRound(ledger, step, [keyedFinding("f-1")]);
  return { ledger, step };
}

test("after any waivers and withdrawals, the step is verified exactly if those in force cover every objection", () => {
  const move = fc.record({
    key: fc.constantFrom("gate:test", "skip:1", "f-1", "review", "empty-diff"),
    how: fc.constantFrom("step", "step", "plan", "undo"),
  });
  let everVerified = false;
  const agrees = (moves) => {
    const { ledger, step } = objectedTo();
    const inForce = new Set();
    for (const { key, how } of moves) {
      if (how !== "undo") {
        waiveKey(ledger, step, key, how === "plan");
        inForce.add(key);
      } else if (inForce.delete(key)) withdrawWaiver(ledger, step, treeOf(), key);
      const covered =
        inForce.has("gate:test") && inForce.has("skip:1") && (inForce.has("f-1") || inForce.has("review"));
      assert.equal(isVerified(ledger, step, TREE), covered);
      everVerified ||= covered;
    }
  };
  fc.assert(fc.property(fc.array(move, { maxLength: 12 }), agrees), { seed: 1, numRuns: 500 });
  assert.ok(everVerified);
});

test("a step's waiver holds for no other step, and not for the finish", () => {
  const { ledger, step } = objectedTo();
  waiveKey(ledger, step, "gate:test");
  assert.equal(isWaived(ledger, ledger.steps[1], "gate:test"), false);
  assert.equal(isWaived(ledger, undefined, "gate:test"), false);
});

test("a skipped gate is due again once its waiver is gone", () => {
  const { ledger, step } = inStep();
  waiveKey(ledger, step, "gate:test");
  recordGates(ledger, step, { outcome: "skipped" });
  assert.ok(gatesPassed(ledger, TREE, step));
  withdrawWaiver(ledger, step, treeOf(), "gate:test");
  assert.equal(gatesPassed(ledger, TREE, step), false);
});

test("waiving a question for a person unblocks the step, and withdrawing that blocks it again", () => {
  const { ledger, step } = inStep();
  recordGates(ledger, step);
  applyVerdict(ledger, step, recordRound(ledger, step, [keyedFinding("f-1", { requiresHuman: true })]));
  waiveKey(ledger, step, "f-1");
  assert.equal(step.status, "in-progress");
  withdrawWaiver(ledger, step, treeOf(), "f-1");
  assert.equal(step.status, "blocked");
});

test("a mistyped key waives nothing and withdraws nothing", () => {
  const { ledger, step } = objectedTo();
  assert.throws(() => waiveKey(ledger, step, "skip:2"), /no such key.*skip:1/);
  assert.throws(() => withdrawWaiver(ledger, step, treeOf(), "skip:1"), /no such waiver/);
  assert.deepEqual(waiversOf(ledger, step), []);
});

test("outside a step, a gate is waived only for the whole plan, and only when the person says so", () => {
  const ledger = ledgerOf();
  assert.throws(() => waiveKey(ledger, undefined, "gate:test"), /--plan-wide/);
  waiveKey(ledger, undefined, "gate:test", true);
  assert.ok(isWaived(ledger, undefined, "gate:test"));
});

test("a merge's objection is waived by its key", () => {
  const ledger = ledgerOf();
  recordGates(ledger, undefined, { objections: ["skip:1"] });
  assert.equal(gatesPassed(ledger, TREE), false);
  waiveKey(ledger, undefined, "skip:1");
  assert.ok(gatesPassed(ledger, TREE));
});
