// A run spends nothing on what more work cannot mend: a wandering step, a person's decision, a signer, a usage limit.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { planOf } from "../../support/plan.ts";
import { doing, FREE, shell, silence, withRun, write } from "../../support/run.ts";

/** Claude Code reads a usage limit's headers only under a subscription. */
const SUBSCRIBER = { ANTHROPIC_API_KEY: "", CLAUDE_CODE_OAUTH_TOKEN: "dummy-token" };

function usageLimit(resetsAt) {
  const headers = {
    "anthropic-ratelimit-unified-status": "rejected",
    "anthropic-ratelimit-unified-representative-claim": "five_hour",
    "anthropic-ratelimit-unified-reset": String(resetsAt),
  };
  return { status: 429, type: "rate_limit_error", headers };
}

test("--step-minutes blocks a step that hangs, and the run takes up the next", () => {
  const plan = `---\nrun: { stepMinutes: 600 }\n---\n${planOf(FREE, FREE)}`;
  return withRun({ plan, steps: { 1: [silence], 2: [silence] } }, async ({ work, run }) => {
    const { ended, tasks, steps } = await run("--step-minutes 0.05");
    assert.equal(ended, "person");
    assert.deepEqual(work.statuses(), ["blocked", "blocked"]);
    assert.match(tasks[1], /^step 2: The unattended agent reached --step-minutes 0\.05/);
    assert.equal(steps[0].attempts, 1);
  });
});

test("a file that looks like a secret costs one attempt, and the report's command lets the next run commit it", () => {
  const steps = { 1: [write("server.pem"), "I need this file.", shell("dev-loop gate && dev-loop commit")] };
  return withRun({ plan: planOf(""), steps }, async ({ work, run }) => {
    const first = await run();
    assert.equal(first.steps[0].attempts, 1);
    const [{ command }] = first.needsYou;
    assert.equal(command, "dev-loop waive file:server.pem --step 1 --reason '<why>'");
    await work.sh(command.replace("<why>", "a test key"), 0);
    await run("", 0);
    assert.equal(work.git("show", "HEAD:server.pem"), "x");
  });
});

rare("a broken signer starts no agent, one that breaks ends the run, and the next run commits without an agent", () => {
  let signWithBrokenSigner;
  const breakSigner = () => {
    signWithBrokenSigner("true");
    return shell("ls");
  };
  const steps = { 1: [breakSigner, ...doing("b.txt"), "I cannot sign."] };
  return withRun({ plan: planOf(""), steps }, async ({ work, model, run }) => {
    signWithBrokenSigner = (value) => work.git("config", "commit.gpgSign", value);
    work.git("config", "gpg.program", "false");
    for (const attempts of [0, 1]) {
      signWithBrokenSigner(attempts === 0 ? "true" : "false");
      const result = await run();
      assert.deepEqual([result.ended, result.steps[0].attempts], ["failed", attempts]);
      assert.match(result.needsYou[0].details[0], /sign/);
    }

    signWithBrokenSigner("false");
    const asked = model.requests.length;
    assert.deepEqual((await run("", 0)).needsYou, []);
    assert.equal(model.requests.length, asked);
  });
});

test("on a usage limit the run sleeps until the reset, which counts as no attempt", () => {
  let resetsAt;
  let resumedAt;
  const reachLimit = () => usageLimit((resetsAt = Math.ceil(Date.now() / 1000) + 8));
  const resume = () => {
    resumedAt = Date.now() / 1000;
    return write("b.txt");
  };
  const steps = { 1: [reachLimit, resume, shell("dev-loop gate && dev-loop commit")] };
  return withRun({ plan: planOf(""), steps }, async ({ run }) => {
    const [step] = (await run("", 0, SUBSCRIBER)).steps;
    assert.ok(resumedAt >= resetsAt, `it asked again ${resetsAt - resumedAt} s before the reset`);
    assert.equal(step.attempts, 1);
    assert.equal(step.retries, 1);
  });
});

rare("a usage limit that resets after the deadline ends the run at once, and names the time", () =>
  withRun(
    { steps: { 1: [usageLimit(Math.floor(Date.now() / 86_400_000 + 3) * 86_400)] } },
    async ({ work, run, requestsOf }) => {
      const { ended, why } = await run("", 4, { ...SUBSCRIBER, TZ: "Asia/Tokyo" });
      assert.equal(ended, "usage");
      assert.match(why, /resets at \d{4}-\d\d-\d\d 09:00/);
      assert.equal(requestsOf(1).length, 1);
      assert.deepEqual(work.statuses(), ["in-progress", "pending"]);
    },
  ),
);

rare("a step that is answered while the run goes on is taken up again, with fresh limits", () => {
  let answer;
  const steps = {
    1: [shell("ls"), shell("ls"), shell("ls"), shell("touch b.txt && dev-loop gate && dev-loop commit")],
    2: [() => answer().then(() => shell("dev-loop block --reason Later"))],
  };
  return withRun({ plan: planOf(FREE, FREE), steps }, async ({ work, run }) => {
    answer = () => work.dl("answer 1 'Go on'");
    const { ended, steps: rows } = await run("--step-usd 0.01");
    assert.equal(ended, "person");
    assert.deepEqual(work.statuses(), ["done", "blocked"]);
    assert.equal(rows[0].attempts, 2);
  });
});
