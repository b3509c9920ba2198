// What becomes of a finding: nothing that a reviewer said is lost, and nothing is called fixed that may not be.
import assert from "node:assert/strict";
import { findingsWithFates, openQuestions, settledKeys } from "../../../scripts/lib/review/rules/fates.ts";
import { test } from "../../support/harness.ts";
import { inStep, keyedFinding, OTHER_TREE, recordRound } from "../../support/ledgers.ts";

/** The fate of one finding, after `later` has had its way with the step. */
function fateAfter(more, later = (_ledger, _step) => {}) {
  const { ledger, step } = inStep();
  recordRound(ledger, step, [keyedFinding("f-1", more)]);
  later(ledger, step);
  const [{ fate, reason }] = findingsWithFates(ledger, step);
  return reason ? `${fate}: ${reason}` : fate;
}

const cleanRound = (more) => (ledger, step) => void recordRound(ledger, step, [], more);

test("a blocker is fixed once a complete round on other files does not repeat it", () => {
  assert.equal(fateAfter({}), "open");
  assert.equal(fateAfter({}, cleanRound({ tree: OTHER_TREE })), "fixed");
  assert.equal(fateAfter({}, cleanRound({ tree: OTHER_TREE, reports: {} })), "open");
  assert.equal(fateAfter({}, cleanRound({})), "open");
});

test("a question that a later round does not repeat stays open, until its code is rewritten", () => {
  assert.equal(fateAfter({ label: "ask" }, cleanRound({ tree: OTHER_TREE })), "open");
  assert.equal(fateAfter({ label: "ask" }, cleanRound({ tree: OTHER_TREE, rewritten: ["f-1"] })), "fixed");
});

test("a dismissal, a waiver and an answer are kept with their reasons", () => {
  const entry = { key: "f-1", reason: "why" };
  assert.equal(
    fateAfter({}, (_, step) => step.dismissed.push(entry)),
    "dismissed: why",
  );
  assert.equal(
    fateAfter({}, (_, step) => step.waivers.push(entry)),
    "waived: why",
  );
  const answers = [{ question: "[f-1] which?", answer: "euros", findings: ["f-1"] }];
  assert.equal(
    fateAfter({ label: "ask" }, (_, step) => (step.answers = answers)),
    "answered: euros",
  );
});

test("an out-of-scope finding is a follow-up only if it is grave enough to become a step", () => {
  assert.equal(fateAfter({ scope: "out-of-scope" }), "follow-up");
  assert.equal(fateAfter({ scope: "out-of-scope", label: "nits" }), "open");
});

test("the open questions are those that ask, or that need a person", () => {
  const { ledger, step } = inStep();
  const forPerson = keyedFinding("person", { label: "suggestion", requiresHuman: true });
  recordRound(ledger, step, [keyedFinding("ask", { label: "ask" }), forPerson, keyedFinding("nit", { label: "nits" })]);
  assert.deepEqual(
    openQuestions(ledger, step).map(({ key }) => key),
    ["ask", "person"],
  );
});

test("a finding is settled by a dismissal, a waiver or an answer", () => {
  const { ledger, step } = inStep();
  recordRound(
    ledger,
    step,
    ["dismissed", "waived", "answered", "open"].map((key) => keyedFinding(key)),
  );
  step.dismissed.push({ key: "dismissed", reason: "why" });
  step.waivers.push({ key: "waived", reason: "why" });
  step.answers = [{ question: "which?", answer: "euros", findings: ["answered"] }];
  assert.deepEqual(settledKeys(ledger, step), ["dismissed", "waived", "answered"]);
});
