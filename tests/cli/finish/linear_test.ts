// `history: linear` lands a line of commits whose last tree is the one that passed, and a draft goes out unfinished.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";

const lines = (...words) => `${words.join("\n")}\n`;
const files = { ".dev-loop.yml": "history: linear\n", list: lines(1, 2, 3, 4, 5) };
const subjectsOf = (repo, range) => repo.git("log", "--reverse", "--format=%s", range).split("\n");

test("steps keep their commits up to the first conflict, and the rest become one", () =>
  withPlan({ files, plan: planOf("", "", "") }, async ({ repo, work }) => {
    await work.dl("start");
    work.write("list", lines("one", 2, 3, 4, 5));
    await work.dl("gate");
    await work.dl("commit", 0, { env: { GIT_AUTHOR_NAME: "First" } });
    await work.doStep({ list: lines("one", 2, 3, 4, "ours") });
    await work.doStep({ b: "x" });
    commitFiles(repo, { list: lines(1, 2, "near", 4, "theirs") }, "Theirs");
    await work.dl("finish merge", 3);
    work.write("list", lines("one", 2, "near", 4, "both"));
    await work.dl("sync");
    const passed = work.git("rev-parse", "HEAD^{tree}");

    assert.match((await work.dl("finish merge")).out, /Part 2" does not apply cleanly/);
    assert.deepEqual(subjectsOf(repo, "main"), ["Begin", "Theirs", "Step 1: Part 1", "Demo"]);
    assert.equal(repo.git("rev-parse", "main^{tree}"), passed);
    assert.equal(repo.git("show", "main^:list"), "one\n2\nnear\n4\ntheirs");
    assert.equal(repo.git("log", "-1", "--format=%an", "main^"), "First");
    assert.match(repo.git("log", "-1", "--format=%b"), /^- Part 2\n- Part 3\n[^]*^Dev-Loop-Mended: list$/m);
    await repo.dl("verify main~2..main", 1);
    await repo.dl("verify main~2..main --rerun");
  }));

rare(
  "a mend that no conflict called for is one more commit, and a branch that was rebased on the remote goes on",
  () => {
    const flags = "--no-review --gate 'test=! test -e b -a -e clash'";
    return withPlan({ files, flags, plan: planOf(""), before: addOrigin }, async ({ box, work }) => {
      const mate = clone(box, "mate");
      await work.doStep({ b: "x" });
      await mate.sh("touch clash && git add clash && git commit -qm Clash && git push -q", 0);
      await work.dl("finish pr", 1);
      await work.sh("mv clash calm && dev-loop sync && dev-loop finish pr", 0);
      const line = ["Step 1: Part 1", "Adapt to the changes on main"];
      assert.deepEqual(subjectsOf(work, "origin/main..origin/dev-loop/demo"), line);

      await mate.sh("touch more && git add more && git commit -qm More && git push -q && git fetch -q", 0);
      await mate.sh("git switch -q dev-loop/demo && git rebase -q main && git push -qf", 0);
      await work.dl("add Again");
      await work.doStep({ c: "x" });
      await work.dl("finish pr");
      assert.deepEqual(subjectsOf(work, "origin/main..origin/dev-loop/demo"), [...line, "Step 2: Again"]);
      assert.deepEqual(
        work.ledger().steps.map(({ commit }) => commit),
        [work.git("rev-parse", "HEAD~2"), work.git("rev-parse", "HEAD")],
      );
      await work.dl("verify --rerun");
    });
  },
);

test("a draft goes out without its open steps, whose edits stay here", () =>
  withPlan(
    { files: { ".dev-loop.yml": "history: squash\n" }, plan: planOf("", "", ""), before: addOrigin },
    async ({ work }) => {
      await work.dl("finish pr --draft", 3);
      await work.doStep({ b: "x" });
      await work.sh("dev-loop start && echo half > broken", 0);
      await work.dl("finish pr", 3);
      assert.deepEqual((await work.dl("finish pr --draft --title 'Do the parts' --json")).json.open, [2, 3]);
      assert.equal(work.git("ls-tree", "--name-only", "origin/dev-loop/demo", "b", "broken"), "b");
      assert.match(work.read(".dev-loop/pull-request.txt"), /## Still to do\n\n- Step 2: Part 2\n- Step 3/);
      assert.deepEqual(work.statuses(), ["done", "in-progress", "pending"]);

      await work.sh("mv broken whole && dev-loop gate && dev-loop commit && dev-loop defer 3 --reason later", 0);
      await work.dl("finish pr");
      assert.deepEqual(subjectsOf(work, "origin/main..origin/dev-loop/demo"), ["Do the parts"]);
      await work.dl("verify");
    },
  ));

rare("a pre-push hook's reason is shown", () =>
  withPlan({ plan: planOf(""), before: addOrigin }, async ({ repo, work }) => {
    repo.write(".git/hooks/pre-push", "#!/bin/sh\necho 2 tests failed\nexit 1\n", 0o755);
    await work.doStep({ b: "x" });
    assert.match((await work.dl("finish pr", 4)).out, /2 tests failed/);
  }),
);
