// A review's verdict follows from its findings, and only `clean` and `followups` let a step through.
import assert from "node:assert/strict";
import fc from "fast-check";
import { beginStep } from "../../../scripts/lib/ledger/rules/transitions.ts";
import { applyVerdict, isVerified, judgeRound } from "../../../scripts/lib/review/rules/verdict.ts";
import { test } from "../../support/harness.ts";
import { inStep, keyedFinding, recordGates, recordRound, TIME, TREE } from "../../support/ledgers.ts";

const FAULT = keyedFinding("f-1");
const OTHER_FAULT = keyedFinding("f-2");
const withFault = (more) => [[{ ...FAULT, ...more }]];

/** Each row: the situation, each round's findings, the state after the last, and any review settings. */
const VERDICTS = [
  ["no finding", [[]], "clean"],
  ["no report", [null], "waiting"],
  ["a must", [[FAULT]], "fix"],
  ["a suggestion", withFault({ label: "suggestion" }), "clean"],
  ["a suggestion under blockOn: suggestion", withFault({ label: "suggestion" }), "fix", { blockOn: "suggestion" }],
  ["a must out of scope", withFault({ scope: "out-of-scope" }), "followups"],
  ["a must out of scope for a person", withFault({ scope: "out-of-scope", requiresHuman: true }), "blocked"],
  ["a must in a dependency", withFault({ scope: "dependency" }), "blocked"],
  ["a must for a person", withFault({ requiresHuman: true }), "blocked"],
  ["a must that cannot be fixed", withFault({ autoFixable: false }), "blocked"],
  ["a must with autoFix off", [[FAULT]], "blocked", { autoFix: false }],
  ["a must that was fixed", [[FAULT], []], "clean"],
  ["a round that resolves nothing", [[FAULT], [FAULT]], "blocked"],
  ["a new must", [[FAULT], [OTHER_FAULT]], "fix"],
  ["a new must at the limit", [[FAULT], [OTHER_FAULT]], "blocked", { maxRounds: 2 }],
  ["a must that returns", [[FAULT], [OTHER_FAULT], [FAULT]], "blocked", { maxRounds: 9 }],
];

for (const [situation, rounds, state, settings = {}] of VERDICTS) {
  test(`${situation} gives ${state}`, () => {
    const { ledger, step } = inStep();
    Object.assign(ledger.review, settings);
    const recorded = rounds.map((findings, index) =>
      recordRound(ledger, step, findings, { tree: String(index).repeat(40) }),
    );
    const last = recorded.at(-1);
    recordGates(ledger, step, { tree: last.tree });
    assert.equal(judgeRound(ledger, step, last).state, state);
    assert.equal(isVerified(ledger, step, last.tree), state === "clean" || state === "followups");
  });
}

test("a round waits for every reviewer", () => {
  const { ledger, step } = inStep();
  const round = recordRound(ledger, step, [], { perspectives: ["correctness", "testing"] });
  assert.deepEqual(judgeRound(ledger, step, round).missing, ["testing"]);
  assert.equal(judgeRound(ledger, step, round).state, "waiting");
});

test("a review that could not be had blocks the step", () => {
  const { ledger, step } = inStep();
  applyVerdict(ledger, step, recordRound(ledger, step, null, { unavailable: "no reviewer reports back" }));
  assert.equal(step.status, "blocked");
});

test("asking again on the same files does not get round a question for a person", () => {
  const { ledger, step } = inStep();
  applyVerdict(ledger, step, recordRound(ledger, step, [{ ...FAULT, requiresHuman: true }]));
  beginStep(step, TIME);
  assert.equal(judgeRound(ledger, step, recordRound(ledger, step, [])).state, "blocked");
});

test("a step passes exactly when each must in its scope is waived, or dismissed where no person is required", () => {
  const finding = fc.record({
    label: fc.constantFrom("must", "suggestion", "nits"),
    scope: fc.constantFrom("in-step", "out-of-scope", "dependency"),
    requiresHuman: fc.boolean(),
    autoFixable: fc.boolean(),
    answer: fc.constantFrom("none", "waivers", "dismissed"),
  });
  const isInTheWay = ({ label, scope, requiresHuman, answer }) => {
    if (label !== "must" || answer === "waivers") return false;
    return requiresHuman || (scope !== "out-of-scope" && answer !== "dismissed");
  };
  const agrees = (findings) => {
    const { ledger, step } = inStep();
    recordGates(ledger, step);
    recordRound(
      ledger,
      step,
      findings.map((more, index) => keyedFinding(`f-${index}`, more)),
    );
    for (const [index, { answer }] of findings.entries()) step[answer]?.push({ key: `f-${index}`, reason: "fine" });
    assert.equal(isVerified(ledger, step, TREE), !findings.some(isInTheWay));
  };
  fc.assert(fc.property(fc.array(finding, { maxLength: 4 }), agrees), { seed: 1, numRuns: 1000 });
});
