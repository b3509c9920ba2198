// Verbs that are run in another checkout than the plan's, and what becomes of the shell's folder.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { bash, GATE, hook, inSession, planOf, startPlan, withPlan } from "../../support/plan.ts";

const SESSION = inSession("A");

test("with several plans, a session reaches only the one whose step it owns, and finish the one that it names", () =>
  withPlan({}, async ({ repo, work }) => {
    const other = await startPlan(repo, planOf(""), `${GATE} --no-review --slug other`);
    assert.match((await repo.dl("start", 3, SESSION)).out, /demo runs in[^]*other runs in[^]*EnterWorktree/);
    await other.dl("start", 0, SESSION);
    other.write("b", "x");
    assert.equal((await repo.dl("gate", 0, SESSION)).next, "dev-loop commit");
    await repo.dl("commit", 3, inSession("B"));
    assert.equal((await repo.dl("commit", 0, SESSION)).next, "dev-loop finish --slug other");

    await repo.dl("finish keep --slug other");
    assert.match((await repo.dl("finish merge", 3)).out, /--slug, as one of demo, other/);
    assert.match((await work.dl("finish merge --slug otter", 2)).out, /the plans are demo, other/);
    assert.match((await bash(work, "dev-loop finish merge --slug other")).text, /merges plan other/);
    await work.dl("finish merge --slug other");
    assert.equal(repo.read("b"), "x");
    assert.deepEqual(work.statuses(), ["pending", "pending"]);
  }));

test("--slug names the plan for any verb, from any checkout", () =>
  withPlan({}, async ({ repo, work }) => {
    const other = await startPlan(repo, planOf(""), `${GATE} --no-review --slug other`);
    assert.equal((await repo.dl("start --slug other")).next, `cd '${other.dir}' && dev-loop gate`);
    other.write("b", "x");
    assert.equal((await work.dl("gate --slug other", 0, SESSION)).next, "dev-loop commit --slug other");
    await work.dl("commit --slug other", 4, { env: { DEV_LOOP_ONLY_STEP: "1" } });
    await work.dl("commit --slug other");
    assert.deepEqual([work.statuses(), other.statuses()], [["pending", "pending"], ["done"]]);

    for (const verb of ["status", "report"]) {
      assert.equal((await work.dl(`${verb} --slug other --json`)).json.slug, "other");
    }
    assert.equal((await work.dl("verify --slug other --json")).json.commits.length, 1);
    assert.equal((await work.dl("resume --slug other --json")).json.worktree, other.dir);
    await work.dl("note x --slug otter", 2);
  }));

test("a git command in Next: is never aimed at the main checkout", () =>
  withPlan({}, async ({ repo, work }) => {
    work.git("switch", "-q", "--detach");
    assert.equal((await repo.dl("start", 3, SESSION)).next, `cd '${work.dir}' && dev-loop resume`);
  }));

test("in a terminal, finish works from the main checkout", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    assert.equal((await repo.dl("finish", 3)).next, `cd '${work.dir}' && dev-loop start 1`);
    await work.doStep({ b: "x" });
    assert.equal((await repo.dl("finish")).next, "dev-loop finish merge");
    await repo.dl("finish merge");
    assert.equal(repo.read("b"), "x");
    assert.ok(!work.has("."), "the worktree is still there");
  }));

test("the subfolder that a session's shell stands in outlives the merge, empty, until that session ends", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    const end = (reason, pid) => hook(repo, "session_end", { reason }, { env: { CLAUDE_PID: pid } });
    await work.doStep({ "pkg/b": "x" });
    await work.at("pkg").sh("dev-loop finish merge && node -p 'process.cwd()'", 0, SESSION);
    assert.deepEqual(readdirSync(work.dir, { recursive: true }), ["pkg"]);
    await end("clear", "111");
    await end("other", "222");
    assert.ok(work.has("pkg"), "the folder went while its shell lived");
    await end("other", "111");
    assert.ok(!work.has("."), "the folder outlived its session");
  }));
