// `verify` gives each commit's state from the commits alone, and `--rerun` sees through trailers that were forged.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const TESTS = 'import { test } from "node:test";\ntest("adds", () => {});\n';
const SKIPPED = TESTS.replace('test("adds"', 'test.skip("adds"');
const failing = (name) => `import { test } from "node:test";\ntest("${name}", () => { throw new Error("no"); });\n`;

async function statesOf(where, flags, code) {
  return (await where.dl(`verify ${flags} --json`, code)).json.commits.map(({ state }) => state);
}

/** Commits with trailers that name the right files, although no gate has run. */
function forge(where, files, trailers) {
  for (const [name, content] of Object.entries(files)) where.write(name, content);
  where.git("add", "--", ...Object.keys(files));
  where.git("commit", "-qm", `Forged\n\n${trailers}\nDev-Loop-Tree: ${where.git("write-tree")}`);
}

test("each commit of a clone gets its state, with no ledger and with nothing run", () =>
  withPlan(
    { files: { "a.test.js": TESTS }, flags: `--no-review --gate 'test=touch "$HOME/ran"'` },
    async ({ box, repo, work }) => {
      await work.doStep({ b: "b\n" });
      assert.deepEqual(
        (await work.dl("verify --json")).json.commits.map(({ step }) => step),
        [1],
      );
      await work.doStep({ c: "c\n" });
      await work.sh("echo more >> c && git commit -qa --amend --no-edit", 0);
      commitFiles(work, { d: "d\n" });
      commitFiles(work, { e: "e\n" }, `Step 3\n\nDev-Loop-Plan: ${work.planDoc}\nDev-Loop-Step: 3`);
      commitFiles(work, { f: "f\n" }, "Step 1\n\nDev-Loop-Plan: plan-of-0.1.0.md\nDev-Loop-Step: 1");
      forge(work, { "a.test.js": SKIPPED }, `Dev-Loop-Plan: ${work.planDoc}`);

      box.at("home").remove("ran");
      box.at().git("clone", "-q", "-b", "dev-loop/demo", repo.dir, "copy");
      const copy = box.at("copy");
      assert.deepEqual(await statesOf(copy, "", 1), [
        "verified",
        "changed",
        "unverified",
        "changed",
        "unbound",
        "failed",
      ]);
      assert.deepEqual(await statesOf(copy, "HEAD~", 0), ["unbound"]);
      assert.deepEqual(await statesOf(copy, "HEAD~2", 1), ["changed"], "trailers that were copied from the log");
      assert.deepEqual(await statesOf(copy, "origin/main..HEAD~5", 0), ["verified"]);
      assert.equal(box.at("home").has("ran"), false);
    },
  ));

test("a weakening that is waived or declared is no failure, and the job summary shows the waiver as text", () => {
  const files = { "a.test.js": TESTS, "b.test.js": TESTS.replace("adds", "rounds") };
  return withPlan({ files, plan: planOf("", "- **May change**: `b.*.js`") }, async ({ box, work }) => {
    await work.dl("start");
    work.write("a.test.js", SKIPPED);
    const [{ key }] = (await work.dl("gate --json", 4)).json.objections;
    await work.sh(`dev-loop waive ${key} --reason '<b>flaky</b> | here' && dev-loop commit`, 0);
    await work.sh("dev-loop start && rm b.test.js && dev-loop gate && dev-loop commit", 0);

    const { out } = await work.dl("verify", 0, { env: { GITHUB_STEP_SUMMARY: box.at().path("summary.md") } });
    assert.match(out, /waived skip:\w+: <b>flaky<\/b>[^]*2 commits in main\.\.HEAD: 2 verified/);
    assert.ok(box.at().read("summary.md").includes("\\<b\\>flaky\\</b\\> \\| here"));
  });
});

test("a merge is judged by what differs from git's own result", () =>
  withPlan({ files: { "a.test.js": TESTS, "b.test.js": TESTS } }, async ({ repo, work }) => {
    await work.doStep({ b: "b\n" });
    commitFiles(repo, { "b.test.js": SKIPPED });
    await work.dl("sync");
    assert.deepEqual(await statesOf(work, "", 0), ["verified", "verified"]);
    work.write("a.test.js", SKIPPED);
    work.git("commit", "-qa", "--amend", "--no-edit");
    assert.deepEqual(await statesOf(work, "", 1), ["verified", "failed"]);
  }));

