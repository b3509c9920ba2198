// One step with no plan, in the user's own checkout.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { bash, commitFiles, edit, GATE, hook, inSession, planOf, startPlan } from "../../support/plan.ts";
import { finding, reviewerStops } from "../../support/review.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const testOf = (name, body = "") => `test("${name}", () => { ${body} });\n`;
const suite = (...tests) => `const { test } = require("node:test");\n${tests.join("")}`;
const ADDS = testOf("adds", 'require("assert").equal(require("./add.js")(1, 2), 3);');
const settingsWith = (more = "") => `setup: echo >> "$HOME/setups"
gates:
  test: { run: echo >> "$HOME/runs"; node --test, quick: "true" }
${more}`;

function withProject(files, body) {
  return withSandbox((box) => {
    const project = { ".dev-loop.yml": settingsWith(), "add.js": "module.exports = (a, b) => a + b;\n" };
    const repo = makeRepo(box, { ...project, "a.test.js": suite(ADDS), ".gitignore": ".env\n", ...files });
    const count = (name) => (box.at("home").has(name) ? box.at("home").read(name).length : 0);
    return body({ box, repo, count });
  });
}

const WITHOUT_REVIEW = { ".dev-loop.yml": settingsWith("review: false") };

test("a fix takes three calls, one run of the full gate and no setup, and leaves only its commit", () =>
  withProject({}, async ({ repo, count }) => {
    repo.write(".env", "mine");
    repo.write("add.js", "module.exports = (a, b) => b + a;\n");
    assert.equal((await repo.dl("one-off 'fix: swap the terms' --goal 'b comes first.'")).next, "dev-loop gate");
    assert.equal((await repo.sh("find .git -name '*.lock'", 0)).stdout, "");
    repo.write("a.test.js", suite(ADDS, testOf("more")));
    const gate = (await repo.dl("gate --json")).json;
    assert.equal(gate.next, "dev-loop commit");
    for (const reviewer of gate.reviewers) await reviewerStops(repo, reviewer, []);
    await repo.sh("rm .dev-loop/agent-*", 0);
    const commit = (await repo.dl("commit --json")).json;

    assert.deepEqual([commit.verdict, commit.next, count("runs"), count("setups")], ["clean", null, 1, 0]);
    assert.equal(repo.git("log", "-1", "--format=%s"), "fix: swap the terms");
    assert.equal(repo.git("show", "--name-only", "--format="), "a.test.js\nadd.js");
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "!! .env");
    assert.equal(repo.git("for-each-ref", "--format=%(refname)"), "refs/heads/main");
    assert.equal((await repo.sh("find .git -type f -path '*dev-loop*'", 0)).stdout, "");
    await repo.dl("verify HEAD~..HEAD --rerun");
    assert.equal((await bash(repo, "git commit -m next")).decision, undefined);
  }));

test("the hooks hold, a finding stops the commit, and discard keeps the files", () =>
  withProject({}, async ({ repo }) => {
    await repo.dl("one-off 'Add b'");
    repo.write("b.js", "let b = 1;\n");
    assert.equal((await bash(repo, "git commit -am 'Add b'")).decision, "deny");
    const [reviewer] = (await repo.dl("gate --json")).json.reviewers;
    await reviewerStops(repo, reviewer, [finding("b is unused")]);
    assert.equal((await repo.dl("commit --json", 3)).json.findings.length, 1);
    for (const line of ["one-off Another", "add More", "finish", "finish merge"]) await repo.dl(line, 3);
    await repo.dl("finish discard");
    assert.equal(repo.git("status", "--porcelain"), "?? b.js");
    await repo.dl("one-off Another");
  }));

test("it follows the user to a new branch", () =>
  withProject(WITHOUT_REVIEW, async ({ repo }) => {
    await repo.sh("dev-loop one-off 'Add b' && touch b && git switch -qc fix && dev-loop gate && dev-loop commit", 0);
    assert.equal(repo.git("log", "--format=%s", "main..fix"), "Add b");
  }));

test("Next never undoes the commits that the user has made meanwhile", () =>
  withProject(WITHOUT_REVIEW, async ({ repo }) => {
    await repo.dl("one-off 'Add b'");
    commitFiles(repo, { "add.js": "module.exports = () => 0;\n" }, "Mine");
    const { next } = await repo.dl("gate", 3);
    assert.equal(next, "dev-loop recover --adopt");
    assert.equal((await repo.sh(next, 1)).next, next);
    commitFiles(repo, { "add.js": "module.exports = (a, b) => b + a;\n" }, "Mine, mended");
    await repo.sh(`touch b && ${next} && dev-loop gate && dev-loop commit`, 0);
    assert.equal(repo.git("log", "-3", "--format=%s"), "Add b\nMine, mended\nMine");
  }));

test("an answer takes no file out of the user's checkout", () =>
  withProject(WITHOUT_REVIEW, async ({ repo }) => {
    await repo.sh("dev-loop one-off 'Add b' && touch b && dev-loop block --reason 'which name?'", 0);
    assert.equal((await repo.dl("answer 1 b")).next, "dev-loop gate");
    assert.ok(repo.has("b"));
  }));

test("without committed gates it does not begin", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.write(".dev-loop.yml", settingsWith());
    assert.equal((await repo.dl("one-off Fix", 3)).next, "dev-loop detect");
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "?? .dev-loop.yml");
  }));

test("an old failure stops the commit until a person accepts it, and one that it mends does not", () =>
  withProject({ ...WITHOUT_REVIEW, "b.test.js": suite(testOf("old", 'require("./b.js");')) }, async ({ repo }) => {
    await repo.sh("dev-loop one-off Unrelated && touch c", 0);
    const { objections } = (await repo.dl("gate --json", 4)).json;
    assert.deepEqual(
      objections.map(({ key }) => key),
      ["baseline:test"],
    );
    await repo.dl("commit", 4);
    await repo.sh("dev-loop waive baseline:test --reason 'red for years' && dev-loop commit", 0);
    assert.match(repo.git("log", "-1", "--format=%B"), /Waiver: baseline:test: red for years/);

    await repo.sh("dev-loop one-off Mend && touch d; dev-loop gate", 4);
    await repo.sh("touch b.js && dev-loop gate && dev-loop commit", 0);
  }));

test("a plain git commit of the verified files ends it too", () =>
  withProject(WITHOUT_REVIEW, async ({ repo }) => {
    await repo.sh("dev-loop one-off 'Add b' && touch b && dev-loop gate && git add b && git commit -qm 'Add b'", 0);
    await hook(repo, "after_bash", { tool_name: "Bash", tool_input: { command: "git commit" } });
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "");
    await repo.dl("verify HEAD~..HEAD");
  }));

test("a session that works on its plan from the main checkout is left alone", () =>
  withProject(WITHOUT_REVIEW, async ({ repo }) => {
    const work = await startPlan(repo, planOf(""), `${GATE} --no-review`);
    await repo.dl("start", 0, inSession("A"));
    await repo.dl("one-off 'Add b'", 0, inSession("B", "222"));
    repo.write("b", "");
    assert.equal((await edit(repo, work.path("c"))).decision, undefined);
    work.write("c", "");
    await repo.sh("dev-loop gate && dev-loop commit", 0, inSession("A"));
    await repo.sh("dev-loop gate && dev-loop commit", 0, inSession("B", "222"));
    assert.deepEqual([work.statuses(), repo.git("show", "--name-only", "--format=")], [["done"], "b"]);
  }));
