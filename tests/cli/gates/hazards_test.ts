// Ways in which green gates mislead or slow ones trap: weakened checks, junk, flakes, and suites that outlast their caller.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { planOf, withPlan } from "../../support/plan.ts";
import { isAlive, until } from "../../support/sandbox.ts";

const suite = (...tests) => `import { test } from "node:test";\n${tests.join("\n")}\n`;
const adds = 'test("adds numbers", () => { if (1 + 1 !== 2) throw 1; });';
const divides = 'test("divides by zero", () => { Number.isFinite(1 / 0); });';
const manifest = (script) => JSON.stringify({ type: "module", scripts: { test: script } }, null, 2);
const PROJECT = { "package.json": manifest("true"), "a.test.js": suite(adds, divides) };
const withGates = (gates, plan = planOf("")) => ({
  plan: `---\ngates: ${JSON.stringify(gates)}\n---\n${plan}`,
  flags: "--no-review",
});

test("a narrowed gate, a skip and a deleted test each need a person", () =>
  withPlan({ files: PROJECT, ...withGates({ test: "npm test" }) }, async ({ work }) => {
    await work.dl("start");
    work.git("mv", "a.test.js", "math.test.js");
    work.write("math.test.js", suite(adds.replace("test(", "test.skip(")));
    work.write("package.json", manifest("true one-file.js"));
    const { objections } = (await work.dl("gate --json", 4)).json;
    const messages = objections.map(({ message }) => message).join("\n");
    for (const pattern of [/math\.test\.js:2: .*skip/i, /test\.js:3: .*divides by zero/, /package\.json:4: /]) {
      assert.match(messages, pattern);
    }
    for (const { key } of objections) {
      await work.dl("commit", 4);
      await work.dl(`waive ${key} --reason agreed`);
    }
    await work.dl("commit");
    assert.equal(work.message().match(/^Dev-Loop-Waiver: .*agreed/gm).length, 3);
  }));

test("a renamed test file is no weakening", () =>
  withPlan({ files: PROJECT }, async ({ work }) => {
    await work.sh("dev-loop start && git mv a.test.js math.test.js", 0);
    assert.deepEqual((await work.dl("gate --json")).json.objections, []);
  }));

test("a weakening that the step's May change allows passes", () =>
  withPlan({ files: PROJECT, plan: planOf("- **May change**: `a.test.js`") }, async ({ work }) => {
    await work.doStep({ "a.test.js": suite(adds) });
    assert.deepEqual(work.statuses(), ["done"]);
  }));

test("a secret and a 20 MB log are named before they enter the tree, and nothing is deleted", () =>
  withPlan({}, async ({ work }) => {
    await work.dl("start");
    work.write(".env.local", "KEY=1");
    work.write(".env.example", "KEY=");
    work.write("debug.log", Buffer.alloc(20 << 20, "x"));
    work.git("add", ".env.local");
    assert.match((await work.dl("gate", 4)).out, /\.env\.local looks like a secret[^]*debug\.log is 20 MB/);
    await work.sh("git cat-file -e $(git hash-object debug.log)", 1);
    work.write(".gitignore", ".env.local\n");
    await work.dl("waive file:debug.log --reason 'a fixture'");
    await work.sh("dev-loop gate && dev-loop commit", 0);
    assert.equal(work.git("ls-files", ":!.claude"), ".env.example\n.gitignore\na.txt\ndebug.log");
    assert.equal(work.read(".env.local"), "KEY=1");
  }));

const FLAKE =
  'test("rolls the dice", async () => { const fs = await import("node:fs"); fs.rmSync(process.env.HOME + "/luck", { force: !fs.existsSync("on") }); });';
const flaky = (more) => withGates({ test: { run: 'node --test || { touch "$HOME/luck"; exit 1; }', ...more } });

test("failing and then passing on one tree is recorded as flaky, with both logs", () =>
  withPlan({ files: { "a.test.mjs": suite(FLAKE) }, ...flaky({}) }, async ({ work }) => {
    await work.sh("dev-loop start && touch on", 0);
    await work.dl("gate", 1);
    const [{ outcome, logs }] = (await work.dl("gate --json")).json.gates;
    const [redLog, greenLog] = logs.map((log) => work.read(log.slice(work.dir.length)));
    assert.equal(outcome, "flaky");
    assert.match(redLog, /fail 1/);
    assert.match(greenLog, /fail 0/);
    await work.dl("commit");
    assert.match((await work.dl("status")).out, /Flaky gates\n\n- step 1: test/);
  }));

const SLOW = 'test -e b || exit 0; echo $$ >> "$HOME/runs"; until test -e "$HOME/go"; do sleep 0.1; done';
const slowRuns = (home) => (home.has("runs") ? home.read("runs").split("\n").filter(Boolean) : []);

test("a killed caller takes its suite along, and leaves neither a pass nor anything staged", () =>
  withPlan(withGates({ slow: SLOW }), async ({ box, work }) => {
    const home = box.at("home");
    await work.sh("dev-loop start && touch b", 0);
    const killed = work.launch(["dev-loop", "gate"]);
    await until(() => slowRuns(home).length === 1);
    killed.child.kill("SIGKILL");
    await until(() => !isAlive(slowRuns(home)[0]));
    assert.equal((await work.dl("commit", 3)).next, "dev-loop gate");
    assert.equal(work.git("diff", "--cached", "--name-only"), "");
  }));

test("a second caller waits for the running suite, and reuses its pass", () =>
  withPlan(withGates({ slow: SLOW }), async ({ box, work }) => {
    const home = box.at("home");
    await work.sh("dev-loop start && touch b", 0);
    const first = work.launch(["dev-loop", "gate"]);
    await until(() => slowRuns(home).length === 1);
    const second = work.launch(["dev-loop", "gate"], { env: { DEV_LOOP_DEBUG: "1" } });
    await new Promise((resolve) => second.child.stderr.once("data", resolve));
    home.write("go", "");
    assert.equal((await first.ended).code, 0);
    assert.match((await second.ended).out, /reused/);
    assert.equal(slowRuns(home).length, 1);
  }));

test("gates marked parallel run together", () => {
  const meet = (mine, theirs) => ({
    run: `touch "$HOME/${mine}"; until test -e "$HOME/${theirs}"; do sleep 0.1; done`,
    parallel: true,
    timeout: 60,
  });
  return withPlan(withGates({ a: meet("a", "b"), b: meet("b", "a") }), async ({ work }) => {
    assert.match(work.said, /Baseline a: green\nBaseline b: green/);
  });
});

test("a quick form stands in until finish, where the full one runs under its own timeout", () =>
  withPlan(withGates({ test: { run: "test ! -e new || sleep 60", quick: "true", timeout: 1 } }), async ({ work }) => {
    await work.doStep({ new: "x" });
    assert.match((await work.dl("finish merge", 1)).out, /test failed: timed out after 1 s/);
  }));

test("a gate that prints without end is stopped at the limit, in a heap smaller than its output", () =>
  withPlan(withGates({ noisy: "test ! -e b || yes" }), async ({ work }) => {
    await work.sh("dev-loop start && touch b", 0);
    assert.match(
      (await work.dl("gate", 1, { env: { NODE_OPTIONS: "--max-old-space-size=60" } })).out,
      /over the limit of 64 MB/,
    );
  }));
