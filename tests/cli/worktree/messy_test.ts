// Messy repositories: ignored files that matter, conflicts without markers, odd git settings, and git used by hand.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { commitFiles, GATE, planOf, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

test("parking keeps the files that only the step ignores out of other steps, and brings them back", () =>
  withPlan({ files: { "config.json": "shared", ".gitignore": ".env\n" } }, async ({ work }) => {
    work.write(".env", "KEY");
    await work.sh("dev-loop start && git rm -q --cached config.json && mkdir data && ln -s .. data/up", 0);
    const files = { ".gitignore": "config.json\ndata/\n", "config.json": "mine", "data/x": "precious" };
    for (const [name, content] of Object.entries(files)) work.write(name, content);
    assert.equal((await work.dl("defer 1 --reason later")).next, "dev-loop start 2");
    assert.equal(work.read("config.json"), "shared");
    assert.ok(!work.has("data/x"), "a file that only the parked step ignores is still there");
    assert.equal(work.read(".env"), "KEY");
    await work.dl("start 1");
    assert.deepEqual(Object.keys(files).map(work.read), Object.values(files));
    assert.ok(work.has("data/up/config.json"));
  }));

test("a conflict without markers waits for a choice, and aborting a merge in mid-step gives the edits back", () =>
  withPlan({ files: { logo: "\0old" } }, async ({ repo, work }) => {
    await work.doStep({ logo: "\0ours" });
    commitFiles(repo, { logo: "\0theirs" });
    await work.sh("dev-loop start && touch first", 0);
    await work.dl("sync", 3);
    work.git("merge", "--abort");
    assert.equal((await work.dl("status")).next, "dev-loop start 2");
    work.write("second", "");
    await work.dl("sync", 3);
    assert.match((await work.dl("sync", 3)).out, /no markers in logo/);
    await work.sh("git checkout --theirs logo && git add logo && dev-loop sync", 0);
    assert.equal(work.read("logo"), "\0theirs");
    assert.ok(work.has("first"), "the edit from before the aborted merge is missing");
    assert.ok(work.has("second"), "the edit from after it is missing");
  }));

test("recover after a hard reset keeps both the done step and the new edits", () =>
  withPlan({}, async ({ work }) => {
    await work.doStep({ one: "1", "a.txt": "a\nstep\n" });
    await work.sh("dev-loop start && git reset -q --hard HEAD~ && sed -i '1i mine' a.txt && dev-loop recover", 0);
    assert.equal(work.git("diff", "--name-only", "HEAD"), "a.txt");
    assert.equal(work.read("a.txt"), "mine\na\nstep\n");
  }));

test("files that the gates see but no commit will hold are named: new ignored source, and skip-worktree edits", () => {
  const files = { ".gitignore": "lib/\nout/\n", cfg: "old" };
  return withPlan(
    { files, flags: "--no-review --gate 'build=rm -rf out; mkdir out; touch out/x'" },
    async ({ work }) => {
      await work.sh("dev-loop start && touch b && dev-loop gate && git update-index --skip-worktree cfg", 0);
      for (const name of ["src/lib/u.js", "cfg", "b"]) work.write(name, "new");
      const { out } = await work.dl("gate", 4);
      assert.match(out, /the commit will lack them: src\/lib\/u\.js$/m);
      assert.match(out, /\[unseen:cfg\]/);
    },
  );
});

test("a failure that only a temporary checkout has is no baseline", () => {
  const lint = `test -e fixture && test ! -e bad || { echo "a.js:1:1: needs the fixture"; exit 1; }`;
  return withPlan({ files: { ".gitignore": "fixture\n" } }, async ({ work }) => {
    work.editLedger((ledger) => (ledger.gateCommands.lint = lint));
    await work.sh("dev-loop start && touch fixture bad", 0);
    await work.dl("gate", 1);
  });
});

test("a bare layout with safecrlf and a commit linter runs a step, and a long learning survives its trailer", () =>
  withSandbox(async (box) => {
    const top = box.at("layout");
    box.at().git("clone", "-q", "--bare", makeRepo(box).dir, "layout/.bare");
    top.write(".git", "gitdir: ./.bare\n");
    top.write(".bare/hooks/commit-msg", `#!/bin/sh\ngrep -q '^feat' "$1" && ! grep -q '.\\{101\\}' "$1"\n`, 0o755);
    for (const key of ["core.autocrlf", "core.safecrlf"]) top.git("config", key, "true");
    const work = await startPlan(top);
    assert.match(work.said, /commit-msg hook refuses these subjects/);

    const learning = `see https://example.invalid/${"x".repeat(230)} first`;
    work.editLedger((ledger) => (ledger.commitSubject = "feat: {title}"));
    await work.dl(`note '${learning}'`);
    await work.doStep({ b: "x\r\n" });
    await work.sh("rm -r ../../.bare/dev-loop .claude/dev-state.json && dev-loop resume", 0);
    assert.deepEqual(work.ledger().globalLearnings, [learning]);
  }));

test("reviewers see source that an attribute calls binary", () =>
  withPlan(
    { files: { ".gitattributes": "*.js -diff\ngen/** linguist-generated\n" }, flags: GATE },
    async ({ work }) => {
      await work.sh("dev-loop start && mkdir gen && echo 'let hidden' | tee gen/b.js > b.js", 0);
      await work.dl("review --dry-run");
      assert.match((await work.sh("cat .dev-loop/review/*/correctness*.txt")).stdout, /\+let hidden/);
    },
  ));

test("cleanup saves a submodule's ignored files", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("config", "--global", "protocol.file.allow", "always");
    repo.git("submodule", "add", "-q", makeRepo(box, { ".gitignore": ".env\n" }, "sub").dir, "sub");
    repo.git("commit", "-qm", "Add sub");
    const work = await startPlan(repo, planOf(""));
    work.write("sub/.env", "KEY\n");
    const [, saved] = /Saved files that no commit holds in (.*): sub\/\.env$/m.exec(
      (await work.dl("finish discard --yes")).out,
    );
    assert.equal(readFileSync(`${saved}/sub/.env`, "utf8"), "KEY\n");
  }));

test("an ignored file that the base starts to track is saved before the merge replaces it", () =>
  withPlan({ files: { ".gitignore": ".env\n" } }, async ({ repo, work }) => {
    await repo.sh("echo THEIRS > .env && git add -f .env && git commit -qm env", 0);
    work.write(".env", "MINE");
    const [, kept] = /Yours are kept in (.*)/.exec((await work.dl("sync")).out);
    assert.equal(readFileSync(`${kept}/.env`, "utf8"), "MINE");
  }));
