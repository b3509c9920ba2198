// A plan comes back: after `git clean`, a lost or moved worktree, a rebase, or in someone else's clone.
import assert from "node:assert/strict";
import { renameSync } from "node:fs";
import { rare, test } from "../../support/harness.ts";
import {
  addOrigin,
  bash,
  clone,
  commitFiles,
  LEDGER,
  planOf,
  startPlan,
  withPlan,
  workAt,
} from "../../support/plan.ts";

test("after git clean -fdx the guards still hold, and resume restores the ledger and the uncommitted plan", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && dev-loop note 'keep me' && git clean -qfdx", 0);
    assert.equal((await bash(work, "git commit -m x")).decision, "deny");
    await work.sh((await work.dl("gate", 3)).next, 0);
    assert.equal(work.statuses()[0], "in-progress");
    assert.deepEqual(work.ledger().globalLearnings, ["keep me"]);
    assert.ok(work.has(work.planDoc), "the plan file is missing");
  }));

test("a deleted worktree is made again, with its setup", () =>
  withPlan(
    { files: { ".gitignore": "installed\n" }, flags: "--no-review --gate t=true --setup 'touch installed'" },
    async ({ repo, work }) => {
      await work.doStep({ b: "x" });
      repo.remove(".worktrees");
      await repo.sh((await repo.dl("status")).next, 0);
      assert.deepEqual(work.statuses(), ["done", "pending"]);
      assert.ok(work.has("installed"), "the setup did not run");
    },
  ));

rare("a renamed worktree in a moved repository is repaired, and its plan finishes", () =>
  withPlan({ plan: planOf("") }, async ({ box, repo, work }) => {
    renameSync(work.dir, repo.path(".worktrees/renamed"));
    renameSync(repo.dir, box.at("moved").dir);
    const moved = workAt((await box.at("moved").dl("resume --json")).json.worktree, box.env);
    assert.equal(moved.dir, box.at("moved/.worktrees/renamed").dir);
    await moved.doStep({ c: "x" });
    await moved.dl("finish merge");
    assert.equal(box.at("moved").read("c"), "x");
    assert.ok(!moved.has("."), "the worktree is still there");
  }),
);

rare("resume follows a renamed branch", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && git branch -m feature/x", 0);
    assert.equal((await work.sh((await work.dl("gate", 3)).next, 0)).next, "dev-loop gate");
    assert.equal(work.ledger().branch, "feature/x");
  }),
);

test("after a rebase, and after losing the backup too, progress comes back from the commits", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.dl(
      "note 'a long learning, which has to be folded because it would not fit on one line of a commit message'",
    );
    await work.doStep({ b: "x" });
    commitFiles(repo, { c: "x" });
    work.git("rebase", "-q", "main");
    await work.sh((await work.dl("start", 3)).next, 0);
    const { steps, globalLearnings, gateCommands } = work.ledger();
    assert.equal(steps[0].commit, work.git("rev-parse", "HEAD"));

    commitFiles(work, { d: "x" }, "Step 2: Part 2");
    work.remove(LEDGER);
    repo.remove(".git/dev-loop");
    assert.match((await work.dl("resume")).next, /^dev-loop recover/);
    assert.deepEqual(work.statuses(), ["done", "pending"]);
    assert.deepEqual(work.ledger().globalLearnings, globalLearnings);
    assert.deepEqual(work.ledger().gateCommands, gateCommands);
  }));

test("a clone resumes at step 3 once its user trusts the commands, and hands the work back", () => {
  const flags = `--no-review --gate 'test=touch "$HOME/ran"' --gate-timeout 77`;
  return withPlan(
    { files: { ".gitignore": ".claude/\n" }, plan: planOf("", "", "Check: `test -e z`", ""), flags, before: addOrigin },
    async ({ box, work }) => {
      await work.sh("dev-loop note 'mind the clock' && dev-loop defer 4 --reason later", 0);
      for (const name of ["x", "y"]) await work.doStep({ [name]: name });
      work.git("push", "-qu", "origin", "HEAD");
      box.at("home").remove("ran");

      const mate = clone(box, "mate");
      const shown = await mate.sh((await mate.dl("status")).next, 4);
      assert.match(shown.out, /gate test: touch[^]*step 3 check: test -e z/);
      assert.ok(!box.at("home").has("ran"), "a gate ran before it was trusted");
      assert.ok(!mate.has(".worktrees"), "a worktree was made before the plan was trusted");
      const theirs = workAt((await mate.sh(`${shown.next} --json`, 0)).json.worktree, box.env);
      for (const key of ["gateCommands", "gateTimeout", "review", "globalLearnings", "currentStep", "head"]) {
        assert.deepEqual(theirs.ledger()[key], work.ledger()[key], key);
      }
      await theirs.doStep({ z: "z" });
      theirs.git("push", "-q"); // It needs the upstream that `resume` has set.

      work.git("pull", "-q");
      await work.sh((await work.sh((await work.dl("start", 3)).next, 4)).next, 0);
      assert.deepEqual(work.statuses(), ["done", "done", "done", "deferred"]);
      assert.equal((await work.dl("status")).next, "dev-loop finish");
    },
  );
});

