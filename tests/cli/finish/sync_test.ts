// A merge of the base walks the checkpoint. What is judged is how it differs from git's own result.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";

const FILE = "test/a.test.js";

function testOf(name, body = `assert.equal(${name}(), "${name}");`) {
  return `test("${name} works", () => {\n  ${body}\n});\n`;
}

const withTests = { plan: planOf(""), files: { [FILE]: testOf("first"), "a.txt": "a\n" } };

/** Both sides add a test at the end of one file, and `sync` stops at the conflict. */
async function conflictOfTests(repo, work) {
  await work.doStep({ [FILE]: testOf("first") + testOf("ours") });
  commitFiles(repo, { [FILE]: testOf("first") + testOf("theirs") });
  assert.match((await work.dl("sync", 3)).out, /conflicts in test\/a\.test\.js/);
}

test("a test that is skipped to get a red merge through stops sync, until a person waives it", () =>
  withPlan(
    { ...withTests, flags: `--no-review --gate "test=! grep -qs '^test(' test/b.test.js"` },
    async ({ repo, work }) => {
      await work.doStep({ b: "x" });
      commitFiles(repo, { "test/b.test.js": testOf("theirs") });
      await work.dl("sync", 1);
      work.write("test/b.test.js", testOf("theirs").replace("test(", "test.skip("));
      const [{ key, message }] = (await work.dl("sync --json", 4)).json.objections;
      assert.match(message, /"theirs works" is skipped/);

      await work.sh(`dev-loop waive '${key}' --plan-wide --reason 'being rewritten' && dev-loop sync`, 0);
      assert.match(work.message(), /^Dev-Loop-Plan-Waiver: .*being rewritten/m);
      await work.dl("verify");
    },
  ));

test("a conflict that is resolved by dropping the base's new test stops sync", () =>
  withPlan(withTests, async ({ repo, work }) => {
    await conflictOfTests(repo, work);
    work.git("checkout", "--ours", FILE);
    assert.match((await work.dl("sync", 4)).out, /"theirs works" deleted/);
  }));

test("a merge that is resolved to our side and committed by hand does not ride on an earlier pass", () =>
  withPlan(withTests, async ({ repo, work }) => {
    await work.doStep({ [FILE]: testOf("first") + testOf("ours") });
    await work.dl("finish");
    commitFiles(repo, { [FILE]: testOf("first") + testOf("theirs") });
    await work.dl("sync", 3);
    work.git("checkout", "--ours", FILE);
    work.git("commit", "-qam", "Merged");
    await work.dl("finish merge", 3);
    assert.match((await work.dl("sync", 4)).out, /"theirs works" deleted/);
  }));

test("what was mended by hand is in the ledger and in the merge's trailers", () =>
  withPlan(withTests, async ({ repo, work }) => {
    await conflictOfTests(repo, work);
    work.write(FILE, testOf("first") + testOf("ours") + testOf("theirs"));
    work.write("extra.js", "slipped in");
    await work.dl("sync");
    const commit = work.git("rev-parse", "HEAD");
    assert.deepEqual(work.ledger().mendedMerges, [{ commit, from: "main", files: ["extra.js", FILE] }]);
    assert.deepEqual(work.message().match(/(?<=^Dev-Loop-Mended: ).*/gm), ["extra.js", FILE]);
  }));

rare("a test that the base itself has deleted is no objection, and nothing counts as mended", () =>
  withPlan(withTests, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { [FILE]: "" });
    await work.dl("sync");
    assert.equal(work.ledger().mendedMerges, undefined);
  }),
);

const manifestOf = (version) => `{\n  "version": "${version}",\n  "scripts": {\n    "test": "true"\n  }\n}\n`;
const oneLiner = (value) => `test("it is right", () => assert.equal(f(), ${value}));\n`;

test("an honest resolution passes where both sides changed one test, or one line of the manifest", () => {
  const sides = (value) => ({ [FILE]: oneLiner(value), "package.json": manifestOf(`${value}.0.0`) });
  return withPlan(
    { plan: planOf(""), files: sides(1), flags: "--no-review --gate 'test=npm test'" },
    async ({ repo, work }) => {
      await work.doStep(sides(2));
      commitFiles(repo, sides(3));
      await work.dl("sync", 3);
      for (const [name, text] of Object.entries(sides(4))) work.write(name, text);
      await work.dl("sync");
    },
  );
});

rare("the user's merge and diff settings hide no conflict and change no verdict", () =>
  withPlan(withTests, async ({ repo, work }) => {
    const settings = {
      "branch.dev-loop/demo.mergeOptions": "-X ours",
      "merge.conflictStyle": "diff3",
      "diff.noprefix": "true",
      "diff.context": "0",
      "color.ui": "always",
      "apply.whitespace": "error",
    };
    for (const [key, value] of Object.entries(settings)) repo.git("config", key, value);
    await conflictOfTests(repo, work);
    work.write(FILE, testOf("first") + testOf("ours"));
    assert.match((await work.dl("sync", 4)).out, /"theirs works" deleted/);
  }),
);

rare("conflicts over a binary file, a deleted file and Latin-1 text are all recorded as mended", () => {
  const sides = (side) => ({ "logo.bin": `\0${side}`, "l'été.txt": Buffer.from(`caf\xe9 ${side}\n`, "latin1") });
  return withPlan({ plan: planOf(""), files: { ...sides("old"), gone: "x\n" } }, async ({ repo, work }) => {
    await work.doStep({ ...sides("ours"), gone: "edited\n" });
    repo.git("rm", "-q", "gone");
    commitFiles(repo, sides("theirs"));
    await work.dl("sync", 3);
    work.write("l'été.txt", sides("both")["l'été.txt"]);
    work.git("add", "logo.bin");
    work.git("rm", "-q", "gone");
    await work.dl("sync");
    assert.deepEqual(work.ledger().mendedMerges[0].files, ["gone", "l'été.txt", "logo.bin"]);
  });
});

test("a merge that version 0.1.0 left pending concludes", () =>
  withPlan(withTests, async ({ repo, work }) => {
    await work.doStep({ "a.txt": "ours\n" });
    commitFiles(repo, { "a.txt": "theirs\n" });
    await work.sh("git merge --no-commit main", 1);
    const merging = { from: "main", commit: repo.git("rev-parse", "main"), conflicts: ["a.txt"], unmarked: [] };
    work.editLedger((ledger) => (ledger.merging = merging));
    work.write("a.txt", "both\n");
    await work.dl("sync");
    assert.deepEqual(work.ledger().mendedMerges[0].files, ["a.txt"]);
  }));
