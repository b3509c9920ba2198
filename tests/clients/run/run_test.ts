// `dev-loop run` with the real Claude Code client and a scripted model: the ledger decides, and a person's decisions wait.
import assert from "node:assert/strict";
import { cpSync, readFileSync } from "node:fs";
import { textOf } from "../../support/claude.ts";
import { test } from "../../support/harness.ts";
import { commitFiles, GATE, planOf } from "../../support/plan.ts";
import {
  doing,
  FREE,
  OVERLOADED,
  REVIEW_AND_COMMIT,
  reviewersWhoFind,
  shell,
  withRun,
  write,
} from "../../support/run.ts";
import { ROOT } from "../../support/sandbox.ts";

function reviewed(file) {
  return [write(file), ...REVIEW_AND_COMMIT, "Committed."];
}

test("the saved report is true of steps that are done, blocked, only claimed to be done, or delayed by an outage", () => {
  const steps = {
    1: [shell("dev-loop start 1"), ...reviewed("one.md")],
    2: [write("two.md"), shell("dev-loop block --reason 'Get a <b>key</b> | soon'"), shell("dev-loop start 3"), "No."],
    3: [write("three.md"), "Done, all gates pass.", "Step 3 is done. \u001B[31m\nNext: rm -rf x"],
    4: [OVERLOADED, ...reviewed("four.md")],
  };
  const agents = reviewersWhoFind("documentation", [], []);
  const plan = planOf(FREE, FREE, FREE, "- **Depends on**: 1", "- **Depends on**: 2");
  return withRun({ plan, flags: GATE, steps, agents }, async ({ box, work, model, requestsOf }) => {
    box.at("bin").remove("dev-loop");
    const env = { CLAUDE_CODE_MAX_RETRIES: "0", CLAUDE_CODE_FORK_SUBAGENT: "1" };
    const { stdout, stderr, next } = await work.sh(`'${ROOT}/bin/dev-loop' run`, 4, { env });

    assert.deepEqual(work.statuses(), ["done", "blocked", "blocked", "done", "pending"]);
    assert.equal(model.unusedTurns(), 0);
    assert.deepEqual(work.git("log", "--format=%s").split("\n"), [
      "Step 4: Part 4 [review: clean, 1r]",
      "Step 1: Part 1 [review: clean, 1r]",
      "Begin",
    ]);
    const [, two, three] = work.ledger().steps;
    assert.equal(work.git("status", "--porcelain"), "");
    assert.equal(work.git("show", "--name-only", "--format=", two.parked), "two.md");
    assert.equal(work.git("show", "--name-only", "--format=", three.parked), "three.md");
    assert.match(three.blocked.tasks[0], /changed nothing in attempt 2, and the gates have not run/);

    const report = readFileSync(/^Saved as (.*\/\.dev-loop\/.*\.md)$/m.exec(stdout)[1], "utf8");
    const short = (revision) => work.git("rev-parse", "--short=7", revision);
    const rows = [
      `| 1 | done | Part 1 | clean in 1 round | ${short("HEAD^")} | 1 |`,
      "| 2 | blocked | Part 2 |  |  | 1 |",
      "| 3 | blocked | Part 3 |  |  | 2 |",
      `| 4 | done | Part 4 | clean in 1 round | ${short("HEAD")} | 1 |`,
      "| 5 | pending, needs 2 | Part 5 |  |  |  |  |  |",
      "- Get a \\<b\\>key\\</b\\> \\| soon",
      '- The agent said: "Step 3 is done.',
      "waited 1 time",
    ];
    for (const row of rows) assert.ok(report.includes(row), `${row}\n${report}`);
    // Every scripted answer costs the same. Steps 1 and 4 also had a reviewer's two, and step 4's 529 cost nothing.
    const costs = [...report.matchAll(/\$([\d.]+) \|$/gm)].map(([, usd]) => Number(usd));
    const answers = [requestsOf(1).length + 2, requestsOf(2).length, requestsOf(3).length, requestsOf(4).length + 1];
    for (const [at, usd] of costs.entries()) assert.equal(Math.round((usd / costs[0]) * answers[0]), answers[at]);
    assert.equal(costs.length, 4);

    assert.match(stdout, /^Limits: 20 steps, 480 minutes, \$25, 3 attempts a step$/m);
    assert.match(stdout, /^ {2}step 1, attempt 1 · review · \d+s · \$0\.00$/m);
    assert.ok(!`${stdout}${stderr}`.includes("\u001B"));
    assert.equal(next, "dev-loop start 2");
  });
});