test("--rerun fails a forged commit and those after it, but not the base's old failure", () =>
  withPlan(
    { files: { "old.test.mjs": failing("old") }, flags: "--no-review --gate 'test=node --test'" },
    async ({ work }) => {
      await work.doStep({ b: "b\n" });
      forge(work, { "new.test.mjs": failing("new") }, `Dev-Loop-Plan: ${work.planDoc}`);
      forge(work, { c: "c\n" }, `Dev-Loop-Plan: ${work.planDoc}`);
      assert.deepEqual(await statesOf(work, "", 0), ["verified", "verified", "verified"]);
      const { json } = await work.dl("verify --rerun --json", 1);
      assert.deepEqual(
        json.commits.map(({ state }) => state),
        ["verified", "failed", "failed"],
      );
      assert.match(json.gatesFrom, /the plan/);
    },
  ));

test("--rerun takes the gates from the base's settings, not from the branch's own", () => {
  const files = { ".dev-loop.yml": 'gates:\n  test: "! test -e broken"\n' };
  return withPlan({ files, flags: "--no-review --gate test=true" }, async ({ work }) => {
    await work.doStep({ broken: "" });
    assert.match((await work.dl("verify --rerun", 1)).out, /gate test: FAILED[^]*came from \.dev-loop\.yml on main/);
  });
});

test("a shallow clone and an unknown commit get a message", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    commitFiles(repo, { b: "b\n" });
    assert.match((await repo.dl("verify nonsense", 2)).out, /"nonsense" names no commit/);
    box.at().git("clone", "-q", "--depth=1", `file://${repo.dir}`, "shallow");
    const { next } = await box.at("shallow").dl("verify HEAD", 3);
    await box.at("shallow").sh(next, 0);
    assert.deepEqual(await statesOf(box.at("shallow"), "HEAD", 1), ["unverified"]);
  }));

rare("--rerun runs a gate that one step waived, if the squash says that it passed in the end", () =>
  withPlan(
    { flags: `--no-review --gate 'test=touch "$HOME/ran" && ! test -e broken'` },
    async ({ box, repo, work }) => {
      await work.sh("dev-loop start && touch broken && dev-loop gate", 1);
      await work.sh("dev-loop waive gate:test --reason 'for now' && dev-loop commit", 0);
      await work.sh("dev-loop start && mv broken mended && dev-loop gate && dev-loop commit", 0);
      await work.dl("finish merge --squash");
      box.at("home").remove("ran");
      await repo.dl("verify HEAD --rerun");
      assert.ok(box.at("home").has("ran"));
    },
  ),
);

test("--rerun accepts a rebase and git's own merge by the tip, and a plain commit only when told to", () => {
  const files = { ".dev-loop.yml": 'gates:\n  test: "! test -e b -a -e clash"\n', "a.test.js": TESTS };
  return withPlan({ files, plan: planOf(""), flags: "--no-review" }, async ({ repo, work }) => {
    await work.doStep({ b: "b\n" });
    commitFiles(repo, { c: "c\n" });
    work.git("rebase", "-q", "main");
    commitFiles(repo, { d: "d\n" });
    work.git("merge", "-q", "--no-edit", "main");
    assert.deepEqual(await statesOf(work, "", 1), ["changed", "unverified"]);
    assert.deepEqual(await statesOf(work, "--rerun", 0), ["accepted", "accepted"]);

    await work.sh("touch e && git add e && git commit -q --amend --no-edit", 0);
    assert.deepEqual(await statesOf(work, "--rerun", 1), ["accepted", "unverified"]);
    assert.match((await work.dl("verify --rerun --allow-plain")).out, /accepted +Merge[^]*without a review/);
    await work.dl("verify --allow-plain", 2);

    commitFiles(work, { "a.test.js": SKIPPED });
    commitFiles(repo, { clash: "" });
    work.git("merge", "-q", "--no-edit", "main");
    assert.deepEqual(await statesOf(work, "--rerun --allow-plain", 1), ["changed", "accepted", "failed", "failed"]);
  });
});

test("--rerun runs the steps' Checks at the tip, but for one that a person has waived", () =>
  withPlan({ plan: planOf("- **Check**: `test -e b`", "") }, async ({ work }) => {
    await work.doStep({ b: "x" });
    await work.sh("dev-loop start && mv b c && dev-loop gate && dev-loop commit", 0);
    await work.dl("verify --rerun", 1);
    await work.sh("dev-loop finish && dev-loop waive check:1 --plan-wide --reason moved && dev-loop finish", 0);
    await work.dl("verify --rerun");
  }));

test("--rerun leaves out a Check that was waived for its step, also in a squash of that step", () =>
  withPlan({ plan: planOf("- **Check**: `test -e never`") }, async ({ repo, work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 1);
    await work.sh("dev-loop waive gate:step-check --reason wrong && dev-loop gate && dev-loop commit", 0);
    await work.dl("verify --rerun");
    await work.dl("finish merge --squash");
    await repo.dl("verify HEAD --rerun");
  }));