test("handover gives a colleague a block that no step's commit follows, and leaves the edits here", () =>
  withPlan({ before: addOrigin }, async ({ box, work }) => {
    await work.sh("dev-loop start && echo half > b && git add b && dev-loop block --reason 'Ask legal'", 0);
    await work.sh("dev-loop handover && dev-loop handover && git push -q origin HEAD", 0);
    assert.equal(work.git("log", "--format=%s", "main.."), "Update the plan");
    assert.equal(work.git("status", "--porcelain"), "A  b");

    const theirs = workAt((await clone(box, "mate").dl("resume --trust --json")).json.worktree, box.env);
    assert.deepEqual(theirs.ledger().steps[0].blocked.tasks, ["Ask legal"]);
    assert.ok(!theirs.has("b"), "the edits were committed");
    await work.doStep({}, 1);
    await work.dl("verify");
  }));

test("a pull brings a colleague's changes to an open step's May change and Commit", () =>
  withPlan(
    { before: addOrigin, plan: planOf("", "- **May change**: `a.test.js`\n- **Commit**: drop a") },
    async ({ box, work }) => {
      await work.doStep({ b: "b\n" });
      work.git("push", "-qu", "origin", "HEAD");
      const theirs = workAt((await clone(box, "mate").dl("resume --trust --json")).json.worktree, box.env);
      const input = theirs.read(work.planDoc).replace(/a\.test\.js`\n.*/, "b.test.js`");
      await theirs.sh("dev-loop amend --plan - && dev-loop handover && git push -q", 0, { input });

      await work.sh("git pull -q && dev-loop resume --trust", 0);
      const { mayChange, subject } = work.ledger().steps[1];
      assert.deepEqual([mayChange, subject], [["b.test.js"], undefined]);
    },
  ));

test("a clone finds the branch's own plan below a plain merge of a base that holds another", () =>
  withPlan({ before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ b: "b\n" });
    const other = await startPlan(repo, "# Other\n\n### Step 1 — Other\n");
    await other.doStep({ c: "c\n" });
    await other.dl("finish merge");
    // As GitHub's "Update branch" does.
    await work.sh("git merge -q --no-edit main && git push -q origin main HEAD", 0);

    const { json } = await clone(box, "mate").dl("resume demo --trust --json");
    assert.deepEqual(workAt(json.worktree, box.env).statuses(), ["done", "pending"]);
  }));

test("a colleague finds a plan on the project's own kind of branch, with its flaky gate in doubt", () =>
  withPlan(
    {
      before: addOrigin,
      files: { ".dev-loop.yml": 'branch: "feature/{slug}"\n' },
      plan: planOf(""),
      flags: `--no-review --gate 'test=! rm "$HOME/fail" 2>/dev/null'`,
    },
    async ({ box, work }) => {
      await work.sh("dev-loop start && touch b ~/fail; dev-loop gate; dev-loop gate && dev-loop commit", 0);
      work.git("push", "-q", "origin", "HEAD");
      const mate = clone(box, "mate");
      assert.equal((await mate.dl("resume demo --trust --json")).json.branch, "feature/demo");
      const [doubt] = (await mate.dl("finish merge --json", 4)).json.objections;
      assert.equal(doubt.key, "flaky:test");
    },
  ));

test("doctor proves that the guards fire, and names the remedy for a damaged ledger", () =>
  withPlan({}, async ({ work }) => {
    const { checks } = (await work.dl("doctor --json")).json;
    assert.equal(checks.filter(({ detail, result }) => result === "ok" && detail.startsWith("answers")).length, 5);
    assert.equal(checks.find(({ name }) => name === "codex").result, "warn");
    work.write(LEDGER, "");
    await work.sh((await work.dl("doctor", 4)).next, 0);
  }));
