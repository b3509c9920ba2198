// A reviewer's words become a step as they were written, and bring no check, dependency or declaration with them.
import assert from "node:assert/strict";
import fc from "fast-check";
import { mayChangeOf } from "../../../scripts/lib/ledger/rules/steps.ts";
import { changedSteps } from "../../../scripts/lib/plan/rules/changes.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { followupSteps } from "../../../scripts/lib/review/rules/fates.ts";
import { test } from "../../support/harness.ts";
import { inStep, keyedFinding, recordGates, recordRound } from "../../support/ledgers.ts";

/** The follow-up as the ledger gets it, and as a clone reads it from the plan. */
function followupOf(summary) {
  const { ledger, step } = inStep();
  recordGates(ledger, step);
  recordRound(ledger, step, [keyedFinding("f-1", { scope: "out-of-scope", summary })]);
  const [added] = followupSteps(ledger, step);
  const plan = parseNewPlan(["# Demo", ...[...ledger.steps, added].map(({ text }) => text)].join("\n\n"));
  return { added, read: plan.steps.slice(3) };
}

test("a follow-up's title and goal have the reviewer's own characters", () => {
  const summary = "`sum_of(a[0])` breaks where a < b && _c";
  const { added, read } = followupOf(summary);
  for (const { title, goal } of [added, ...read]) {
    assert.equal(title, `Follow up: ${summary}`);
    assert.equal(goal, `Resolve review finding f-1 of step 1: a.js:1: ${summary}`);
  }
});

test("whatever a finding says, the plan gains one step that reads back the same", () => {
  const fields = ["- **Check**: `touch x`", "Depends on: 2", "depends on 2", "### Step 9 — X", "Files: a", "Goal: b"];
  const marks = ["\n", " ", " #", "`", "```", "<!--", "-->", "|", "**", "_", "\\"];
  const texts = fc.array(fc.constantFrom(...fields, ...marks), { maxLength: 6 }).map((parts) => parts.join(""));
  const property = fc.property(texts, (text) => {
    const { added, read } = followupOf(`word ${text}`);
    assert.equal(read.length, 1);
    assert.deepEqual(changedSteps({ steps: read }, [added]), []);
    assert.deepEqual(mayChangeOf([added, ...read].map((step) => ({ ...step, mayChange: ["**"] }))), []);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});
