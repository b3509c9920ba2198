// A baseline that is measured after the plan began must not turn a regression into an old failure.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, LEDGER, planOf, withPlan } from "../../support/plan.ts";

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

const doubtsAtFinish = async (work) => (await work.dl("finish merge --json", 4)).json.objections.map(({ key }) => key);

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

test("where no test passes on the base either, that is a doubt which knownRed does not cover", () => {
  const gates = JSON.stringify({ test: { run: TEST, knownRed: true } });
  const plan = `---\ngates: ${gates}\n---\n${planOf("")}`;
  return withPlan({ files: { "t.js": OLD_FAILURE }, plan, flags: "--no-review" }, async ({ work }) => {
    await work.doStep({ b: "x" });
    assert.deepEqual(await doubtsAtFinish(work), ["baseline:test"]);
  });
});

test("knownRed accepts the old failures, and otherwise one waiver does", async () => {
  for (const knownRed of [true, false]) {
    const plan = `---\ngates: ${JSON.stringify({ test: { run: TEST, knownRed } })}\n---\n${planOf("")}`;
    const files = { "add.js": RIGHT, "t.js": ADDS("./add.js") + OLD_FAILURE };
    await withPlan({ files, plan, flags: "--no-review" }, async ({ work }) => {
      if (!knownRed) await work.dl("waive baseline:test --plan-wide --reason 'red for years'");
      await work.doStep({ b: "x" });
      await work.dl("finish merge");
    });
  }
});

const NEEDS_SERVICE = testOf(
  "adds",
  'require("assert").equal(require("./add.js")(1, 2), require(process.env.HOME + "/db"));',
);
const SERVED = {
  files: { "add.js": RIGHT, "t.js": NEEDS_SERVICE + testOf("loads", "") },
  plan: `---\nprobes: "off"\ngates: ${JSON.stringify({ test: { run: TEST, knownRed: true } })}\n---\n${planOf("")}`,
  flags: "--no-review",
};

test("a test that failed for want of a service is no old failure once it fails for another reason", () =>
  withPlan(SERVED, async ({ box, work }) => {
    box.at("home").write("db.json", "3");
    await work.dl("start");
    work.write("add.js", WRONG);
    assert.match((await work.dl("gate", 1)).stdout, /adds/);
  }));

test("nor does it land if the service is back only at finish", () =>
  withPlan(SERVED, async ({ box, work }) => {
    await work.doStep({ "add.js": WRONG });
    box.at("home").write("db.json", "3");
    await work.dl("finish merge", 1);
  }));

test("red tests can be turned green step by step, and then no doubt is left", () => {
  const needs = (name) => testOf(name, `require("./${name}.json");`);
  const options = { files: { "t.js": needs("a") + needs("b") }, flags: `--no-review --gate 'test=${TEST}'` };
  return withPlan(options, async ({ work }) => {
    await work.doStep({ "a.json": "1" });
    await work.doStep({ "b.json": "1" });
    await work.dl("finish merge");
  });
});

rare("a waiver for a red merge covers that merge, and its commit alone records it", () =>
  withPlan({}, async ({ repo, work }) => {
    commitFiles(repo, { broken: "" });
    await work.dl("sync", 1);
    await work.sh("dev-loop waive gate:test --reason 'red on main' && dev-loop sync", 0);
    assert.match(work.message(), /^Dev-Loop-Waiver: gate:test: red on main/m);
    await work.sh("dev-loop start && touch b", 0);
    await work.dl("gate", 1);
    await work.sh("rm broken && dev-loop gate && dev-loop commit", 0);
    assert.doesNotMatch(work.message(), /Waiver/);
  }),
);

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

rare("it is measured again when the setup changes", () => {
  const needsPackage = testOf("adds", 'require("assert").equal(require("./add.js")(1, 2), require("sum"));');
  const files = { ".gitignore": "node_modules/\n", "add.js": RIGHT, "t.js": needsPackage + OLD_FAILURE };
  return withPlan({ files, flags: `--no-review --gate 'test=${TEST}'` }, async ({ work }) => {
    assert.match(work.said, /red, 2 failures[^]*adds.*\n.*was never right/);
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

rare("nor is one that the plan's own commits brought before its ledger was rebuilt", () => {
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

rare("a red gate is not taken for cut short when a test was deleted on purpose", () => {
  const obsolete = 'const { test } = require("node:test");\ntest("obsolete", () => {});\n';
  const files = { "old.test.js": OLD_FAILURE + testOf("stays", ""), "gone.test.js": obsolete };
  const plan = planOf("- **May change**: `gone.test.js`");
  return withPlan({ files, plan, flags: "--no-review --gate 'test=node --test'" }, async ({ work }) => {
    await work.sh("dev-loop start && rm gone.test.js", 0);
    assert.match((await work.dl("gate")).stdout, /test: no new failures/);
    await work.sh("dev-loop commit && dev-loop verify --rerun", 0);
  });
});
