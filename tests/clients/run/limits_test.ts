// What ends an unattended run: each limit, a failed login, Ctrl-C, bad flags and another run.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { planOf } from "../../support/plan.ts";
import { doing, many, OVERLOADED, shell, silence, withRun, write } from "../../support/run.ts";
import { isAlive, until } from "../../support/sandbox.ts";

test("--max-steps holds though the agent goes on by itself", () => {
  const steps = { 1: [...doing("b.txt"), shell("dev-loop start 2"), shell("dev-loop start"), "Stopping."] };
  return withRun({ steps }, async ({ work, run, requestsOf }) => {
    const { ended, next, usd, steps: rows } = await run("--max-steps=1");
    assert.equal(ended, "steps");
    assert.equal(next, "dev-loop run --max-steps=1");
    assert.equal(rows[0].status, "done");
    assert.deepEqual(work.statuses(), ["done", "pending"]);
    assert.equal(work.git("rev-list", "--count", "HEAD"), "2");
    assert.equal(requestsOf(2).length, 0, "no agent was started for step 2");
    assert.ok(usd > 0, "a process that we end still reports its cost");
  });
});

test("--max-attempts ends a step that keeps changing, and --max-usd counts across processes", () => {
  const attempt = (file) => [write(file), "Done."];
  const steps = { 1: [...attempt("b.txt"), ...attempt("c.txt")], 2: many(shell("ls")) };
  return withRun({ plan: planOf("", "- **Depends on**: none"), steps }, async ({ work, run, requestsOf }) => {
    const { ended, usd, tasks } = await run("--max-attempts 2 --max-usd 0.025");
    assert.match(tasks[0], /^step 1: .*used up its 2 attempts/);
    assert.equal(ended, "usd");
    assert.deepEqual(work.statuses(), ["blocked", "in-progress"]);
    const each = usd / (requestsOf(1).length + requestsOf(2).length);
    assert.ok(usd >= 0.025 && usd - each < 0.025, `it stops at the answer that crosses the limit: ${usd}`);
  });
});

rare("--max-minutes ends a silent model and the waits of a lasting overload, and blocks nothing", () =>
  withRun({ steps: { 1: [silence, ...many(OVERLOADED)] } }, async ({ work, run }) => {
    for (const state of ["silent", "overloaded"]) {
      assert.equal((await run("--max-minutes 0.06", 4, { CLAUDE_CODE_MAX_RETRIES: "0" })).ended, "minutes", state);
      assert.deepEqual(work.statuses(), ["in-progress", "pending"]);
    }
  }),
);

rare("a failed login, or a client that cannot start, stops the run at once", () =>
  withRun({ steps: { 1: many({ status: 401, type: "authentication_error" }) } }, async ({ work, run, requestsOf }) => {
    for (const env of [{}, { ANTHROPIC_API_KEY: "" }]) {
      const { ended, next } = await run("", 4, env);
      assert.equal(ended, "login");
      assert.equal(next, "claude auth login");
      assert.equal((await work.dl("report --json")).json.needsYou[0].command, "claude auth login");
    }
    assert.ok(requestsOf(1).length < 5, "the client's ten retries are cut short");
    assert.match((await run("-- --no-such-flag")).why, /unknown option '--no-such-flag'/);
    assert.deepEqual(work.statuses(), ["in-progress", "pending"]);
  }),
);

test("a second run is refused; Ctrl-C ends every child, and the next run carries on", () => {
  const gate = "test ! -e ../slow || { echo $$ $CLAUDE_PID > ../pids; exec sleep 100; }";
  const steps = { 1: [...doing("b.txt"), shell("dev-loop gate && dev-loop commit")] };
  return withRun({ plan: planOf(""), flags: `--no-review --gate 'test=${gate}'`, steps }, async ({ work, run }) => {
    work.write("../slow", "");
    const { child, ended } = work.launch(["dev-loop", "run", "--json"], { detached: true });
    await until(() => work.has("../pids") && work.read("../pids").endsWith("\n"));
    assert.match((await run("", 3)).error, /another run/);

    const pids = work.read("../pids").trim().split(" ");
    assert.equal(pids.filter(isAlive).length, 2, "the gate and the agent are running");
    process.kill(-child.pid, "SIGINT");
    const { code, json } = await ended;
    assert.equal(code, 4);
    assert.equal(json.ended, "interrupted");
    assert.ok(json.usd > 0, "the agent still reported its cost");
    assert.deepEqual(pids.filter(isAlive), [], "none is left running");

    work.remove("../slow");
    await run("", 0);
    assert.equal(work.git("show", "HEAD:b.txt"), "x");
  });
});

test("a misspelt or meaningless limit, or an argument that would undo one, starts nothing", () =>
  withRun({}, async ({ box, work, run }) => {
    const bad = [
      "--max-step 3",
      "--max-steps 0",
      "--max-steps 1.5",
      "--max-usd Infinity",
      "--step-usd 0",
      "--step-minutes 5m",
      "--notify ''",
      "3",
      "-- --max-budget-usd=9",
    ];
    for (const flags of bad) await run(flags, 2);
    box.at("bin").remove("claude");
    assert.match((await run()).error, /claude is not on the PATH/);
    assert.deepEqual(work.statuses(), ["pending", "pending"]);
  }));
