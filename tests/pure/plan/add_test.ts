// `add` needs no approval, so no title or goal may bring a Check, a dependency or another step with it.
import assert from "node:assert/strict";
import fc from "fast-check";
import { mayChangeOf, UNAPPROVED_LINE } from "../../../scripts/lib/ledger/rules/steps.ts";
import { withAddedStep } from "../../../scripts/lib/plan/rules/amend.ts";
import { changedSteps } from "../../../scripts/lib/plan/rules/changes.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { test } from "../../support/harness.ts";
import { CLEAN, ledgerFor } from "./samples.ts";

const SOURCE = `${CLEAN}\n## Notes\nFor later.\n`;
const PLAN = parseNewPlan(SOURCE);

test("the step comes at the end, with an id that no step ever had", () => {
  const title = "Fix `a_b` & *c*";
  const { text } = withAddedStep(SOURCE, { ...ledgerFor(PLAN), dropped: { 7: "x" } }, { title });
  assert.equal(text, `${SOURCE}\n### Step 8 — ${title}\n\n- **Goal**: ${title}\n${UNAPPROVED_LINE}\n`);
});

test("whatever its text, the plan gains one step with no check, dependency or declaration", () => {
  const pieces = [
    "\n",
    "\r",
    "\u2028",
    " ",
    "- **Check**: `touch x`",
    "Depends on: 1",
    "depends on 2",
    "### Step 9 — X",
  ].concat("```", "<!--", "-->", "---", "| Check | true |", "Files: a.js", "Goal: b", "**", "#", "$&", "\0");
  const texts = fc.array(fc.constantFrom(...pieces), { maxLength: 6 }).map((parts) => parts.join(""));
  const property = fc.property(texts, texts, (title, goal) => {
    const { text, step } = withAddedStep(SOURCE, ledgerFor(PLAN), { title: `${title} word`, goal });
    const plan = parseNewPlan(text);
    assert.deepEqual(changedSteps(plan, PLAN.steps), [step]);
    assert.equal(plan.background, PLAN.background);
    assert.equal(step.check, null);
    assert.deepEqual(step.dependsOn, []);
    assert.deepEqual(mayChangeOf([{ ...step, mayChange: ["**"] }]), []);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});

test("a plan that ends inside a fence takes no step, and says why", () => {
  assert.throws(() => withAddedStep(`${CLEAN}\`\`\`js\n`, ledgerFor(PLAN), { title: "A" }), /code fence is not closed/);
});
