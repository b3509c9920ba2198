// What the probes cost, what they do when they cannot tell, and where their facts go.
import assert from "node:assert/strict";
import { stringify } from "yaml";
import { rare, test } from "../../support/harness.ts";
import { planOf, withPlan } from "../../support/plan.ts";
import { packetOf, reviewerStops } from "../../support/review.ts";
import { countRuns } from "../../support/runs.ts";

const source = (value) => `exports.value = ${value};\n`;
const testOf = (value, title = "has its value") =>
  `const test = require("node:test");\ntest("${title}", () => require("node:assert").equal(require("../a.js").value, ${value}));\n`;
const ADDED_TEST = `test("fresh", () => require("node:assert").equal(typeof require("../a.js").value, "number"));\n`;
const FILES = { "a.js": source(1), "test/a.test.js": testOf(1), ".gitignore": "*.local\n" };
const RUNNER = "node --test test/*.test.js";

/** A started step. `gate(files)` writes them, runs the gates, and also says how often the test command ran. */
function withStep({ command = RUNNER, settings = {}, plan = planOf("", ""), files = {} }, body) {
  const frontMatter = { review: false, gates: { test: `echo >> "$HOME/runs"; ${command}` }, ...settings };
  const options = {
    files: { ...FILES, ...files },
    plan: `---\n${stringify(frontMatter, { lineWidth: 0 })}---\n${plan}`,
    flags: "",
  };
  return withPlan(options, async ({ box, repo, work }) => {
    const started = await work.dl("start");
    async function gate(edits, code = 0) {
      for (const [path, content] of Object.entries(edits)) work.write(path, content);
      box.at("home").write("runs", "");
      const { json } = await work.dl("gate --json", code);
      return { ...json, runs: box.at("home").read("runs").length, kinds: json.probes.map(({ kind }) => kind) };
    }
    await body({ repo, work, gate, started });
  });
}

test("docs, and new code with new tests, cost no further run; the rest one each, with its reason; a repeat none", () =>
  withStep({}, async ({ work, gate }) => {
    assert.equal((await gate({ "README.md": "x", "settings.json": "{}" })).runs, 1);
    const added = { "test/a.test.js": testOf(1) + ADDED_TEST, "test/b.test.js": testOf(1, "again") };
    assert.equal((await gate({ "a.js": source("1 * 1"), ...added })).runs, 1);
    work.remove("test/b.test.js");
    const { runs, probes, notMeasured, messages } = await gate({ "test/a.test.js": testOf("1 + 0") });
    assert.deepEqual({ runs, probes, notMeasured }, { runs: 3, probes: [], notMeasured: [] });
    assert.equal(messages.filter((line) => line.startsWith("Running test again")).length, 2);
    assert.equal((await gate({})).runs, 0);
    assert.equal(work.read("a.js"), source("1 * 1"));
    await work.dl("commit");
    await work.dl("start");
    assert.equal((await gate({ "a.js": source("2 - 1") })).runs, 1);
  }));

test("a changed test is a warning, a fact in the packet, a trailer, and stays with the step", () =>
  withStep({ settings: { review: true } }, async ({ work, gate }) => {
    const { probes, messages } = await gate({ "a.js": source(2), "test/a.test.js": testOf(2) });
    assert.match(messages.join("\n"), /Warning: changed-test: .*has its value/);
    const [reviewer] = (await work.dl("review --json")).json.reviewers;
    assert.match(packetOf(work, reviewer), /changed-test: .*has its value/);
    await reviewerStops(work, reviewer, []);
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Changed-Test: .*has its value/m);
    assert.deepEqual(work.ledger().steps[0].probes, probes);
  }));

