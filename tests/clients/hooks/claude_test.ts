// The plugin in the real Claude Code, against a scripted model.
import assert from "node:assert/strict";
import { call, CLAUDE, claudeEnv, contextBytes, runClaude, startModel, textOf } from "../../support/claude.ts";
import { CODEX, scriptedCodex } from "../../support/codex.ts";
import { test } from "../../support/harness.ts";
import { LEDGER, withPlan } from "../../support/plan.ts";
import { finding, openRound, readsPacket, withReview } from "../../support/review.ts";

const { bash, write } = call;
const args = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"];
const sentIn = ({ body }) => JSON.stringify(body.messages);

test("/step resolves, the guards deny, a verified commit advances the ledger, and /clear keeps the thread", () =>
  withPlan({}, async ({ repo, work }) => {
    const commit = bash('git add -A && git commit -m "Step 1: Part 1"');
    const turns = [
      bash(`cd '${work.dir}' && dev-loop start`),
      write(work.path("b"), "x"),
      commit,
      write(repo.path("c"), "x"),
      bash(`rm ${LEDGER}`),
      bash("dev-loop waive gate:test --reason lazy"),
      "I am done.",
      bash("dev-loop gate"),
      commit,
      "Committed.",
      "Hello.",
    ];
    const run = await runClaude(repo, { prompt: ["/step", "/clear", "Where are we?"], args, turns });
    const [, , early, inMain, ledger, waiver, , late] = run.toolResults;
    assert.match(sentIn(run.requests[0]), /Do one step of the plan/);
    assert.match(early.text, /Cannot commit[^]*Next: dev-loop gate/);
    assert.ok(inMain.text.includes(`Edit ${work.path("c")} instead`), inMain.text);
    assert.match(ledger.text, /ledger or evidence/);
    assert.match(waiver.text, /a person's decision/);
    assert.equal(late.isError, false, late.text);
    assert.equal(run.unusedTurns, 0);
    assert.match(sentIn(run.requests.at(-2)), /Step 1 is not done[^]*Step 1 is done/);
    assert.deepEqual(work.statuses(), ["done", "pending"]);
    assert.deepEqual(work.ledger().steps[0].waivers, []);
    assert.doesNotMatch(sentIn(run.requests.at(-1)), /Committed\./);
    assert.match(sentIn(run.requests.at(-1)), /plan demo .*1 of 2 steps done[^]*dev-loop start 2/);
  }));

for (const mode of ["foreground", "background"]) {
  test(`reviewers in the ${mode}: a malformed report, a must finding, a fix and a clean second round`, () =>
    withReview({}, async ({ work }) => {
      const launch = ({ body }) => {
        const prompt = textOf(body.messages)
          .match(/Your correctness review packet.*/g)
          .at(-1);
        return {
          tool: "Agent",
          input: {
            description: "review",
            subagent_type: "dev-loop:dev-reviewer",
            prompt,
            ...(mode === "foreground" ? { run_in_background: false } : {}),
          },
        };
      };
      const report = (...findings) => JSON.stringify({ perspective: "correctness", findings });
      const wait = mode === "background" ? ["Waiting for the reviewer."] : [];
      const upToReview = (value) => [
        bash(`echo 'let b = ${value}' > b.js && dev-loop gate && dev-loop review`),
        launch,
        ...wait,
      ];
      const turns = [...upToReview(1), bash("dev-loop review"), ...upToReview(2), bash("dev-loop commit")];
      const agents = {
        "Your correctness review packet": [
          readsPacket,
          "Looks fine to me!",
          report(finding("b must be 2")),
          readsPacket,
          report(),
        ],
      };
      const run = await runClaude(work, {
        prompt: "/step",
        args,
        turns,
        agents,
        env: mode === "background" ? { CLAUDE_CODE_FORK_SUBAGENT: "1" } : {},
      });

      const reviewer = run.requests.filter(({ lane }) => lane in agents);
      assert.deepEqual(
        reviewer[0].body.tools.map(({ name }) => name).filter((name) => /Bash|Edit|Write/.test(name)),
        [],
      );
      assert.match(sentIn(reviewer[2]), /\+let b = 1[^]*Your report is malformed/);
      assert.equal(
        /async|background/i.test(run.toolResults.find(({ tool }) => tool === "Agent").text),
        mode === "background",
      );
      assert.ok(run.toolResults.some(({ text }) => /must, blocking .*b must be 2/.test(text)));
      assert.match(work.message(), /^Step 1: Part 1 \[review: clean, 2r\]/);
      assert.equal(run.unusedTurns, 0);
    }));
}

test("review --with runs the same round through headless Codex and Claude", () =>
  withReview({}, async ({ box, work }) => {
    box.link("claude", CLAUDE);
    box.link("codex", CODEX);
    const codex = await scriptedCodex([
      JSON.stringify({ perspective: "correctness", findings: [finding("b must be 2")] }),
    ]);
    const model = await startModel({
      turns: [{ tool: "StructuredOutput", input: { perspective: "correctness", findings: [] } }],
    });
    try {
      await openRound(work, 1);
      assert.match((await work.dl("review --with codex", 1, { env: codex.env })).out, /b must be 2/);
      assert.match(JSON.stringify(codex.requests[0].input), /\+let b = 1/);
      await openRound(work, 2);
      assert.equal((await work.dl("review --with claude", 0, { env: claudeEnv(model) })).next, "dev-loop commit");
    } finally {
      await Promise.all([codex.close(), model.close()]);
    }
  }));

test("the plugin adds at most 2,500 bytes to every request, and /step at most 4,000 more", () =>
  withPlan({}, async ({ work }) => {
    const { always, step } = await contextBytes(work);
    assert.ok(always > 0 && always <= 2500, `always on: ${always}`);
    assert.ok(step > 0 && step <= 4000, `/step: ${step}`);
  }));
