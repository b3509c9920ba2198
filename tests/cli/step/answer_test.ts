// One command settles what blocks a step, and queues it again with its edits.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { GATE, reviewedPlanOf, reviewWith, withPlan } from "../../support/plan.ts";
import { finding } from "../../support/review.ts";

const TESTS = { "a.test.js": 'test("adds", () => {});\ntest("rounds", () => {});\n' };

test("an answer queues the step with its edits, and reaches its brief and its commit", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && echo half > b && dev-loop block --reason 'which currency?'", 0);
    await work.dl("answer 1 '<your answer>'", 2);
    await work.dl("answer 2 euros", 3);
    await work.dl("answer 1 euros", 4, { env: { DEV_LOOP_ONLY_STEP: "1" } });

    const { next } = await work.dl("answer 1 'Euros, $(always)'");
    assert.deepEqual(work.statuses(), ["pending", "pending"]);
    assert.match((await work.sh(next, 0)).out, /which currency\?[^]*Euros, \$\(always\)/);
    assert.equal(work.read("b"), "half\n");
    await work.sh("dev-loop gate && dev-loop commit", 0);
    assert.match(work.message(), /^Dev-Loop-Answer: Euros, \$\(always\)$/m);
  }));

test("waive --step accepts a parked step's objections together, and for that step alone", () =>
  withPlan({ files: TESTS }, async ({ work }) => {
    await work.dl("start");
    work.write("a.test.js", TESTS["a.test.js"].replaceAll("test(", "test.skip("));
    const keys = (await work.dl("gate --json", 4)).json.objections.map(({ key }) => key);
    assert.equal(keys.length, 2);
    work.write(".env", "PORT=1\n");
    await work.dl("block --reason 'two tests are obsolete'");
    await work.doStep({ b: "b\n" }, 2);

    await work.dl(`waive ${keys.join(" ")} file:.env --step 1 --reason obsolete`);
    assert.deepEqual(work.ledger().waivers, []);
    await work.doStep({});
    assert.equal(work.message().match(/^Dev-Loop-Waiver: skip:\w+: obsolete/gm).length, 2);
    assert.equal(work.git("show", "HEAD:.env"), "PORT=1");
  }));

test("a reviewer's open question goes into the commit, and an answer settles it afterwards", () =>
  withPlan({ plan: reviewedPlanOf(""), flags: GATE }, async ({ work }) => {
    await work.sh("dev-loop start && echo 'let b' > b.js && dev-loop gate", 0);
    await reviewWith(work, [finding("Is this break intended?", { label: "ask" })]);
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Question: f-\w+: b\.js:1: Is this break intended\?$/m);
    await work.dl("answer 1 yes");
    await work.dl("answer 1 again", 3);
    assert.deepEqual(work.statuses(), ["done"]);
  }));
