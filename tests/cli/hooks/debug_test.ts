// DEV_LOOP_DEBUG=1 traces to stderr, and changes nothing else.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";
import { ROOT } from "../../support/sandbox.ts";

const env = { DEV_LOOP_DEBUG: "1" };

function traced(where, name, command = "") {
  const input = JSON.stringify({ cwd: where.dir, tool_input: { command } });
  return where.launch(["node", `${ROOT}/hooks/launch.cjs`, name], { input, env }).ended;
}

test("a verb traces its git calls, its gates and its locks, and its JSON stays whole", () =>
  withPlan({}, async ({ work }) => {
    assert.equal((await work.dl("start")).stderr, "");
    work.write("b", "x");
    const { stderr, json } = await work.dl("gate --json", 0, { env });
    assert.match(stderr, /^\[dev-loop \d+ \+\d+ms\] run: git /m);
    assert.match(stderr, / run: .*! test -e broken/);
    assert.match(stderr, / lock: .*demo\.work/);
    assert.match(stderr, / lock: .*demo\.ledger/);
    assert.equal(json.next, "dev-loop commit");
  }));

test("a hook traces its hand-over and its decision", () =>
  withPlan({}, async ({ work }) => {
    const { stderr, json } = await traced(work, "guard_bash", "git commit -m x");
    assert.match(stderr, /hook: guard_bash hands over to guard_commit[^]*hook: guard_bash answers .*"deny"/);
    assert.equal(json.hookSpecificOutput.permissionDecision, "deny");
  }));

test("every hook traces that it stays silent, near a plan and far from one", () =>
  withPlan({}, async ({ box, work }) => {
    for (const name of ["guard_bash", "guard_edit", "after_bash", "stop", "subagent_stop"]) {
      assert.match((await traced(work, name)).stderr, new RegExp(`hook: ${name} answers nothing\n`));
    }
    const far = await traced(box.at("home"), "session_start");
    assert.match(far.stderr, /hook: session_start answers nothing: no plan is near/);
    assert.equal(far.stdout, "");
  }));
