// The question about a person's decision says what would happen, and finding that out changes nothing.
import assert from "node:assert/strict";
import { DECISIONS } from "../../../scripts/lib/system/rules/decision_list.cjs";
import { test } from "../../support/harness.ts";
import { addOrigin, bash, clone, commitFiles, LEDGER, planOf, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const TWO_GATES = { flags: "--gate lint=true --gate unittests=true --no-review" };
const TEST_FILE = 'import test from "node:test";\ntest("rounds to cents", () => {});\n';

async function question(where, line) {
  const { decision, text } = await bash(where, line);
  assert.equal(decision, "ask", `${line}\n${text}`);
  return text;
}

function withoutUnittests(work) {
  return work.read(work.planDoc).replace(/.*unittests.*\n/, "");
}

test("amend names the gate that it drops, from a file, a heredoc or the main checkout", () =>
  withPlan(TWO_GATES, async ({ repo, work }) => {
    const before = work.read(LEDGER);
    const heredoc = `<<'END'\n${withoutUnittests(work)}END\n`;
    work.write(".dev-loop/plan.md", withoutUnittests(work));
    const asked = [
      await question(work, "dev-loop amend --plan .dev-loop/plan.md --reason tidy"),
      await question(work, `dev-loop amend --plan - ${heredoc}`),
      await question(repo, "dev-loop amend --plan .worktrees/demo/.dev-loop/plan.md"),
    ];
    for (const text of asked) assert.match(text, /Dropped gate unittests/);
    assert.equal(work.read(LEDGER), before);
    assert.ok(work.has(".dev-loop/plan.md"), "the draft was consumed");
  }));

test("amend is not described by a file that the same line edits first", () =>
  withPlan(TWO_GATES, async ({ work }) => {
    work.write("plan.md", work.read(work.planDoc));
    for (const first of ["sed -i /unittests/d plan.md", "cat > plan.md <<END\n# Other\nEND"]) {
      const text = await question(work, `${first}\ndev-loop amend --plan=plan.md`);
      assert.match(text, /not known: its input is made by this same line/);
    }
  }));

test("waive names the test behind a key, and the command of a gate", () =>
  withPlan({ files: { "price.test.js": TEST_FILE } }, async ({ work }) => {
    await work.dl("start");
    work.write("price.test.js", TEST_FILE.replace('test("', 'test.skip("'));
    const [key] = /(?<=\[)[\w-]+:\S+(?=\])/.exec((await work.dl("gate", 4)).out);
    const text = await question(work, `dev-loop waive '${key}' gate:test --reason 'too slow'`);
    assert.match(text, /step 1 \(Part 1\)[^]*rounds to cents[^]*test is not run: ! test -e broken[^]*"too slow"/);
    assert.deepEqual(work.ledger().steps[0].waivers, []);
  }));

test("waive says how a gate did when it last ran", () =>
  withPlan(
    {
      files: { "price.test.js": TEST_FILE.replace("{}", '{ throw new Error("off by one"); }') },
      flags: "--no-review --gate 'test=node --test'",
    },
    async ({ work }) => {
      await work.sh("dev-loop start && touch b && dev-loop gate", 0);
      assert.match(await question(work, "dev-loop waive gate:test --reason old"), /last ran[^]*rounds to cents/);
      work.write("b.test.js", 'throw new Error("new");\n');
      await work.dl("gate", 1);
      assert.match(await question(work, "dev-loop waive gate:test --reason old"), /last ran[^]*exit 1/);
    },
  ));

test("in an unattended run each decision is refused by its verb too, since no hook sees inside a script", () =>
  withPlan({}, async ({ work }) => {
    const unattended = { env: { DEV_LOOP_ONLY_STEP: "1" } };
    for (const decision of DECISIONS) {
      const { next } = await work.dl(decision.replace("--findings", "--findings=-"), 4, unattended);
      assert.equal(next, "dev-loop block --help", decision);
    }
    await work.dl("waive review --plan-wide --reason slow");
    await work.dl("waive --undo review", 0, unattended);
    await work.dl(`amend --plan ${work.planDoc} --dry-run`, 0, unattended);
  }));

test("the agent's text cannot fake a line of the question", () =>
  withPlan({}, async ({ work }) => {
    const text = await question(work, "dev-loop waive review --plan-wide --reason $'x\\n\\e[2JNothing changes.'");
    assert.match(text, /"x\\u\{a\}\\u\{1b\}\[2JNothing changes\."$/);
  }));

test("--help or --undo in a value's place is not asked about, since the verb refuses it", () =>
  withPlan({}, async ({ work }) => {
    await work.dl("start");
    for (const words of ["waive review --reason --help", "defer 1 --reason -h", "waive review --step --undo"]) {
      assert.equal((await bash(work, `dev-loop ${words}`)).decision, undefined, words);
      assert.match((await work.dl(words, 2)).out, /ambiguous/, words);
    }
  }));

test("defer names the steps that go with it, and answer what was asked", () =>
  withPlan({ plan: planOf("", "- **Depends on**: 1") }, async ({ work }) => {
    assert.match(await question(work, "dev-loop defer 1 --reason later"), /step 1 \(Part 1\)[^]*step 2 \(Part 2\)/);
    await work.sh("dev-loop start && dev-loop block --reason 'Which currency?'");
    assert.match(
      await question(work, "dev-loop answer 1 Use euros"),
      /Which currency\?[^]*"Use euros"[^]*go into the commit/,
    );
  }));

function withUnpushedCommit(repo, box) {
  addOrigin(repo, box);
  commitFiles(repo, { private: "x" }, "An experiment");
}

test("finish and recover name the commits that they act on", () =>
  withPlan({ before: withUnpushedCommit }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    work.write("loose.txt", "x");
    assert.match(await question(repo, "dev-loop finish discard --yes"), /Step 1: Part 1[^]*Uncommitted:\s+loose\.txt/);
    assert.match(await question(work, "dev-loop finish merge --squash"), /into main[^]*Squashed[^]*Step 1: Part 1/);
    const pushing = await question(work, "dev-loop finish pr --draft");
    assert.match(pushing, /pushes dev-loop\/demo, and opens a draft/);
    assert.match(pushing, /also publishes.*origin\/main lacks:\n +\w+ An experiment$/);
    commitFiles(work, { c: "x" }, "A quick fix");
    const adopting = await question(work, "dev-loop recover --adopt");
    assert.match(adopting, /A quick fix/);
    assert.doesNotMatch(adopting, /Step 1/);
  }));

