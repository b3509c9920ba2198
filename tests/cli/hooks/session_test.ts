// What a session is told: at its start, when it stops, and in its status line.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { GATE, hook, inSession, withPlan } from "../../support/plan.ts";

/** Session A, in process 111, has begun step 1 and edited a file. */
function withEdit(body) {
  return withPlan({}, async (context) => {
    await context.work.dl("start", 0, inSession("A", "111"));
    context.work.write("b", "1");
    return body(context);
  });
}

async function isReminded(work, payload = {}, options = {}) {
  return (await hook(work, "stop", payload, options)).decision === "block";
}

test("Stop reminds once for each state of the files, and three times a step", () =>
  withEdit(async ({ work }) => {
    const reminded = [];
    for (const content of ["1", "1", "2", "3", "4"]) {
      work.write("b", content);
      if (await isReminded(work)) reminded.push(content);
    }
    assert.deepEqual(reminded, ["1", "2", "3"]);
  }));

test("Stop leaves alone a step without edits, other sessions, plan mode, and an agent that waits", () =>
  withEdit(async ({ work }) => {
    const payloads = [
      { session_id: "B" },
      { session_id: undefined },
      { permission_mode: "plan" },
      { last_assistant_message: "Should I keep the old field, or drop it?" },
      { background_tasks: [{ status: "running", agent_type: "dev-loop:dev-reviewer" }] },
    ];
    for (const payload of payloads) assert.equal((await hook(work, "stop", payload)).text, "", JSON.stringify(payload));
    work.remove("b");
    assert.equal((await hook(work, "stop", {})).text, "");
  }));

test("in an unattended run nobody answers a question, so Stop reminds all the same", () =>
  withEdit(async ({ work }) => {
    const { text } = await hook(
      work,
      "stop",
      { last_assistant_message: "Keep it?" },
      { env: { DEV_LOOP_ONLY_STEP: "1" } },
    );
    assert.match(text, /Step 1 is not done.*dev-loop block/);
  }));

test("/clear keeps the step with its own session", () =>
  withEdit(async ({ repo, work }) => {
    const clear = (where, id, pid) =>
      hook(where, "session_start", { source: "clear", session_id: id }, { env: { CLAUDE_PID: pid } });
    await clear(work, "B2", "222");
    const { text } = await clear(repo, "A2", "111");
    assert.match(text, /plan demo .*0 of 2[^]*Step 1 \(in-progress\)[^]*EnterWorktree[^]*Next: dev-loop gate/);
    assert.equal(await isReminded(work, { session_id: "B2" }), false);
    assert.equal(await isReminded(work, { session_id: "A2" }), true);
  }));

test("the status line follows the step, and never calls stale gates green", () =>
  withPlan({ flags: `${GATE} --slug auth` }, async ({ box, repo, work }) => {
    const line = async (where = work) => (await hook(where, "status_line", {})).text.trim();
    assert.equal(await line(repo), "auth 0/2 · step 1 next");
    assert.equal(await line(box.at("home")), "");
    await work.sh("dev-loop start && touch b && dev-loop gate && dev-loop review", 0);
    assert.equal(await line(), "auth 0/2 · gates green · review 1/3");
    work.write("b", "edit");
    assert.match(await line(), /gates stale/);
  }));
