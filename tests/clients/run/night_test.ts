// Several plans in one night with the real Claude Code client, and the one report of the morning.
import assert from "node:assert/strict";
import { textOf } from "../../support/claude.ts";
import { rare, test } from "../../support/harness.ts";
import { GATE, planOf, reviewedPlanOf, startPlan } from "../../support/plan.ts";
import { readsPacket } from "../../support/review.ts";
import { doing, FREE, launchReviewer, shell, silence, withRun, write } from "../../support/run.ts";

const TESTS = 'test("adds", () => assert(add(1, 2) === 3));\n';

/** The scripted model tells steps apart by their numbers alone. */
function planNamed(title, ...ids) {
  const steps = ids.map((id) => `### Step ${id} — Part ${id}\n- **Goal**: do ${id}\n${FREE}\n`);
  return `# ${title}\n\n${steps.join("\n")}`;
}

test("three plans get through a blocked step, a crash and a silence, and one report shows it all", () => {
  const files = {
    "add.test.js": TESTS,
    "crash.js": 'process.kill(process.env.CLAUDE_PID, "SIGKILL");',
    ".dev-loop.yml": 'run: { allowedTools: ["Bash(node crash.js)"] }\n',
  };
  const skipping = [
    { tool: "Read", input: { file_path: "add.test.js" } },
    write("add.test.js", TESTS.replace("test(", "test.skip(")),
  ];
  const steps = {
    1: [
      ...skipping,
      shell("dev-loop gate"),
      "I skipped it because <b>add</b> is gone.",
      shell("dev-loop gate && dev-loop commit"),
      "Done.",
    ],
    2: [...doing("two"), "Done."],
    3: [shell("node crash.js"), ...doing("three"), "Done."],
    4: [silence, ...doing("four"), "Done."],
    5: [...doing("five"), "Done."],
  };
  return withRun({ files, plan: planNamed("Apples", 1, 2), steps }, async ({ repo, work, model }) => {
    const berries = await startPlan(repo, planNamed("Berries", 3));
    const cherries = await startPlan(repo, planNamed("Cherries", 4, 5));
    const options = { env: { DEV_LOOP_SILENCE_TIMEOUT: "20" }, timeout: 400_000 };
    const night = (await repo.dl("run --all --max-steps 4 --json", 4, options)).json;
    assert.deepEqual(
      night.plans.map(({ plan, ended }) => `${plan} ${ended}`),
      ["apples person", "berries complete", "cherries steps"],
    );
    assert.deepEqual(
      [work, berries, cherries].map((plan) => plan.statuses()),
      [["blocked", "done"], ["done"], ["done", "pending"]],
    );

    const { needsYou, plans, messages, next } = (await repo.sh(`${night.next} --json`, 0)).json;
    assert.deepEqual(
      needsYou.map(({ plan, kind }) => `${plan} ${kind}`),
      ["apples objection", "cherries plan"],
    );
    assert.match(needsYou[0].details.at(-1), /because <b>add<\/b> is gone/);
    assert.deepEqual(
      plans.map((plan) => plan.steps.map(({ attempts }) => attempts)),
      [[1, 1], [2], [2, 0]],
    );
    assert.match(
      messages.join("\n"),
      /Needs you[^]*--max-steps 4[^]*# Apples[^]*step 3: claude gave no result[^]*step 4: claude was silent/,
    );

    await repo.dl("report --all --html .git/morning.html");
    const page = repo.read(".git/morning.html");
    assert.match(page, /href="#apples-step-1"[^]*<h1>Apples[^]*id="apples-step-1"[^]*id="cherries-step-5"/);
    assert.doesNotMatch(page, /<b>add/);

    await repo.sh(needsYou[0].command.replace("<why>", "It is gone"), 0);
    await repo.sh(next, 0, options);
    assert.equal(model.unusedTurns(), 0);
    assert.deepEqual((await repo.dl("report --all --json")).json.needsYou, []);
  });
});

test("no agent starts on subjects that the hook refuses, and a plan that cannot be read hides no other", () =>
  withRun({ plan: planOf("") }, async ({ repo, model }) => {
    const broken = await startPlan(repo, planNamed("Broken", 2));
    broken.editLedger((ledger) => (ledger.version = 99));
    repo.write(".git/hooks/commit-msg", "#!/bin/sh\nexit 1\n", 0o755);
    await repo.dl("run --all", 4);
    assert.equal(model.requests.length, 0);
    const { needsYou } = (await repo.dl("report --all --json")).json;
    assert.deepEqual(
      needsYou.map(({ plan }) => plan),
      ["broken", "demo"],
    );
    assert.match(needsYou[1].details[0], /refuses these subjects/);
  }));

rare("the agent and each kind of reviewer get the model that the settings name", () => {
  const plan = reviewedPlanOf("").replace("[correctness] }", "[correctness], model: haiku }\nrun: { model: sonnet }");
  const launchAsTold = (request) => {
    const [, model] = /with model "(\w+)"/.exec(textOf(request.body.messages));
    const turn = launchReviewer(request);
    return { ...turn, input: { ...turn.input, model } };
  };
  const steps = { 1: [write("b"), shell("dev-loop gate"), launchAsTold, shell("dev-loop commit")] };
  const agents = {
    "review packet is the file": [readsPacket, JSON.stringify({ perspective: "correctness", findings: [] })],
  };
  return withRun({ plan, flags: GATE, steps, agents }, async ({ work, model, run, requestsOf }) => {
    await run("", 0);
    assert.match(requestsOf(1)[0].body.model, /sonnet/);
    assert.match(model.requests.find(({ lane }) => lane in agents).body.model, /haiku/);

    model.requests.length = 0;
    await work.sh("dev-loop review 1 --dry-run --with claude");
    assert.match(model.requests.at(-1).body.model, /haiku/);
  });
});
