// `detect` changes nothing, and `detect --save` never loses what `.dev-loop.yml` held.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const IGNORED = "node_modules\n";
const pkg = (scripts, rest = {}) => ({ "package.json": JSON.stringify({ scripts, ...rest }) });
const PLAN = "# Demo\n\n### Step 1 — One\n- **Goal**: one is done\n";

test("from a subfolder it proposes gates that run and a setup that leaves nothing", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, {
      ...pkg({ test: "node -p 6*7" }, { dependencies: { local: "file:local" } }),
      "local/package.json": '{"name":"local","version":"1.0.0"}',
      ".gitignore": IGNORED,
    });
    const { json } = await repo.at("local").dl("detect --json");
    assert.deepEqual(json.gates, { test: "npm test" });
    assert.deepEqual(json.uncovered, ["local/package.json"]);
    assert.equal(json.warnings.length, 1);
    assert.equal(json.next, "dev-loop init --help");
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "");
    const ran = await repo.sh(`${json.setup} && ${json.gates.test}`, 0, { env: { npm_config_offline: "true" } });
    assert.match(ran.stdout, /42/);
    assert.ok(repo.has("node_modules/local"));
    assert.equal(repo.git("status", "--porcelain"), "");

    repo.write(".dev-loop/plan.md", "");
    const flags = "--gate 'test=npm test' --setup 'npm install --no-package-lock'";
    const { next, stdout } = await repo.at("local").dl("detect");
    assert.equal(next, `dev-loop init --plan ../.dev-loop/plan.md ${flags}`);
    assert.ok(stdout.includes(`Flags for init: ${flags}\n`));
  }));

test("with nothing found, even outside git or with a broken manifest, it says so and succeeds", () =>
  withSandbox(async (box) => {
    const folder = box.at("plain");
    folder.write("package.json", "{ broken");
    const { stdout } = await folder.dl("detect");
    assert.match(stdout, /No gates found[^]*package\.json is not valid JSON/);
    const { json } = await folder.dl("detect --json");
    assert.deepEqual(json.gates, {});
    assert.equal(json.setup, null);
  }));

test("a saved proposal gives the next plan its gates, and a worktree where Biome does not see it", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ...pkg({ test: "node -p 1" }), "biome.json": "{}", "src/a.js": "" }, "shop");
    assert.equal((await repo.dl("detect --json")).json.worktreeDir, "../shop-worktrees");
    repo.write(".dev-loop/plan.md", PLAN);
    const { next, stdout } = await repo.at("src").dl("detect --save");
    assert.doesNotMatch(stdout, /Warning|Flags for init/);
    assert.match((await repo.at("src").sh(next, 0)).out, /test/);
    const ledger = JSON.parse(box.at("shop-worktrees/demo").read(".claude/dev-state.json"));
    assert.deepEqual(ledger.gateCommands, { test: "npm test" });
  }));

test("a lint script that rewrites files is saved as the gate's fix", () =>
  withSandbox(async (box) => {
    const { json } = await makeRepo(box, pkg({ lint: "xo --fix" })).dl("detect --save --json");
    assert.deepEqual(json.settings.gates, { lint: { run: "npx xo", fix: "npm run lint" } });
  }));

test("saving the proposal adds only what the file lacks", () =>
  withSandbox(async (box) => {
    const held = "# Ours\ngates:\n  test: make check # slow\n  style: npm run lint\nsetup: make deps\nsignoff: true\n";
    const scripts = { test: "ava", lint: "xo", types: "tsc --noEmit" };
    const repo = makeRepo(box, { ...pkg(scripts, { dependencies: { a: "1" } }), ".dev-loop.yml": held });
    const { stdout } = await repo.dl("detect");
    assert.match(
      stdout,
      /holds:\n {2}gate test: make check\n.*\n.*\nAlso found.*\n {2}gate typecheck: npm run types\nNext/,
    );
    assert.equal(repo.read(".dev-loop.yml"), held);

    await repo.dl("detect --save");
    assert.equal(repo.read(".dev-loop.yml"), held.replace("setup", "  typecheck: npm run types\nsetup"));
    assert.match((await repo.dl("detect --save")).stdout, /needed no change/);
  }));

test("given commands are saved as text, in place of the proposal, and a replaced one is named", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, {
      ...pkg({ lint: "xo" }),
      ".dev-loop.yml": "gates:\n  test: { run: old, retries: 2 }\n",
    });
    const { json } = await repo.dl(`detect --json --save --gate 'test=! grep "a: b" #x' --setup true`);
    assert.deepEqual(json.settings, { gates: { test: { run: '! grep "a: b" #x', retries: 2 } }, setup: "true" });
    assert.ok(json.messages.includes("Replaced gate test, which was: old"), json.messages.join("\n"));
  }));

test("a refused save writes nothing", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    assert.match((await repo.dl("detect --save", 2)).stderr, /no gates were found/);
    assert.match((await repo.dl("detect --gate test=true", 2)).stderr, /need --save/);
    assert.match((await repo.dl("detect --save --gate true", 2)).stderr, /NAME=COMMAND/);
    assert.equal(repo.git("status", "--porcelain"), "");

    repo.write(".dev-loop.yml", "gatse:\n  test: true\n");
    assert.match((await repo.dl("detect --save --gate test=true", 2)).stderr, /gatse/);
    assert.equal(repo.read(".dev-loop.yml"), "gatse:\n  test: true\n");
  }));

test("settings in a .dev-loop.yaml are not passed over, and the offered command mends it", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ".dev-loop.yaml": "gates:\n  test: make check\n", "plan.md": PLAN });
    await repo.sh((await repo.dl("init --plan plan.md", 2)).next, 0);
    assert.deepEqual((await repo.dl("detect --json")).json.settings, { gates: { test: "make check" } });
  }));
