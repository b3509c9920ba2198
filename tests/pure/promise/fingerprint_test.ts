// Evidence counts only for what it was made on. Each part of the fingerprint makes it stale, and nothing else does.
import assert from "node:assert/strict";
import { gatesPassed } from "../../../scripts/lib/ledger/rules/evidence.ts";
import { blockStep } from "../../../scripts/lib/ledger/rules/transitions.ts";
import { isVerified } from "../../../scripts/lib/review/rules/verdict.ts";
import { test } from "../../support/harness.ts";
import { inStep, ledgerOf, OTHER_TREE, recordGates, recordRound, TREE } from "../../support/ledgers.ts";

function verified() {
  const { ledger, step } = inStep();
  recordGates(ledger, step);
  recordRound(ledger, step, []);
  assert.ok(isVerified(ledger, step, TREE));
  return { ledger, step };
}

const SETTINGS = {
  "a gate's command": (ledger) => (ledger.gateCommands.test = "true"),
  "a gate's name": (ledger) => (ledger.gateCommands = { unit: "npm test" }),
  "a gate's report": (ledger) => (ledger.gateOptions.test = { report: "junit.xml" }),
  "the probes' setting": (ledger) => (ledger.probes = "stop"),
  "a new gate": (ledger) => (ledger.gateCommands.lint = "npm run lint"),
};

const STEP_PARTS = {
  "a gate's quick form": (ledger) => (ledger.gateOptions.test = { quick: "true" }),
  HEAD: (ledger) => (ledger.head = OTHER_TREE),
  "the step's text": (_, step) => (step.text += "\n- and more"),
  "the step's punctuation, which only its revision shows": (_, step) => (step.revision = 1),
  "the step's title": (_, step) => (step.title = "Another"),
  "the step's check": (_, step) => (step.check = "true"),
  "the step's dependencies": (_, step) => (step.dependsOn = [3]),
  "a person's answer": (_, step) => (step.answers = [{ question: "which?", answer: "the other" }]),
};

for (const [part, change] of Object.entries({ ...SETTINGS, ...STEP_PARTS })) {
  test(`a change of ${part} makes a step's gates and review stale`, () => {
    const { ledger, step } = verified();
    change(ledger, step);
    assert.equal(gatesPassed(ledger, TREE, step), false);
    recordGates(ledger, step);
    assert.equal(isVerified(ledger, step, TREE), false, "new gates do not renew the review");
  });
}

for (const [part, change] of Object.entries(SETTINGS)) {
  test(`a change of ${part} makes a pass outside a step stale`, () => {
    const ledger = ledgerOf();
    recordGates(ledger);
    assert.ok(gatesPassed(ledger, TREE));
    change(ledger);
    assert.equal(gatesPassed(ledger, TREE), false);
  });
}

test("evidence says nothing of other files", () => {
  const { ledger, step } = verified();
  assert.equal(gatesPassed(ledger, OTHER_TREE, step), false);
  recordGates(ledger, step, { tree: OTHER_TREE });
  assert.equal(isVerified(ledger, step, OTHER_TREE), false);
});

test("a step's pass is no pass of the full gates, nor the other way round", () => {
  const { ledger, step } = verified();
  assert.equal(gatesPassed(ledger, TREE), false);
  recordGates(ledger);
  step.evidence.gates = undefined;
  assert.equal(gatesPassed(ledger, TREE, step), false);
});

test("a note or another step's change leaves evidence fresh", () => {
  const { ledger, step } = verified();
  ledger.globalLearnings.push("a note");
  ledger.steps[1].text += "\n- and more";
  assert.ok(isVerified(ledger, step, TREE));
});

test("only a step in progress is verified", () => {
  const { ledger, step } = verified();
  blockStep(step, "request", ["ask"]);
  assert.equal(isVerified(ledger, step, TREE), false);
});
