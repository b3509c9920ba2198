// A whole night with the real Claude Code client, and the morning after it.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { textOf } from "../../support/claude.ts";
import { test } from "../../support/harness.ts";
import { GATE, planOf } from "../../support/plan.ts";
import { finding } from "../../support/review.ts";
import { FREE, launchReviewer, REVIEW_AND_COMMIT, reviewersWhoFind, shell, withRun, write } from "../../support/run.ts";

const TESTS = 'test("adds", () => assert(add(1, 2) === 3));\ntest("carries", () => assert(add(9, 1) === 10));\n';

function dismissFinding({ body }) {
  const key = textOf(body.messages)
    .match(/f-[0-9a-f]{6}/g)
    .at(-1);
  return shell(`dev-loop review --dismiss ${key} --reason 'only the proxy can reach it' && dev-loop commit`);
}

test("after a night of seven steps, one report, one command for each thing and one more run finish the plan", () => {
  let isMorning = false;
  const wandering = Array.from({ length: 30 }, () => (request) => (isMorning ? afterAnswer(request) : shell("ls")));
  const finishing = [...REVIEW_AND_COMMIT, "Committed."];
  const stepFive = [...finishing];
  function afterAnswer(request) {
    const turn = stepFive.shift();
    return typeof turn === "function" ? turn(request) : turn;
  }
  const steps = {
    1: [write("one.js"), ...REVIEW_AND_COMMIT, "I added one.js."],
    2: [
      write("two.js"),
      shell("dev-loop block --reason 'Which port?'"),
      "Blocked.",
      shell("dev-loop start 2"),
      ...finishing,
    ],
    3: [
      write("b.js", "let b = anyone;\n"),
      shell("dev-loop gate && dev-loop review"),
      launchReviewer,
      shell("dev-loop review"),
      dismissFinding,
      "Committed.",
    ],
    4: [
      { tool: "Read", input: { file_path: "add.test.js" } },
      write("add.test.js", TESTS.replace('test("carries"', 'test.skip("carries"')),
      shell("dev-loop gate"),
      "I skipped a test.",
      ...finishing,
    ],
    5: [write("five.js"), ...wandering],
    6: [write("six.js"), ...finishing],
    7: [write("seven.js"), ...finishing],
  };
  const agents = reviewersWhoFind("correctness", [], [finding("anyone can log in")], [], [], [], [], []);
  const stepsOfPlan = planOf(FREE, FREE, FREE, FREE, FREE, "- **Depends on**: 1", "- **Depends on**: 2, 4, 5");
  const plan = `---\nreview: { perspectives: [correctness] }\nrun: { stepUsd: 0.06 }\n---\n${stepsOfPlan}`;
  const options = { plan, flags: GATE, files: { "add.test.js": TESTS }, steps, agents };

  return withRun(options, async ({ repo, work, run, requestsOf }) => {
    const night = await run();
    assert.equal(night.ended, "person");
    assert.deepEqual(work.statuses(), ["done", "blocked", "done", "blocked", "blocked", "done", "pending"]);
    assert.equal(night.steps[3].attempts, 1, "a step that waits only for a person gets no second attempt");

    assert.match((await repo.dl("status")).out, /3 things need you/);
    const { needsYou, steps: reported, messages } = (await repo.dl("report --json")).json;
    const text = messages.join("\n");
    assert.match(
      text,
      /Which port\?[^]*add\.test\.js:2: [^]*reached --step-usd 0\.06[^]*dismissed .*anyone can log in/,
    );
    assert.match(text, /\| 3 \| done \| Part 3 \| passed in 1 round, 1 finding dismissed /);
    assert.equal(reported[0].message, "I added one.js.");
    assert.ok(readFileSync(reported[0].logs[0], "utf8").includes(reported[0].sessions[0]), "the log is that session's");

    assert.equal(needsYou.length, 3);
    for (const { command } of needsYou) await repo.sh(command.replace(/<your answer>|<why>/, "As it is, on 8080"), 0);
    isMorning = true;
    assert.equal((await run("", 0)).ended, "complete");
    assert.match(textOf(requestsOf(2).at(-1).body.messages), /As it is, on 8080/);
    assert.equal(work.git("ls-files", "two.js", "five.js"), "five.js\ntwo.js", "the parked edits were committed");

    await work.dl("finish merge");
    const archived = (await repo.dl("report --json")).json;
    assert.deepEqual(archived.needsYou, []);
    assert.equal(archived.steps[1].attempts, 2);
    assert.match(archived.decidedAlone[0].text, /anyone can log in/);
    assert.ok(readFileSync(archived.steps[0].logs[0], "utf8").includes("I added one.js."), "the logs are archived too");
  });
});