rare("product files in folders named like tests are no changed tests, and hide none", () => {
  const product = (key, value) => ({
    "a.js": `exports.value = require("./src/spec/b.js").${key} * require("./src/fixtures/c.json").${key};\n`,
    "src/spec/b.js": `exports.${key} = 1;\n`,
    "src/fixtures/c.json": JSON.stringify({ [key]: value }),
  });
  const files = {
    ...product("old", 1),
    "test/same.test.js": testOf("require('../a.js').value + 0 || 1", "is a number"),
  };
  return withStep({ files }, async ({ gate }) => {
    const { probes, notMeasured } = await gate(product("renamed", 1));
    assert.deepEqual(probes, []);
    assert.match(notMeasured.join("\n"), /src\/fixtures\/c.json, src\/spec\/b.js may be part of both/);
    const bent = await gate({ ...product("renamed", 2), "test/a.test.js": testOf(2) });
    assert.match(bent.probes[0].tests.join(), /^[^,]*has its value$/);
  });
});

test("under probes: stop each fact is an objection, until it is mended or waived", () =>
  withStep({ settings: { probes: "stop" } }, async ({ work, gate }) => {
    const edits = { "a.js": source(2), "test/a.test.js": testOf(2), "test/deep/b.test.js": testOf(9) };
    const { objections } = await gate(edits, 4);
    assert.match(objections.map(({ key }) => key).join(" "), /^changed-test:\w+ unrun-test:test\/deep\/b\.test\.js$/);
    await work.dl("commit", 4);
    work.remove("test/deep");
    await gate({}, 4);
    await work.dl(`waive ${objections[0].key} --reason intended`);
    await work.dl("commit");
  }));

rare("a run clears a harmless change to a gate's script, but not one that hides its failures", () =>
  withStep({ command: "sh ci.sh", files: { "ci.sh": RUNNER } }, async ({ work, gate }) => {
    const { objections } = await gate({ "ci.sh": `${RUNNER} || true` }, 4);
    assert.match(objections[0].message, /exits 0 with the source and tests made unparsable/);
    await gate({ "ci.sh": `TZ=UTC ${RUNNER}` });
    assert.equal((await gate({})).runs, 0);
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Cleared: gate-change:/m);
  }),
);

test("under probes: off nothing more runs", () =>
  withStep({ settings: { probes: "off" } }, async ({ gate }) => {
    const { runs, probes } = await gate({ "a.js": source(2), "test/a.test.js": testOf(2) });
    assert.deepEqual({ runs, probes }, { runs: 1, probes: [] });
  }));

test("a gate that tests the main checkout's copy is called blind", () =>
  withStep({ command: `cd "$HOME/../my repo" && ${RUNNER}` }, async ({ gate }) => {
    assert.deepEqual((await gate({ "a.js": source(2) })).kinds, ["blind-gate"]);
  }));

const NONE_FOUND = "echo 'No tests found, exiting with code 0'";

test("a runner that ran no test is called blind", () =>
  withStep({ settings: { gates: { test: "node --test --test-name-pattern=none" } } }, async ({ gate }) => {
    assert.match((await gate({ "a.js": source(2) })).probes[0].message, /ran no tests/);
  }));

rare("a script that finds its tests only outside the worktree is called blind", () =>
  withStep({ command: `case $PWD in */.worktrees/*) ${NONE_FOUND};; *) ${RUNNER};; esac` }, async ({ gate }) => {
    assert.match((await gate({ "a.js": source("1 * 1") })).probes[0].message, /ran no tests/);
  }),
);

rare("a script in which one runner finds no test is blind only if the rest load nothing either", () =>
  withStep({ command: `${NONE_FOUND} && node test/a.test.js > /dev/null` }, async ({ gate }) => {
    assert.deepEqual((await gate({ "b.js": source(2) })).kinds, ["blind-gate"]);
    const { probes, notMeasured, runs } = await gate({ "a.js": source("1 * 1") });
    assert.deepEqual({ probes, runs }, { probes: [], runs: 2 });
    assert.match(notMeasured.join("\n"), /blind-gate: not measured, since gate test counts no tests/);
  }),
);

