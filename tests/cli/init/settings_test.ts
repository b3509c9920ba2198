// What `init` takes from the project's settings, and what it says of the plan and of what stays behind.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { addOrigin, commitFiles, GATE, planOf, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const SETTINGS = "gates:\n  test: test -e a.txt\n  lint: 'true'\nworktreeDir: ../trees\ngateTimeout: 60\n";
const FILES = { "a.txt": "a\n", "sub/b.txt": "b\n", ".dev-loop.yml": SETTINGS };

test("a plan started in a subfolder has the project's settings, and no warning", () =>
  withSandbox(async (box) => {
    const work = await startPlan(makeRepo(box, FILES).at("sub"), planOf(""), "");
    assert.equal(work.dir, box.at("trees", "demo").dir);
    assert.deepEqual(work.ledger().gateCommands, { test: "test -e a.txt", lint: "true" });
    assert.doesNotMatch(work.said, /Warning/);
  }));

test("flags win over the front matter and that over the project, and a weaker plan is told so", () => {
  const plan = `---\ngates:\n  test: echo plan\n  more: echo plan\ngateTimeout: 30\n---\n${planOf("")}`;
  return withPlan({ files: FILES, plan, flags: "--gate more=true --no-review" }, async ({ work }) => {
    assert.deepEqual(work.ledger().gateCommands, { test: "echo plan", lint: "true", more: "true" });
    assert.equal(work.ledger().gateTimeout, 30);
    assert.match(work.said, /weaker than \.dev-loop\.yml: the gate test runs "echo plan".*; the review is off/);
  });
});

test("a misspelt key in the project's file stops init before it makes anything", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ".dev-loop.yml": "setup: make\ngatse: {}\n" });
    const { out } = await repo.dl("init --plan -", 2, { input: planOf("") });
    assert.match(out, /\.dev-loop\.yml: line 2: "gatse" .* "gates"/);
    assert.equal(repo.git("branch"), "* main");
  }));

test("init lists each step's check", () =>
  withPlan({ plan: planOf("", "- Check: `test -e b`") }, async ({ work }) => {
    assert.match(work.said, /Step 2 is checked by: test -e b/);
  }));

test("a plan in another format is pointed to import, and a slip in ours is not", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { "my tasks.md": "# Tasks\n\n- [ ] 1. Build it\n- [ ] 2. Test it\n" });
    const foreign = await repo.dl("init --plan 'my tasks.md'", 2);
    assert.match(foreign.out, /\/plan-init/);
    assert.equal(foreign.next, "dev-loop import 'my tasks.md'");
    assert.doesNotMatch((await repo.dl("init --plan -", 2, { input: planOf("Check: it works") })).out, /import/);
  }));

test("init says when the base is behind its upstream", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    commitFiles(repo, { newer: "x" });
    addOrigin(repo, box);
    repo.git("reset", "-q", "--hard", "HEAD^");
    assert.match((await startPlan(repo)).said, /main is 1 commit behind origin\/main/);
    assert.doesNotMatch((await startPlan(repo, planOf(""), `${GATE} --base origin/main`)).said, /behind/);
  }));

test("a cited file that the worktree lacks is copied if it is an ignored document, and named otherwise", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ".gitignore": "notes/\n.env\ndist/\n" });
    for (const name of ["notes/my idea.md", ".env", "dist/a.js", "specs/spec.md", "specs/data.json", "other.txt"]) {
      repo.write(name, "x");
    }
    repo.write("specs/plan.md", planOf("See `notes/my idea.md`, specs/spec.md, [data](data.json), `.env` and `dist`."));
    const { out } = await repo.dl(`init --plan specs/plan.md ${GATE}`);
    const work = repo.at(".worktrees", "demo");
    assert.equal(work.read("notes/my idea.md"), "x");
    assert.equal(work.has(".env"), false);
    assert.match(out, /the worktree lacks: \.env, specs\/data\.json, specs\/spec\.md\./);
    assert.match(out, /stay behind in .*other\.txt/);
  }));

test("where git cannot make a worktree, a person is offered --current-tree", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { "a.txt": "a\n", ".gitattributes": "a.txt filter=lock\n", "plan.md": planOf("") });
    // As with git-crypt, the key lies in the main checkout's git directory alone.
    repo.write(".git/key", "");
    repo.git("config", "filter.lock.smudge", 'test -f "$(git rev-parse --git-dir)/key" && cat');
    repo.git("config", "filter.lock.clean", "cat");
    repo.git("config", "filter.lock.required", "true");
    assert.match((await repo.dl(`init --plan plan.md ${GATE}`, 4)).out, /--current-tree/);
    assert.equal(repo.git("branch"), "* main");
    assert.equal((await repo.dl(`init --plan plan.md ${GATE} --current-tree`)).next, "dev-loop start 1");
  }));

test("a signer that cannot work is named before the first step", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("config", "commit.gpgSign", "true");
    repo.git("config", "gpg.program", "false");
    assert.match((await startPlan(repo)).said, /Warning: signing is on .* the signer failed/);
  }));
