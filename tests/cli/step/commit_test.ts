// Exactly one commit, of exactly the verified tree: with the user's git hooks, after a crash, and against strays.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { addOrigin, commitFiles, planOf, withPlan } from "../../support/plan.ts";

function gitHook(repo, name, script) {
  repo.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, 0o755);
}

async function gated(work, files = { b: "x\n" }) {
  await work.dl("start");
  for (const [name, content] of Object.entries(files)) work.write(name, content);
  return work.dl("gate");
}

test("the commit is signed, runs the user's hooks, follows commitSubject, and repeating it adds nothing", () =>
  withPlan(
    { plan: `---\ncommitSubject: "feat({slug}): {title}"\n---\n${planOf("", "").replace("Part 1", "# $(id) `x`")}` },
    async ({ box, repo, work }) => {
      await repo.sh(`ssh-keygen -q -t ed25519 -N '' -f "$HOME/key"`, 0);
      for (const setting of ["gpg.format=ssh", "commit.gpgsign=true", `user.signingkey=${box.env.HOME}/key`]) {
        repo.git("config", ...setting.split("="));
      }
      gitHook(repo, "commit-msg", 'grep -q "^feat" "$1" && touch "$HOME/linted"');
      await work.doStep({ b: "x" });
      await work.dl("commit");
      assert.equal(work.git("log", "--format=%s"), "feat(demo): # $(id) `x`\nBegin");
      assert.match(work.git("cat-file", "commit", "HEAD"), /^gpgsig /m);
      assert.ok(box.at("home").has("linted"));
    },
  ));

test("a pre-commit hook that reformats runs before the gates, so they see what is committed", () =>
  withPlan({ flags: "--no-review --gate 'upper=test ! -e b || grep -q X b'" }, async ({ repo, work }) => {
    gitHook(repo, "pre-commit", "sed -i s/x/X/ b; sed -i 's/^- /* /' .claude/dev-plans/*; git add b .claude/dev-plans");
    await gated(work);
    assert.equal((await work.dl("commit")).next, "dev-loop start 2");
    assert.equal(work.git("show", "HEAD:b"), "X");
  }));

test("gate gives the user's staging back, also after a pre-commit hook that stages its own result", () =>
  withPlan({}, async ({ repo, work }) => {
    gitHook(repo, "pre-commit", "git diff --cached --name-only | grep -q new && sed -i s/x/X/ b && git add b");
    await work.sh("dev-loop start && echo staged > b && git add b && echo x > b && touch new && dev-loop gate", 0);
    assert.deepEqual([work.git("show", ":b"), work.read("b")], ["staged", "X\n"]);
    assert.equal(work.git("diff", "--cached", "--name-only"), "b");
  }));

test("a pre-commit hook that fails, or changes files every time, leaves no commit and loses nothing", () =>
  withPlan({}, async ({ repo, work }) => {
    await gated(work);
    gitHook(repo, "pre-commit", "echo 'error: not on a Friday'; exit 1");
    assert.match((await work.dl("commit", 1)).out, /not on a Friday/);
    gitHook(repo, "pre-commit", "echo stamp >> b; git add b");
    assert.match((await work.dl("commit", 1)).out, /hook changed b .*waive commit-hook/);
    assert.deepEqual([work.git("log", "--format=%s"), work.statuses()[0]], ["Begin", "in-progress"]);
    await work.dl("gate");
    await work.dl("waive commit-hook --reason stamps");
    await work.dl("commit");
    assert.match(work.message(), /Waiver: commit-hook: stamps/);
  }));

test("after a death between the commit and the ledger, the next call completes the step", () =>
  withPlan({}, async ({ box, repo, work }) => {
    await gated(work);
    gitHook(repo, "post-commit", 'kill -9 "$(cat "$HOME/pid")"');
    const { child, ended } = work.launch(["dev-loop", "commit"]);
    box.at("home").write("pid", String(child.pid));
    await ended;
    assert.equal(work.statuses()[0], "in-progress");
    assert.equal((await work.dl("status --json")).json.steps[0].status, "done");
    await work.dl("commit");
    assert.deepEqual([work.statuses()[0], work.git("log", "--format=%s")], ["done", "Step 1: Part 1\nBegin"]);
  }));

