// The edit guard and the shell guard: whom they stop, and whom they leave alone.
import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { bash, edit, hook, inSession, LEDGER, planOf, withPlan } from "../../support/plan.ts";
import { makeRepo, ROOT } from "../../support/sandbox.ts";

test("an edit of the main checkout is denied by absolute path, ../ or symlink, with the right path", () =>
  withPlan({}, async ({ repo, work }) => {
    symlinkSync(repo.dir, work.path("link"));
    for (const path of [repo.path("a.txt"), `${work.dir}/../../a.txt`, work.path("link/a.txt")]) {
      assert.ok((await edit(work, path)).text.includes(`Edit ${work.path("a.txt")} instead`), path);
    }
    assert.equal((await edit(work, work.path("link/new/file.txt"))).decision, "deny");
  }));

test("the plan's worktree, its drafts and other repositories are free to edit", () =>
  withPlan({}, async ({ box, work }) => {
    const other = makeRepo(box, undefined, "other");
    for (const path of [work.path("new/file.js"), work.path(".dev-loop/plan.md"), other.path("a.txt")]) {
      assert.equal((await edit(work, path)).text, "", path);
    }
  }));

test("the main checkout is its user's, unless that session owns the step", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.dl("start", 0, inSession("A"));
    assert.match((await edit(repo, repo.path("a.txt"))).text, /another checkout[^]*EnterWorktree/);
    assert.equal((await edit(repo, repo.path("a.txt"), { session_id: "B" })).text, "");
  }));

test("a closed plan silences every guard", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.dl("finish keep");
    assert.equal((await edit(work, repo.path("a.txt"))).text, "");
    assert.equal((await bash(work, "git commit -am feedback")).text, "");
    assert.equal((await hook(work, "session_start", { source: "startup" })).text, "");
  }));

test("the edit tools write neither the ledger, nor its backup, nor evidence", () =>
  withPlan({}, async ({ repo, work }) => {
    const backup = repo.path(".git/dev-loop/plans/demo/ledger.json");
    for (const path of [work.path(LEDGER), backup, work.path(".dev-loop/review/1/x.txt")]) {
      assert.equal((await edit(repo, path, { session_id: "B" })).decision, "deny", path);
    }
  }));

test("a shell line may read the ledger, but not write it", () =>
  withPlan({}, async ({ work }) => {
    const writers = [
      `jq . ${LEDGER} > t && mv t ${LEDGER}`,
      "cd .claude; sed -i s/a/b/ dev-state.json",
      "rm .claude/dev-state*",
      `node -e 'fs.writeFileSync("${LEDGER}", "")'`,
    ];
    for (const line of writers) assert.equal((await bash(work, line)).decision, "deny", line);
    assert.equal((await bash(work, `cp ${LEDGER} copy`)).text, "");
  }));

test("a person's decision asks the user through any entry point, also far from a plan", () =>
  withPlan({}, async ({ box, work }) => {
    const decisions = [
      "dev-loop waive gate:test --reason x",
      `node ${ROOT}/bin/dev-loop finish merge`,
      `npx tsx ${ROOT}/scripts/defer.ts 1`,
    ];
    for (const line of decisions) assert.equal((await bash(work, line)).decision, "ask", line);
    assert.equal((await bash(box.at("home"), "dev-loop resume --trust")).decision, "ask");
    assert.equal((await bash(work, "dev-loop note waive; dev-loop finish keep; dev-loop waive --undo x")).text, "");
  }));
