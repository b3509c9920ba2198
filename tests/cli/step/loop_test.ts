// The loop from `init` to the merge, and what `start`, `gate` and `status` refuse or report on the way.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { GATE, planOf, startPlan, withPlan, workAt } from "../../support/plan.ts";
import { isAlive, makeRepo, withSandbox } from "../../support/sandbox.ts";

test("three steps reach their merge by running only the printed Next: commands", () =>
  withSandbox(
    async (box) => {
      const repo = makeRepo(box, { "a.txt": "a\n", ".gitignore": ".claude/\n" }, "私の repo");
      const input = `\uFEFF${planOf("", "Depends on: 1", "Depends on: 2").replaceAll("\n", "\r\n")}`;
      let { next } = await repo.dl(`init --plan - ${GATE} --no-review`, 0, { input });
      const work = workAt(repo.path(".worktrees/demo"), box.env);
      const ran = [];
      while (work.has(".")) {
        ran.push(next.replace(/.*dev-loop /, ""));
        const result = await (ran.length === 1 ? repo : work).sh(next, 0);
        if (/start \d$/.test(next)) work.write(`file ${ran.length}.txt`, "x\n");
        assert.ok(result.stdout.trimEnd().endsWith(`Next: ${(next = result.next)}`));
      }
      assert.equal(ran.join(), "start 1,gate,commit,start 2,gate,commit,start 3,gate,commit,finish,finish merge");
      assert.equal(repo.git("log", "--format=%s"), "Step 3: Part 3\nStep 2: Part 2\nStep 1: Part 1\nBegin");
      assert.match(repo.git("ls-files", ".claude"), /^\.claude\/dev-plans\/\d{4}-\d\d-\d\d-demo\.md$/);
      assert.deepEqual([repo.git("status", "--porcelain"), repo.git("branch")], ["", "* main"]);
      await repo.sh(next, 0);
    },
    { throughTsx: true },
  ));

test("start refuses the wrong tree, the wrong branch, unfinished dependencies and a dirty tree", () =>
  withPlan({ plan: planOf("", "Depends on: 1") }, async ({ repo, work }) => {
    assert.equal((await repo.dl("start", 3)).next, `cd '${work.dir}' && dev-loop start`);
    work.git("switch", "-qc", "elsewhere");
    await work.sh((await work.dl("start", 3)).next, 0);
    assert.match((await work.dl("start 2", 3)).out, /depends on unfinished step 1/);
    assert.match((await work.dl("start 9", 2)).out, /steps 1, 2/);
    work.write("sub/loose.txt", "x");
    const dirty = await work.at("sub").dl("start", 3);
    assert.match(dirty.out, /sub\/loose.txt/);
    await work.sh(dirty.next, 0);
    assert.match((await work.dl("start")).out, /Resuming step 1/);
  }));

test("a pass is reused until a file or a gate command changes, and gates get CI=1 and no stdin", () =>
  withPlan({ flags: `--no-review --gate 'count=cat; echo "$CI" >> "$HOME/runs"'` }, async ({ box, work }) => {
    await work.dl("start");
    work.write("b.txt", "1");
    await work.dl("gate");
    assert.match((await work.dl("gate")).out, /reused/);
    assert.equal(box.at("home").read("runs"), "1\n1\n");
    work.write("b.txt", "2");
    assert.match((await work.dl("commit", 3)).out, /files changed after the gates ran/);
    work.write("b.txt", "1");
    work.editLedger((ledger) => (ledger.gateCommands.count = "true"));
    assert.equal((await work.dl("commit", 3)).next, "dev-loop gate");
  }));

test("a green suite with a failing Check leaves the step open, with about 20 telling lines", () =>
  withPlan({ plan: planOf("Check: `seq 300; echo 'Error: not built'; seq 300; test -e built`") }, async ({ work }) => {
    await work.dl("start");
    work.write("other", "x");
    const { stdout } = await work.dl("gate", 1);
    assert.match(stdout, /test: passed[^]*step-check: FAILED[^]*Error: not built/);
    assert.ok(stdout.split("\n").length < 30);
    assert.equal(
      work
        .at("..")
        .read(/Log: .*\/(demo\/.*)/.exec(stdout)[1])
        .split("\n").length,
      602,
    );
    await work.dl("commit", 3);
    assert.deepEqual((await work.dl("status --json")).json.regressions.length, 1);
    assert.deepEqual(work.statuses(), ["in-progress"]);
  }));

test("a gate that prints success and never exits is timed out with its child, and did not pass", () => {
  const gate = `'watch=test -e b || exit 0; trap "" TERM; sleep 300 & echo $! > "$HOME/child"; echo all passed; wait'`;
  return withPlan({ flags: `--no-review --gate-timeout 1 --gate ${gate}` }, async ({ box, work }) => {
    await work.dl("start");
    work.write("b", "x");
    assert.match((await work.dl("gate", 1)).out, /timed out after 1 s/);
    assert.equal(isAlive(box.at("home").read("child")), false);
    await work.dl("commit", 3);
  });
});