test("a plain commit of the verified tree completes the step, and gains the trailers unless it is pushed", () =>
  withPlan({ before: addOrigin }, async ({ work }) => {
    await gated(work);
    commitFiles(work, { b: "x\n" }, "Step 1: Part 1\n\nWhy.\n\nCo-Authored-By: Test <test@example.invalid>");
    assert.match((await work.dl("start")).out, /Amended the commit[^]*Step 1 is done/);
    assert.match(work.git("log", "-1", "--format=%b|%(trailers)"), /^Why\.[^]*\|Co-Authored-By[^]*Dev-Loop-Step: 1/);
    assert.match(work.git("ls-files", ".claude"), /dev-plans/);

    await gated(work, { c: "x" });
    commitFiles(work, { c: "x" }, "mine");
    work.git("push", "-q", "origin", "HEAD");
    assert.match((await work.dl("note x")).out, /pushed already/);
    assert.deepEqual([work.message(), work.statuses()], ["mine", ["done", "done"]]);
  }));

test("a stray commit blocks progress, whatever its message claims, until recover undoes it and keeps its files", () =>
  withPlan({}, async ({ work }) => {
    await gated(work);
    commitFiles(work, { b: "unverified" }, `Step 1: Part 1\n\nDev-Loop-Plan: ${work.planDoc}\nDev-Loop-Step: 1`);
    for (const verb of ["gate", "commit", "start", "finish"]) {
      assert.equal((await work.dl(verb, 3)).next, "dev-loop recover");
    }
    await work.dl("resume");
    assert.equal((await work.dl("recover")).next, "dev-loop gate");
    assert.deepEqual(
      [work.git("log", "--format=%s"), work.read("b"), work.statuses()[0]],
      ["Begin", "unverified", "in-progress"],
    );
  }));

test("a person's commit between steps is adopted only if it passes the gates, and completes no step", () =>
  withPlan({}, async ({ work }) => {
    commitFiles(work, { broken: "" });
    assert.equal((await work.dl("start", 3)).next, "dev-loop recover --adopt");
    await work.dl("recover --adopt", 1);
    work.git("mv", "broken", "mended");
    work.git("commit", "-qm", "Mend");
    assert.equal((await work.dl("recover --adopt")).next, "dev-loop start 1");
    assert.deepEqual(work.statuses(), ["pending", "pending"]);
  }));

test("a branch that was reset is put back by recover, while adopting it reopens the lost step", () =>
  withPlan({}, async ({ work }) => {
    await work.doStep({ b: "x" });
    const done = work.git("rev-parse", "HEAD");
    work.git("reset", "-q", "--hard", "HEAD~");
    await work.dl("recover");
    assert.deepEqual([work.git("rev-parse", "HEAD"), work.read("b")], [done, "x"]);
    work.git("reset", "-q", "--hard", "HEAD~");
    assert.match((await work.dl("recover --adopt")).out, /pending again: step 1/);
  }));

test("the fingerprint sees assume-unchanged edits, and refuses a nested repository", () =>
  withPlan({}, async ({ work }) => {
    await gated(work);
    work.git("update-index", "--assume-unchanged", "a.txt");
    work.write("a.txt", "hidden\n");
    await work.dl("commit", 3);
    work.git("init", "-q", "vendor/lib");
    const nested = await work.dl("gate", 3);
    assert.match(nested.out, /vendor\/lib\/ is a git repository/);
    await work.sh(nested.next, 0);
    await work.dl("gate");
    await work.dl("commit");
    assert.deepEqual([work.git("show", "HEAD:a.txt"), work.git("ls-files", "-v", "a.txt")], ["hidden", "h a.txt"]);
  }));