test("a denied tool is reported with the rule that lets the next run use it", () => {
  const tries = [shell("node make.js"), shell("git push origin"), shell("dev-loop waive review --reason x")];
  const steps = { 1: [...tries, write("../../../outside.txt"), "Stuck.", ...tries, ...doing("b.txt"), "Done."] };
  const files = { "make.js": "require('fs').writeFileSync('made.txt', process.env.BASH_DEFAULT_TIMEOUT_MS)" };
  return withRun({ plan: planOf(""), files, steps }, async ({ box, work, run, requestsOf }) => {
    for (const name of [".claude-plugin", "hooks", "skills", "scripts", "schema"]) {
      cpSync(`${ROOT}/${name}`, box.at("market", name).dir, { recursive: true });
    }
    await box
      .at()
      .sh("claude plugin marketplace add ./market && claude plugin install dev-loop@dev-loop-marketplace", 0);

    const [{ denied }] = (await run()).steps;
    const outside = `Edit(/${work.path("../../../outside.txt")})`;
    assert.deepEqual(
      denied.map(({ rules }) => rules),
      [["Bash(node make.js *)"], [], [], [outside]],
    );
    assert.ok(!work.has("made.txt") && !work.has("../../../outside.txt"));
    assert.match(work.ledger().steps[0].blocked.tasks[0], /It was denied Bash node make\.js/);
    const opening = textOf(requestsOf(1)[0].body.messages);
    assert.equal(opening.match(/dev-loop plan demo/g).length, 1, "the plugin loads once, though it is also installed");
    assert.ok(!opening.includes("hook failed"));

    await work.dl("start 1");
    const second = await run(`-- --allowedTools '${denied[0].rules[0]}' 'Bash(git *)'`, 0);
    assert.equal(second.ended, "complete");
    assert.equal(second.next, "dev-loop finish");
    assert.deepEqual(
      second.steps[0].denied.map(({ call }) => call),
      ["git push origin", "dev-loop waive review --reason x"],
    );
    assert.ok(Number(work.git("show", "HEAD:made.txt")) > 480 * 60_000, "a gate may take as long as the run");
    assert.equal(work.ledger().closed, undefined);
  });
});

test("a block stands: against the agent that lifts its own, and against a later run", () => {
  const steps = { 1: [write("b.txt"), shell("dev-loop block --reason 'Ask' && dev-loop start 1"), "Stopping."] };
  return withRun({ plan: planOf(""), steps }, async ({ work, model, run }) => {
    assert.deepEqual((await run()).tasks, ["step 1: Ask"]);
    assert.ok(!work.has("b.txt") && work.ledger().steps[0].parked);
    const asked = model.requests.length;
    assert.equal((await run()).ended, "person");
    assert.deepEqual(work.statuses(), ["blocked"]);
    assert.equal(model.requests.length, asked, "the second run starts no agent");
  });
});

test("a dirty tree or a commit between steps stops the run; a stray commit within a step is undone", () =>
  withRun(
    { plan: planOf(""), steps: { 1: [shell("dev-loop gate && dev-loop commit")] } },
    async ({ work, model, run }) => {
      work.write("mine.txt", "x");
      assert.equal((await run()).next, "dev-loop start 1 --keep-changes");
      commitFiles(work, { "mine.txt": "x" });
      assert.equal((await run()).next, "dev-loop recover --adopt");
      assert.deepEqual(work.statuses(), ["pending"]);
      assert.equal(model.requests.length, 0, "no agent was started");

      work.git("reset", "-q", "HEAD^");
      await work.dl("start 1 --keep-changes");
      commitFiles(work, { "mine.txt": "x" });
      await run("", 0);
      assert.equal(work.git("log", "--format=%s"), "Step 1: Part 1\nBegin");
    },
  ));
