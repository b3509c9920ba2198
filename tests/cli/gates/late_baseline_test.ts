// A baseline that is measured after the plan began must not turn a regression into an old failure.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { LEDGER, planOf, withPlan } from "../../support/plan.ts";

const testOf = (name, body) => `require("node:test")("${name}", () => { ${body} });\n`;
const ADDS = (path) => testOf("adds", `require("assert").equal(require("${path}")(1, 2), 3);`);
const OLD_FAILURE = testOf("was never right", "throw 1;");
const RIGHT = "module.exports = (a, b) => a + b;\n";
const WRONG = "module.exports = (a, b) => a - b;\n";
const TEST = "node --test t.js";
const BUILD = "mkdir -p dist && cp add.js dist/";

/** The test gate is added by hand, so it has no baseline. */
function addTestGate(work) {
  work.editLedger((ledger) => (ledger.gateCommands.test = TEST));
}

async function assertOnlyTheRegressionIsNew(work) {
  await work.sh("dev-loop start", 0);
  work.write("add.js", WRONG);
  assert.match((await work.dl("gate", 1)).stdout, /1 new against the baseline.*\n.*adds/);
  work.write("add.js", `${RIGHT}\n`);
  assert.match((await work.dl("gate")).stdout, /test: no new failures/);
}

test("it is measured after the earlier gates", () => {
  const files = { ".gitignore": "dist/\n", "add.js": RIGHT, "t.js": ADDS("./dist/add.js") + OLD_FAILURE };
  return withPlan({ files, flags: `--no-review --gate 'build=${BUILD}'` }, async ({ work }) => {
    addTestGate(work);
    await assertOnlyTheRegressionIsNew(work);
  });
});

test("a test that fails there only for want of an ignored fixture is no old failure", () => {
  const needsFixture = testOf("adds", 'require("assert").equal(require("./add.js")(1, 2), require("./sum.json"));');
  const files = { ".gitignore": "sum.json\n", "add.js": RIGHT, "t.js": needsFixture + OLD_FAILURE };
  return withPlan({ files }, async ({ work }) => {
    work.write("sum.json", "3");
    addTestGate(work);
    await assertOnlyTheRegressionIsNew(work);
  });
});

test("nor is one that needs build output which was made by hand from the changed source", () => {
  const files = { ".gitignore": "dist/\n", "add.js": RIGHT, "t.js": ADDS("./dist/add.js") };
  return withPlan({ files }, async ({ work }) => {
    addTestGate(work);
    await work.dl("start");
    work.write("add.js", WRONG);
    await work.sh(BUILD, 0);
    assert.match((await work.dl("gate", 1)).stdout, /at baseline, it needs dist\/add\.js/);
  });
});

test("what an earlier step broke is no old failure, in a later step or at finish", () =>
  withPlan({ files: { "add.js": RIGHT, "t.js": ADDS("./add.js") }, plan: planOf("", "") }, async ({ work }) => {
    await work.doStep({ "add.js": WRONG });
    addTestGate(work);
    await work.sh("dev-loop start && touch b", 0);
    await work.dl("gate", 1);
    await work.sh("dev-loop waive gate:test --reason later && dev-loop commit", 0);
    work.editLedger((ledger) => delete ledger.baseline.gates.test);
    await work.dl("finish merge", 1);
  }));

test("it is measured again when the setup changes", () => {
  const needsPackage = testOf("adds", 'require("assert").equal(require("./add.js")(1, 2), require("sum"));');
  const files = { ".gitignore": "node_modules/\n", "add.js": RIGHT, "t.js": needsPackage + OLD_FAILURE };
  return withPlan({ files, flags: `--no-review --gate 'test=${TEST}'` }, async ({ work }) => {
    assert.match(work.said, /red, 2 failures.*\n.*adds.*\n.*was never right/);
    work.editLedger((ledger) => (ledger.setup = "mkdir -p node_modules && echo 3 > node_modules/sum.json"));
    await assertOnlyTheRegressionIsNew(work);
  });
});

/** A runner that we cannot read. It fails the tests that `failing` lists, and writes no report while `crash` exists. */
const RUNNER = `test ! -e crash || exit 1
mkdir -p out/unit
for name in $(cat failing); do
  echo "<testsuite tests='1' failures='1'><testcase classname='Sum' name='$name'><failure message='no'/></testcase></testsuite>" > out/unit/$name.xml
done
echo "BUILD UNHAPPY"; exit 1`;

for (const report of ["out", "**/unit/*.xml"]) {
  test(`failures are read from the report ${report}, but never from one that an earlier run left`, () => {
    const plan = `---\ngates: ${JSON.stringify({ test: { run: "sh run.sh", report } })}\n---\n${planOf("")}`;
    const files = { ".gitignore": "out/\n", "run.sh": RUNNER, failing: "old" };
    return withPlan({ files, plan, flags: "--no-review" }, async ({ work }) => {
      assert.match(work.said, /Baseline test: red, 1 failure/);
      await work.sh("dev-loop start && touch crash", 0);
      assert.match((await work.dl("gate", 1)).stdout, /no report/);
      await work.sh("rm crash && echo old fresh > failing", 0);
      assert.match((await work.dl("gate", 1)).stdout, /1 new against the baseline.*\n.*fresh/);
      await work.sh("echo old > failing", 0);
      assert.match((await work.dl("gate")).stdout, /no new failures/);
    });
  });
}

test("nor is one that the plan's own commits brought before its ledger was rebuilt", () => {
  const files = { "add.js": RIGHT, "t.js": ADDS("./add.js") + OLD_FAILURE };
  return withPlan({ files, flags: `--no-review --gate 'test=${TEST}'` }, async ({ repo, work }) => {
    await work.dl("start");
    work.write("add.js", WRONG);
    await work.sh("dev-loop gate; dev-loop waive gate:test --reason 'for now' && dev-loop commit", 0);
    await repo.sh(`rm -r .git/dev-loop/plans '${work.dir}/${LEDGER}'`, 0);
    await work.sh("dev-loop resume --trust && dev-loop start && touch b", 0);
    assert.match((await work.dl("gate", 1)).stdout, /1 new against the baseline.*\n.*adds/);
  });
});

test("a red gate is not taken for cut short when a test was deleted on purpose", () => {
  const obsolete = 'const { test } = require("node:test");\ntest("obsolete", () => {});\n';
  const files = { "old.test.js": OLD_FAILURE, "gone.test.js": obsolete };
  const plan = planOf("- Delete the obsolete `gone.test.js`.");
  return withPlan({ files, plan, flags: "--no-review --gate 'test=node --test'" }, async ({ work }) => {
    await work.sh("dev-loop start && rm gone.test.js", 0);
    assert.match((await work.dl("gate")).stdout, /test: no new failures/);
    await work.sh("dev-loop commit && dev-loop verify --rerun", 0);
  });
});