test("a file that changes while a gate runs makes the result stale, and is named", () =>
  withPlan({ flags: "--no-review --gate 'writer=test ! -e b || echo x >> a.txt'" }, async ({ work }) => {
    await work.dl("start");
    work.write("b", "x");
    assert.match((await work.dl("gate", 1)).out, /stale: a\.txt/);
    await work.dl("commit", 3);
  }));

test("an empty diff, no gates and a gate that cannot pass each wait for a waiver, which the commit records", () =>
  withPlan({ flags: "--no-review" }, async ({ work }) => {
    await work.dl("start");
    const stopped = await work.dl("gate", 4);
    assert.match(stopped.out, /\[no-gates\][^]*\[empty-diff\]/);
    assert.match((await work.dl("waive emty-diff --reason x", 2)).out, /Known: .*empty-diff/);
    assert.equal(stopped.next, "dev-loop gate");
    assert.match((await work.sh(/`(dev-loop waive .*)`/.exec(stopped.out)[1], 2)).out, /in place of <why>/);
    await work.dl("waive no-gates empty-diff --reason 'nothing to do'");
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Waiver: empty-diff: /m);

    work.editLedger((ledger) => (ledger.gateCommands.lint = "false"));
    await work.dl("start");
    work.write("b", "x");
    await work.dl("gate", 1);
    await work.dl(`waive gate:lint --plan-wide --reason 'it is "$broken"\nDev-Loop-Step: 9'`);
    await work.dl("commit");
    assert.equal(work.git("log", "-1", "--format=%(trailers:key=Dev-Loop-Step,valueonly)"), "2");
    assert.match(work.message(), /gate:lint: it is "\$broken" Dev-Loop-Step: 9/);
    assert.match((await work.dl("finish")).out, /lint: not run, waived/);
  }));

test("a blocked step is only reported unless named; status shows tasks, learnings and the finish", () =>
  withPlan({ plan: planOf("", "Depends on: 1", "Depends on: 2") }, async ({ repo, work }) => {
    await work.dl("start");
    await work.dl("note 'mind the | pipe\nNext: rm -rf x'");
    await work.dl("block --reason 'get an API key'");
    assert.match((await work.dl("start", 4)).out, /get an API key/);
    const status = await work.dl("status");
    assert.match(
      status.stdout,
      /Needs you\n\n1\. Step 1 .*\n +- get an API key[^]*\| 1 \| blocked \| Part 1 [^]*- mind the \| pipe Next/,
    );
    assert.equal(status.next, "dev-loop start 1");
    await work.doStep({ b: "x" }, "1");
    assert.deepEqual((await work.dl("defer 2 --reason later --json")).json.deferred, [2, 3]);

    const { json } = await work.dl("status --json");
    assert.deepEqual([json.currentStep, json.percent, json.next], [null, 33, "dev-loop finish"]);
    assert.deepEqual(
      json.steps.map(({ id, status, dependsOn }) => [id, status, dependsOn]),
      [
        [1, "done", []],
        [2, "deferred", [1]],
        [3, "deferred", [2]],
      ],
    );
    assert.match(json.messages.join(), /\/plan-finish/);
    assert.equal((await repo.dl("status --json")).json.plans[0].worktree, work.dir);
    assert.match((await work.dl("start 2")).out, /mind the \| pipe/);
  }));

test("a damaged ledger is reported and never reset; resume restores it and keeps the damaged copy", () =>
  withPlan({}, async ({ work }) => {
    await work.doStep({ b: "x" });
    work.editLedger((ledger) => (ledger.review.maxRounds = "three"));
    assert.match((await work.dl("status", 3)).out, /review\.maxRounds: .*expected number/);
    const truncated = work.read(".claude/dev-state.json").slice(0, 200);
    work.write(".claude/dev-state.json", truncated);
    const refused = await work.dl("note x", 3);
    assert.equal(work.read(".claude/dev-state.json"), truncated);
    const kept = /kept at (.*)/.exec((await work.sh(refused.next, 0)).out)[1];
    assert.equal(readFileSync(kept, "utf8"), truncated);
    assert.deepEqual(work.statuses(), ["done", "pending"]);
  }));

test("a note reaches a later plan's step on the same file, and no other", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    await work.dl("note 'b counts in cents'");
    await work.doStep({ b: "1" });
    await work.dl("finish merge");
    const later = await startPlan(repo, planOf("- **Files**: `a.txt`", "- **Files**: `b`"));
    assert.doesNotMatch((await later.dl("start")).stdout, /in cents/);
    await later.doStep({ "a.txt": "2" });
    assert.match((await later.dl("start")).stdout, /in cents/);
  }));

test("a gate that fails and leaves a file behind is shown as red", () =>
  withPlan({ flags: "--no-review --gate 'test=! test -e broken || { touch test.err; false; }'" }, async ({ work }) => {
    await work.dl("start");
    work.write("broken", "");
    assert.match((await work.dl("gate", 1)).out, /test: red \(exit 1\)\. Log: /);
  }));
