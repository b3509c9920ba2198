// `add` and `amend` on a running plan, and on one that has been closed.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { planOf, withPlan } from "../../support/plan.ts";

test("add --now makes a step of the uncommitted changes, which then goes through the gates", () =>
  withPlan({}, async ({ work }) => {
    work.write("a.txt", "fixed\n");
    const { json } = await work.dl("add 'Fix the typo' --now --json");
    assert.equal(json.step.id, 3);
    assert.equal(json.next, "dev-loop gate");
    await work.sh("dev-loop gate && dev-loop commit", 0);
    assert.deepEqual(work.statuses(), ["pending", "pending", "done"]);
    assert.match(work.message(), /^Step 3: Fix the typo/);
    assert.match(work.git("show", `HEAD:${work.planDoc}`), /### Step 3 — Fix the typo/);
  }));

test("in mid-step --now is refused, and its Next: records the step without touching the evidence", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 0);
    const refused = await work.dl(`add --now --goal "it's done" -- '--force is ignored'`, 3);
    assert.match(refused.out, /step 1 is in progress/);
    assert.equal(work.ledger().steps.length, 2);
    assert.equal((await work.sh(refused.next, 0)).next, "dev-loop commit");
    assert.equal(work.ledger().steps[2].title, "--force is ignored");
    assert.equal(work.ledger().steps[2].goal, "it's done");
  }));

test("an added step cannot permit itself to delete a test, until a person amends it", () =>
  withPlan({ files: { "a.test.js": 'test("adds", () => ok(add()));\n' } }, async ({ work }) => {
    work.remove("a.test.js");
    await work.dl("add 'Delete a.test.js' --now");
    assert.match((await work.dl("gate", 4)).out, /\[deleted-test:/);
    await work.dl("amend --plan -", 0, {
      input: work.read(work.planDoc).replace(/.*along the way.*/, "- **May change**: `a.test.js`"),
    });
    await work.dl("gate");
  }));

test("add is safe to repeat", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop add Docs && dev-loop add Docs --now && dev-loop add Docs --now", 0);
    assert.deepEqual(work.statuses(), ["pending", "pending", "in-progress"]);
  }));

test("add --now leaves a blocked step's edits to that step", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop block --reason ask", 0);
    assert.match((await work.dl("add Typo --now", 3)).out, /belong to blocked step 1/);
  }));

test("add and amend open a closed plan again, and a dry run or a refusal does not", () =>
  withPlan({ plan: planOf("") }, async ({ work }) => {
    await work.doStep({ b: "x" });
    await work.dl("finish keep");
    assert.match((await work.dl("amend --plan - --dry-run", 0, { input: planOf("", "") })).out, /Added step 2/);
    await work.dl("amend --plan -", 3, { input: planOf("More.") });
    await work.dl("add '?!'", 2);
    assert.ok(work.ledger().closed, "the plan was opened");

    assert.equal((await work.dl("add Feedback")).next, "dev-loop start 2");
    await work.doStep({ c: "x" });
    await work.dl("finish keep");
    const input = `${work.read(work.planDoc)}\n### Step 3 — More\n`;
    assert.equal((await work.dl("amend --plan -", 0, { input })).next, "dev-loop start 3");
  }));
