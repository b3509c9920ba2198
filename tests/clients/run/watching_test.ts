// What a person sees of a run while it works: `status`, `report` and `--notify`. And the machine stays awake.
import assert from "node:assert/strict";
import { textOf } from "../../support/claude.ts";
import { test } from "../../support/harness.ts";
import { planOf } from "../../support/plan.ts";
import { doing, FREE, shell, silence, withRun, write } from "../../support/run.ts";
import { isAlive, until } from "../../support/sandbox.ts";

test("status and report tell of a run at work, and of one that was killed", () => {
  const steps = { 1: [write("b.txt"), shell("dev-loop status"), silence] };
  return withRun({ steps }, async ({ box, repo, work, requestsOf }) => {
    box.at("bin").write("caffeinate", '#!/bin/sh\necho $$ > "$HOME/awake"; shift; exec "$@"\n', 0o755);
    const { child, ended } = work.launch(["dev-loop", "run"]);
    await until(() => requestsOf(1).length === 3);
    assert.match(textOf(requestsOf(1)[2].body.messages), /Next: dev-loop gate/, "the agent hears what to do");

    const status = await work.dl("status");
    assert.match(status.out, /Now: an unattended run is at work on step 1/);
    assert.equal(status.next, "dev-loop report");
    assert.match((await repo.dl("status")).out, /an unattended run is at work/);
    const during = (await repo.dl("report --json")).json;
    assert.equal(during.running, true);
    assert.deepEqual(during.steps[0].change, { files: 1, added: 1, removed: 0 });
    const inhibitor = box.at("home").read("awake");
    assert.ok(isAlive(inhibitor), "the machine is kept awake");

    child.kill("SIGKILL");
    await ended;
    await until(() => !isAlive(inhibitor));
    let after = during;
    while (after.running) after = (await repo.dl("report --json")).json;
    assert.match(after.messages[0], /It was killed before its end/);
    assert.match(after.steps[0].sessions[0], /^[0-9a-f-]{36}$/);
    assert.equal(after.next.split(" && ")[1], "dev-loop run");
  });
});

test("--notify gets the first need and the ending as JSON on stdin, and its failure stops nothing", () => {
  const question = "$(touch pwned) `x`";
  const steps = {
    1: [shell(`dev-loop block --reason '${question}'`), "Blocked."],
    2: [shell("dev-loop block --reason 'And this'"), "Blocked."],
    3: doing("b.txt"),
  };
  return withRun({ plan: planOf(FREE, FREE, FREE), steps }, async ({ box, work }) => {
    const { stdout } = await work.dl(`run --notify 'cat >> "$HOME/events"; exit 7'`, 4);
    assert.deepEqual(work.statuses(), ["blocked", "blocked", "done"]);
    assert.match(stdout, /Warning: --notify failed: exit code 7/);

    const events = box
      .at("home")
      .read("events")
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    assert.deepEqual(
      events.map(({ event }) => event),
      ["needs-you", "ended"],
    );
    assert.deepEqual(events[0].needsYou[0].details, [question, 'The agent said: "Blocked."']);
    assert.match(events[1].message, /^demo: the run ended because .*; 1 of 3 steps done; 2 things need you$/);
  });
});