rare("tests that run from a build are probed after it, and in the gate's quick form", () => {
  const gates = {
    build: "mkdir -p out.local && cp -R a.js test out.local",
    test: { run: "true", quick: `cd out.local && ${RUNNER}` },
  };
  return withStep({ settings: { gates } }, async ({ gate }) => {
    assert.deepEqual((await gate({ "a.js": source(2), "test/a.test.js": testOf(2) })).kinds, ["changed-test"]);
  });
});

rare("a new test file is not called unrun where a gate of another name runs it", () => {
  const gates = { test: RUNNER, smoke: 'for file in smoke/*.js; do node "$file" || exit 1; done' };
  return withStep({ settings: { gates }, files: { "smoke/a.js": "" } }, async ({ work, gate }) => {
    const { probes, notMeasured } = await gate({ "smoke/b.test.js": "require('../a.js');\n" });
    assert.deepEqual(probes, []);
    assert.match(notMeasured.join("\n"), /unrun-test: not measured, since gate smoke may run smoke\/b/);
    work.remove("smoke/b.test.js");
    assert.deepEqual((await gate({ "test/deep/b.test.js": testOf(1) })).kinds, ["unrun-test"]);
  });
});

rare("a new test file is not called unrun where only the quick form skips it", () =>
  withStep(
    { settings: { gates: { test: { run: RUNNER, quick: "node --test test/a.test.js" } } } },
    async ({ gate }) => {
      const { probes, notMeasured } = await gate({ "test/b.test.js": testOf(1) });
      assert.deepEqual(probes, []);
      assert.match(notMeasured.join("\n"), /unrun-test: not measured, since only the quick form/);
    },
  ),
);

test("a test that fails in a clean checkout anyway is not blamed on the step", () => {
  const files = {
    "test/env.test.js":
      'require("node:test")("is at home", () => require("node:assert").match(__dirname, /worktrees/));\n',
  };
  return withStep({ files, settings: { probes: "stop" } }, async ({ gate }) => {
    const { probes, notMeasured } = await gate({ "a.js": source("1 * 1"), "test/a.test.js": testOf("1 + 0") });
    assert.deepEqual(probes, []);
    assert.match(
      notMeasured.join("\n"),
      /changed-test: not measured, since gate test fails in a clean checkout anyway/,
    );
  });
});

rare("under a red baseline, an old failure is no changed test, and hides no unrun file", () =>
  withStep({ files: { "test/old.test.js": testOf(7, "was always red") } }, async ({ gate }) => {
    const edits = { "a.js": source("1 * 1"), "test/a.test.js": testOf("1 + 0"), "test/deep/b.test.js": testOf(1) };
    assert.deepEqual((await gate(edits)).kinds, ["unrun-test"]);
  }),
);

test("a red gate that names no failing test is not measured", () =>
  withStep({ command: "node test/a.test.js > /dev/null" }, async ({ gate }) => {
    const { probes, notMeasured } = await gate({ "a.js": source(2), "test/a.test.js": testOf(2) });
    assert.deepEqual(probes, []);
    assert.match(notMeasured.join("\n"), /changed-test: not measured.*names no failing test/);
  }));

test("a Check that selects no test is named at start, and forgiven once it selects the step's new test", () => {
  const plan = planOf("- **Check**: `node --test --test-name-pattern=fresh test/a.test.js`");
  return withStep({ plan }, async ({ gate, started }) => {
    assert.match(started.stdout, /Warning: early-check: .*selecting no test/);
    assert.deepEqual((await gate({ "notes.txt": "x" })).kinds, ["early-check"]);
    assert.deepEqual((await gate({ "test/a.test.js": testOf(1) + ADDED_TEST })).kinds, []);
  });
});

test("five green steps, one of which edits an old test, run the suite ten times at most, and the setup four", async () => {
  const { runs, setups } = await countRuns("true");
  assert.ok(runs <= 10 && setups <= 4, `${runs} runs, ${setups} setups`);
});
