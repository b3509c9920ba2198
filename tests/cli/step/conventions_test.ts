// A team's own rules for its commits and branches.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, GATE, planOf, reviewedPlanOf, reviewWith, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

function demandSubjects(repo, pattern) {
  repo.write(
    ".git/hooks/commit-msg",
    `#!/bin/sh\nhead -1 "$1" | grep -qE '${pattern}' || { echo no ticket; exit 1; }\n`,
    0o755,
  );
}

test("a step's subject is whole, its goal says why, and our own commits take the team's form", () => {
  const plan = reviewedPlanOf("- **Commit**: AB-1 Round to cents", "", "").replace(
    "do 1",
    "Totals are whole, which fixes #3. More.",
  );
  return withPlan(
    { plan, flags: GATE, before: (repo) => demandSubjects(repo, "^(AB-[0-9]+ |Theirs)") },
    async ({ repo, work }) => {
      assert.deepEqual(work.said.match(/^ {2}step \d:/gm), ["  step 2:", "  step 3:"]);
      assert.match(work.said, /no ticket/);
      await work.sh("dev-loop start && echo 1 > b && dev-loop gate", 0);
      await reviewWith(work);
      await work.dl("commit");
      assert.match(work.message(), /^AB-1 Round to cents\n\nTotals are whole, which fixes issue #3\.\n\nDev-Loop-Plan/);

      await work.sh("dev-loop start && echo 2 > b && dev-loop gate", 0);
      await reviewWith(work);
      assert.match((await work.dl("commit", 1)).out, /--subject/);
      await work.dl("commit --subject 'AB-2 Show cents'");
      await work.dl("defer 3 --reason later");
      commitFiles(repo, { theirs: "x" }, "Theirs");
      await work.dl("finish");
      assert.deepEqual(work.git("log", "--first-parent", "-3", "--format=%s").split("\n"), [
        "AB-1 Merge main",
        "AB-1 Update the plan",
        "AB-2 Show cents",
      ]);
    },
  );
});

test("keepPlan: false lands the steps alone, and the last of them closes the issues", () => {
  const files = { ".dev-loop.yml": 'keepPlan: false\nbranch: "feature/{slug}"\n' };
  return withPlan({ files, plan: `---\ncloses: [4, 7]\n---\n${planOf("", "")}` }, async ({ repo, work }) => {
    assert.equal(work.git("branch", "--show-current"), "feature/demo");
    await work.doStep({ b: "1" });
    assert.doesNotMatch(work.message(), /Closes/);
    assert.equal(work.git("status", "--porcelain"), "");
    await work.dl("handover", 3);
    await work.sh("dev-loop start && echo 2 > b && dev-loop gate && git commit -qam 'Step 2: Part 2'", 0);
    await work.sh("dev-loop note lesson && dev-loop finish merge", 0);
    assert.deepEqual(repo.git("log", "--format=%s").split("\n"), ["Step 2: Part 2", "Step 1: Part 1", "Begin"]);
    assert.match(repo.git("log", "-1", "--format=%b"), /^Closes #4\nCloses #7$/m);
    assert.equal(repo.git("log", "--format=", "--name-only", "--", ".claude"), "");
    assert.equal(repo.git("branch", "--list", "feature/*"), "");
    await repo.dl("verify HEAD~2..HEAD");
  });
});

test("init names the branch, refuses one that exists, and says that git ignores the plan", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ".gitignore": ".claude/\n" });
    const init = (flags, code) => repo.dl(`init --plan - ${GATE} ${flags}`, code, { input: planOf("") });
    repo.git("branch", "mine");
    await init("--branch mine", 3);
    await init("--branch 'a b'", 2);
    await init("--branch new --current-tree", 2);
    const work = await startPlan(repo, planOf(""), `${GATE} --branch fix/AB-12`);
    assert.equal(work.git("branch", "--show-current"), "fix/AB-12");
    assert.match(work.said, /git ignores .*keepPlan: false/);

    repo.write(".dev-loop.yml", "closes: 4\n");
    assert.match((await init("--slug other", 2)).out, /"closes" belongs in the front matter/);
  }));
