// What `finish` leaves in the base's history: its own line intact, the tree that passed, and commits that `verify` accepts.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";

const one = { plan: planOf("") };

function subjectsOf(repo, ...selection) {
  return repo.git("log", "--format=%s", ...selection).split("\n");
}

test("where the base has not moved, merge is a fast-forward", () =>
  withPlan(one, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.dl("finish merge");
    assert.deepEqual(subjectsOf(repo), ["Step 1: Part 1", "Begin"]);
  }));

rare("the base's own commits stay on its first-parent line, with one merge above them", () =>
  withPlan(one, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { theirs: "x" }, "Theirs");
    await work.sh("dev-loop finish && dev-loop finish merge", 0);
    assert.deepEqual(subjectsOf(repo, "--first-parent"), ["Merge branch 'dev-loop/demo': Demo", "Theirs", "Begin"]);
    assert.equal(subjectsOf(repo, "--merges").length, 1);
    await repo.dl("verify main^..main");
  }),
);

rare("a mended merge stays in the history, and the remote's commits on the first-parent line", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ "a.txt": "ours\n" });
    const mate = clone(box, "mate");
    commitFiles(mate, { "a.txt": "theirs\n" }, "Theirs");
    mate.git("push", "-q");
    await work.dl("finish merge", 3);
    work.write("a.txt", "both\n");
    await work.sh("dev-loop sync && dev-loop finish merge", 0);
    assert.deepEqual(subjectsOf(repo, "--first-parent").slice(1), ["Theirs", "Begin"]);
    assert.match(repo.git("log", "-1", "--format=%B", "main^2"), /^Dev-Loop-Mended: a\.txt$/m);
    await repo.dl("verify origin/main..main");
  }),
);

test("--squash lands one commit that tells the plan, and verify accepts the test that a step was meant to delete", () => {
  const plan = planOf("", "- **May change**: `old.test.js`").replace("# Demo\n", "# Demo\n\nCarts get lost.\n");
  const files = { "old.test.js": 'test("old thing", () => { assert.ok(old()); });\n' };
  return withPlan({ plan, files }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.doStep({ "old.test.js": "" });
    commitFiles(repo, { theirs: "x" }, "Theirs");
    await work.dl("finish merge --squash");
    assert.deepEqual(subjectsOf(repo), ["Demo", "Theirs", "Begin"]);
    assert.match(repo.git("log", "-1", "--format=%b"), /^Carts get lost\.\n\n- Part 1\n- Part 2\n\nDev-Loop-/);
    await repo.dl("verify main^..main");
  });
});

for (const flags of ["--no-plan", "--no-plan --squash"]) {
  test(`${flags} lands the very tree that the gates saw, without the plan file`, () =>
    withPlan(
      { ...one, flags: `--no-review --gate 'test=git write-tree > "$HOME/seen"'` },
      async ({ box, repo, work }) => {
        const start = repo.git("rev-parse", "main");
        await work.doStep({ b: "x" });
        await work.sh(`dev-loop note 'late lesson' && dev-loop finish && dev-loop finish merge ${flags}`, 0);
        assert.equal(repo.git("ls-tree", "-r", "--name-only", "main"), "a.txt\nb");
        assert.equal(box.at("home").read("seen").trim(), repo.git("rev-parse", "main^{tree}"));
        assert.match(repo.git("log", "--format=%B"), /late lesson/);
        await repo.dl(`verify ${start}..main`);
      },
    ));
}

rare("--squash refuses to swallow the remote's commits where the local base has diverged from them", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ b: "x" });
    const mate = clone(box, "mate");
    commitFiles(mate, { remote: "x" });
    mate.git("push", "-q");
    commitFiles(repo, { local: "x" });
    assert.match((await work.dl("finish merge --squash", 4)).out, /each have commits that the other lacks/);
  }),
);

function signWithSsh(repo, box) {
  const key = box.at("home").path("key");
  repo.git("config", "gpg.format", "ssh");
  repo.git("config", "user.signingKey", key);
  repo.git("config", "commit.gpgSign", "true");
  repo.write(".git/hooks/commit-msg", '#!/bin/sh\necho "Change-Id: I1" >> "$1"\n', 0o755);
  return repo.sh(`ssh-keygen -q -t ed25519 -N '' -f '${key}'`, 0);
}

for (const flags of ["--no-plan", "--squash"]) {
  rare(
    `with ${flags}, every commit is signed, signed off, seen by the commit-msg hook and without a review tail`,
    () => {
      const plan = `---\nsignoff: true\nreviewTail: false\n---\n${planOf("")}`;
      return withPlan({ plan, before: signWithSsh }, async ({ repo, work }) => {
        await work.doStep({ b: "x" });
        commitFiles(repo, { theirs: "x" });
        const base = repo.git("rev-parse", "main");
        await work.sh(`dev-loop note lesson && dev-loop finish && dev-loop finish merge ${flags}`, 0);
        for (const commit of repo.git("rev-list", `${base}..main`).split("\n")) {
          const raw = repo.git("cat-file", "commit", commit);
          for (const line of [/^gpgsig /m, /^Signed-off-by: Test/m, /^Change-Id: /m]) assert.match(raw, line);
          assert.doesNotMatch(raw, /\[review:/);
        }
      });
    },
  );
}

rare("a late waiver is recorded, although another plan on the base has one with its key", () =>
  withPlan(one, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { theirs: "x" }, "Theirs\n\nDev-Loop-Plan-Waiver: gate:test: their reason");
    await work.sh("dev-loop sync && dev-loop waive gate:test --plan-wide --reason ours && dev-loop finish keep", 0);
    assert.match(work.message(), /^Dev-Loop-Plan-Waiver: gate:test: ours$/m);
  }),
);

test("a flag that does not go with the choice is refused", () =>
  withPlan(one, async ({ work }) => {
    assert.match((await work.dl("finish merge --draft", 2)).out, /--draft goes with pr/);
    assert.match((await work.dl("finish --squash", 2)).out, /--squash goes with merge or pr/);
  }));
