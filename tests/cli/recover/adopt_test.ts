// An adopted commit answers for its own changes, and not for the base's.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, withPlan } from "../../support/plan.ts";

const TEST = 'test("adds", () => {\n  assert.equal(add(1, 1), 2);\n});\n';
const SKIPPED = TEST.replace("test(", "test.skip(");
const PROJECT = { files: { "base.test.js": TEST, "plan.test.js": TEST.replace("adds", "sums") } };

test("a merge by hand is judged against git's own, and what was mended is recorded", () =>
  withPlan(PROJECT, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { "base.test.js": SKIPPED });
    await work.sh("git merge -q --no-commit main; sed -i s/^test/test.skip/ plan.test.js; git commit -qam merge", 0);
    const { out } = await work.dl("recover --adopt", 4);
    assert.match(out, /plan\.test\.js/);
    assert.doesNotMatch(out, /base\.test\.js/);

    await work.sh("git checkout HEAD^ -- plan.test.js && echo mended > b && git commit -qa --amend -m merge", 0);
    await work.dl("recover --adopt");
    const [mended] = work.ledger().mendedMerges;
    assert.deepEqual(mended.files, ["b"]);
  }));

test("a rebase with a commit on top is not blamed for a test that the base skipped", () =>
  withPlan(PROJECT, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { "base.test.js": SKIPPED });
    work.git("rebase", "-q", "main");
    commitFiles(work, { c: "x" });
    await work.dl("recover --adopt");
    assert.equal(work.ledger().head, work.git("rev-parse", "HEAD"));
  }));

test("edits that belong to no step are out of the gates' sight, and come back", () =>
  withPlan({}, async ({ work }) => {
    commitFiles(work, { b: "x" });
    work.write("broken", "mine");
    await work.dl("recover --adopt");
    assert.equal(work.read("broken"), "mine");
  }));