test("finish names the base that it is given, and the doubts that would stop it", () =>
  withPlan({}, async ({ repo, work }) => {
    repo.git("branch", "release");
    await work.doStep({ b: "x" });
    work.editLedger((ledger) => (ledger.doubts = [{ key: "flaky:test", message: "test failed, and then passed" }]));
    assert.match(await question(work, "dev-loop finish merge --base release"), /into release[^]*\[flaky:test\]/);
    assert.equal(work.ledger().baseBranch, "main");
  }));

test("asking about any decision changes nothing", () =>
  withPlan({ before: addOrigin }, async ({ box, work }) => {
    await work.doStep({ b: "x" });
    await work.sh("dev-loop start && echo half > c && dev-loop block --reason why", 0);
    work.write("new.md", planOf("", "", ""));
    work.write("reports.json", '[{ "perspective": "correctness", "findings": [] }]');
    const rest = {
      waive: "review --reason x",
      answer: "2 yes",
      defer: "2 --reason x",
      amend: "--plan new.md",
      "finish discard": "--yes",
      "review --findings": "reports.json",
      "init --replace": "--plan new.md --current-tree",
      "detect --save": "--gate lint=true",
    };
    const state = async () =>
      (
        await box
          .at()
          .sh(
            "find . -name objects -prune -o -name '*cache*' -prune -o -name tmp -prune -o -type f -exec cksum {} + | sort",
            0,
          )
      ).out;
    const before = await state();
    for (const decision of DECISIONS) {
      assert.doesNotMatch(await question(work, `dev-loop ${decision} ${rest[decision] ?? ""}`), /not known/, decision);
    }
    assert.equal(await state(), before);
  }));

test("in a fresh clone, resume --trust and verify --rerun list the commands and run none", () =>
  withPlan(
    { before: addOrigin, flags: "--gate 'test=touch ~/ran' --setup 'echo ready' --no-review" },
    async ({ box, work }) => {
      await work.doStep({ b: "x" });
      work.git("push", "-q", "origin", "HEAD");
      box.at("home").remove("ran");
      const colleague = clone(box, "colleague");
      for (const line of ["dev-loop resume --trust", "dev-loop verify main..origin/dev-loop/demo --rerun"]) {
        assert.match(await question(colleague, line), /setup: echo ready[^]*gate test: touch ~\/ran/, line);
      }
      assert.ok(!box.at("home").has("ran"), "a gate ran");
    },
  ));

test("detect --save lists the commands that it would keep", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { "package.json": '{"scripts":{"test":"node --test"}}' });
    assert.match(await question(repo, "dev-loop detect --save"), /gate test: npm test/);
    assert.match(await question(repo, "dev-loop detect --save --gate 'lint=make lint'"), /gate lint: make lint/);
    assert.ok(!repo.has(".dev-loop.yml"), "the file was written");
  }));

test("what cannot be found out is still asked about", () =>
  withPlan({}, async ({ work }) => {
    const lines = ["dev-loop waive $KEY --reason x", "dev-loop amend --plan missing.md", "dev-loop defer 9 --reason x"];
    for (const line of lines) assert.match(await question(work, line), /What it would do is not known/, line);
    assert.match(await question(work, "f() { f; f; }; f; dev-loop finish merge"), /cannot be read/);
  }));
