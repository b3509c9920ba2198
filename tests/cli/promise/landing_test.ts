// A plan lands only with every step settled, nothing unchecked on its branch, and its full gates green.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";

test("finish merge leaves the base alone while a step is open, a file is uncommitted or a commit is unverified", () =>
  withPlan({}, async ({ repo, work }) => {
    const base = repo.git("rev-parse", "main");
    await work.doStep({ b: "b\n" });
    assert.match((await work.dl("finish merge", 3)).out, /step 2/);
    await work.doStep({ c: "c\n" });
    work.write("d", "d\n");
    assert.match((await work.dl("finish merge", 3)).out, /belong to no step/);
    commitFiles(work, { d: "d\n" });
    assert.match((await work.dl("finish merge", 3)).out, /stray/);
    assert.equal(repo.git("rev-parse", "main"), base);
  }));

test("finish merge runs the full form of a gate whose quick form passed every step", () => {
  const plan = `---\ngates: { test: { run: "! test -e broken", quick: "true" } }\n---\n${planOf("")}`;
  return withPlan({ plan, flags: "--no-review" }, async ({ repo, work }) => {
    await work.doStep({ broken: "" });
    await work.dl("finish merge", 1);
    assert.equal(repo.has("broken"), false);
  });
});

test("finish merge refuses a commit that is made while its gates run", () => {
  const gate = `--gate 'test=! test -e "$HOME/worktree" || git -C "$(cat "$HOME/worktree")" commit -q --allow-empty -m late'`;
  return withPlan({ plan: planOf(""), flags: `--no-review ${gate}` }, async ({ box, repo, work }) => {
    await work.doStep({ b: "b\n" });
    box.at("home").write("worktree", work.dir);
    assert.match((await work.dl("finish merge", 3)).out, /stray/);
    assert.equal(repo.has("b"), false);
  });
});

test("finish merge gates the base's new commits together with the plan's, also after a green finish", () =>
  withPlan({ plan: planOf(""), flags: "--no-review --gate 'test=! test -e b -a -e c'" }, async ({ repo, work }) => {
    await work.doStep({ b: "b\n" });
    await work.dl("finish");
    commitFiles(repo, { c: "c\n" });
    await work.dl("finish merge", 1);
    assert.equal(repo.has("b"), false);
  }));
