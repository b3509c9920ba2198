// A commit that dev-loop did not make is accepted only if it is exactly what passed, on exactly the accepted head.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, GATE, planOf, reviewedPlanOf, reviewWith, withPlan } from "../../support/plan.ts";

const REVIEWED = { plan: reviewedPlanOf("", ""), flags: GATE };
const PLAIN_COMMIT = "git add b && git commit -qm 'Step 1: Part 1'";

async function gated(work) {
  await work.dl("start");
  work.write("b", "b\n");
  await work.dl("gate");
}

async function assertStray(work) {
  const { json } = await work.dl("note seen --json");
  assert.match(json.next, /^dev-loop recover/);
  assert.notEqual(work.ledger().head, work.git("rev-parse", "HEAD"));
  assert.notEqual(work.statuses()[0], "done");
}

test("a plain commit of gated files completes no step until the review has passed too", () =>
  withPlan(REVIEWED, async ({ work }) => {
    await gated(work);
    await work.sh(PLAIN_COMMIT, 0);
    await assertStray(work);

    await work.dl("recover");
    await reviewWith(work);
    await work.sh(`${PLAIN_COMMIT} && dev-loop note seen`, 0);
    assert.equal(work.statuses()[0], "done");
    assert.match(work.message(), new RegExp(`^Dev-Loop-Tree: ${work.git("rev-parse", "HEAD^{tree}")}$`, "m"));
  }));

const NEAR_MISSES = {
  "on top of another commit": `git commit -q --allow-empty -m other && ${PLAIN_COMMIT}`,
  "with one more file": `touch c && git add c && ${PLAIN_COMMIT}`,
  "with a file's mode changed": `chmod +x b && ${PLAIN_COMMIT}`,
  "with a second parent": `git add b && side=$(git commit-tree -p HEAD -m side HEAD^{tree}) &&
    git reset -q --soft $(git commit-tree -p HEAD -p $side -m 'Step 1: Part 1' $(git write-tree))`,
};

test("the verified files complete no step on another parent, or with any other change", () =>
  withPlan({}, async ({ work }) => {
    await gated(work);
    const accepted = work.ledger().head;
    for (const [how, line] of Object.entries(NEAR_MISSES)) {
      await work.sh(line, 0);
      await assertStray(work).catch((cause) => assert.fail(new Error(`accepted ${how}`, { cause })));
      await work.sh(`git reset -q ${accepted} && rm -f c && chmod -x b`, 0);
    }
    await work.dl("commit");
  }));

test("the plan's trailer does not get a commit with other files accepted", () =>
  withPlan({}, async ({ work }) => {
    commitFiles(work, { b: "b\n" }, `Update the plan\n\nDev-Loop-Plan: ${work.planDoc}`);
    await assertStray(work);
  }));

test("a merge that someone commits by hand is accepted only with the files that passed", () =>
  withPlan({}, async ({ repo, work }) => {
    const accepted = work.ledger().head;
    commitFiles(repo, { broken: "" });
    await work.dl("sync", 1);
    await work.sh("git commit -qm merged && dev-loop note seen", 0);
    assert.equal(work.ledger().head, accepted, "a red merge");

    await work.dl("waive gate:test --plan-wide --reason known");
    await work.sh("git reset -q --hard HEAD^ && touch c && git merge -q --no-ff --no-commit main && git add c", 0);
    await work.sh("git commit -qm merged && dev-loop note seen", 0);
    assert.equal(work.ledger().head, accepted, "a merge with one more file");
  }));

test("commit refuses files that changed after the review", () =>
  withPlan(REVIEWED, async ({ work }) => {
    await gated(work);
    await work.dl("commit", 3);
    await reviewWith(work);
    work.write("b", "b \n");
    await work.dl("commit", 3);
    await work.dl("gate");
    assert.equal((await work.dl("commit", 3)).next, "dev-loop review");
  }));

test("commit refuses a file that is saved while it is at work", () =>
  withPlan({}, async ({ work }) => {
    await gated(work);
    // The project's Prettier runs on the plan file, between the look at the evidence and the commit.
    work.write("node_modules/.bin/prettier", "#!/bin/sh\necho late >> b\n", 0o755);
    work.write("node_modules/.gitignore", "*\n");
    assert.match((await work.dl("commit", 3)).out, /files changed after the gates ran/);
    assert.equal(work.git("rev-parse", "HEAD"), work.ledger().head);
  }));

test("a merge by hand that throws the base's changes away is not accepted on the finish's pass", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ "a.txt": "ours\n" });
    await work.dl("finish");
    const accepted = work.ledger().head;
    commitFiles(repo, { "a.txt": "theirs\n" });
    await work.dl("sync", 3);
    await work.sh("git checkout --ours a.txt && git commit -qam merged && dev-loop note seen", 0);
    assert.equal(work.ledger().head, accepted);
  }));

test("a gate that was skipped under a waiver runs once the waiver is withdrawn", () =>
  withPlan({}, async ({ work }) => {
    await work.dl("start");
    work.write("broken", "");
    await work.dl("waive gate:test --plan-wide --reason oops");
    await work.dl("gate");
    assert.equal((await work.dl("waive --undo gate:test")).next, "dev-loop gate");
    await work.dl("commit", 3);
    await work.dl("gate", 1);
  }));
