// Gates that are green in the worktree only: whose fault that is, and the way on.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";

const flags = "--no-review --gate 'test=sh test.sh'";
const plan = planOf("");
/** The gate reads the files that `needs` lists. */
const files = {
  ".gitignore": "*.csv\ndata/\n.env\ndist/\nnode_modules/\n",
  "test.sh": "xargs cat < needs\n",
  needs: "",
};

for (const path of ["rates.csv", "data/rates", "dist/by_hand.js", "node_modules/unlisted"]) {
  test(`a step that needs the new ignored file ${path} is stopped, and the file is named`, () =>
    withPlan({ files, flags, plan }, async ({ work }) => {
      await work.sh("mkdir data dist node_modules && dev-loop start", 0);
      work.write(path, "1");
      work.write("needs", path);
      const [objection] = (await work.dl("gate --json", 4)).json.objections;
      assert.equal(objection.key, "clean-checkout:test");
      assert.match(objection.message, new RegExp(`git ignores: ${path}\\.`));
    }));
}

test("deleting the ignored file does not revive the worktree's pass, but a person can waive the objection", () =>
  withPlan({ files, flags, plan }, async ({ work }) => {
    await work.sh("dev-loop start && touch rates.csv && echo rates.csv > needs", 0);
    await work.dl("gate", 4);
    work.remove("rates.csv");
    await work.dl("gate", 4);
    await work.dl("waive clean-checkout:test --reason 'the build server has it'");
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Waiver: clean-checkout:test/m);
  }));

test("a file that a step takes out of git and ignores counts as new", () =>
  withPlan({ files: { ...files, needs: "config", config: "x" }, flags, plan }, async ({ work }) => {
    await work.sh("dev-loop start && git rm -q --cached config && echo config >> .gitignore", 0);
    assert.match((await work.dl("gate", 4)).out, /git ignores: config\./);
  }));

test("a harmless ignored file is mentioned once, and what gates and caches write costs no second run", () => {
  const counted = { ...files, "test.sh": 'mkdir -p dist && touch dist/out && echo >> "$HOME/runs"\n' };
  return withPlan({ files: counted, flags, plan }, async ({ box, work }) => {
    const runs = () => box.at("home").read("runs").length;
    await work.sh("dev-loop start && touch a && dev-loop gate", 0);
    work.write("data/__pycache__/a.pyc", "");
    await work.sh("touch b && dev-loop gate", 0);
    assert.equal(runs(), 3, "the baseline, and one run for each tree");

    work.write("notes.csv", "");
    assert.match((await work.dl("gate")).out, /clean checkout too[^]*will lack them: notes\.csv/);
    assert.doesNotMatch((await work.dl("gate")).out, /notes\.csv/);
    assert.equal(runs(), 4);
  });
});

const BUILT = {
  files: { ".gitignore": "dist/\n", "src/a": "", "src/b": "cat dist/a\n" },
  flags: "--no-review --gate 'build=mkdir -p dist && cp src/* dist/' --gate 'test=sh dist/b'",
  plan,
};

for (const when of ["an unmoved base", "a merge of the base"]) {
  test(`stale build output does not get past finish, after ${when}`, () =>
    withPlan(BUILT, async ({ repo, work }) => {
      await work.sh("dev-loop start && rm src/a && dev-loop gate && dev-loop commit", 0);
      if (when.includes("merge")) commitFiles(repo, { theirs: "" });
      assert.match((await work.dl("finish merge", 4)).out, /\[clean-checkout:test\].*git ignores: dist\/a\./);
      assert.ok(repo.has("src/a"));
    }));
}

test("finish runs its gates once, outside the repository, and the checkout goes with the plan", () =>
  withPlan({ files: { "test.sh": 'pwd >> "$HOME/runs"\n' }, flags, plan }, async ({ box, repo, work }) => {
    await work.doStep({ a: "x" });
    box.at("home").remove("runs");
    await work.sh("dev-loop finish && dev-loop finish merge", 0);
    const [folder, ...others] = box.at("home").read("runs").trim().split("\n");
    assert.deepEqual(others, []);
    assert.ok(!folder.startsWith(repo.dir), folder);
    await repo.sh(`test ! -e '${folder}'`, 0);
  }));

test("a project that lacks a setup is told so, and still finishes", () => {
  const needsPackage = { ...files, "test.sh": "node -e 'require(\"dep\")'\n" };
  const before = (repo) => repo.write("node_modules/dep/index.js", "");
  return withPlan({ files: needsPackage, flags, plan, before }, async ({ repo, work }) => {
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish merge")).out, /could not be checked.*give the plan a setup command/);
    assert.ok(repo.has("a"));
  });
});

test("a project that lacks a secret is told where to list it, and is checked once it has", () =>
  withPlan({ files: { ...files, needs: ".env" }, flags, plan }, async ({ repo, work }) => {
    work.write(".env", "KEY=1");
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish")).out, /could not be checked.*list \.env in \.worktreeinclude/);
    repo.write(".env", "KEY=1");
    repo.write(".worktreeinclude", ".env\n");
    assert.match((await work.dl("finish merge")).out, /The gates ran in a clean checkout/);
  }));

test("in a new project, a base without tests does not excuse an ignored file", () =>
  withPlan({ files: { ".gitignore": "*.csv\n" }, flags, plan }, async ({ work }) => {
    await work.sh("dev-loop start && touch rates.csv && echo 'cat rates.csv' > test.sh", 0);
    assert.match((await work.dl("gate", 4)).out, /clean-checkout:test/);
  }));

test("a setup that works only in the worktree leaves the commit unchecked", () =>
  withPlan({ files, plan, flags: `${flags} --setup 'test -d ../../.git'` }, async ({ work }) => {
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish")).out, /could not be checked.*the setup fails there, on the base too/);
  }));

test("a gate that passes at finish only by rewriting a file has not passed", () => {
  const gates = { format: { run: "test ! -e a || echo tidy > a", quick: "true" } };
  const front = `---\ngates: ${JSON.stringify(gates)}\n---\n${plan}`;
  return withPlan({ plan: front, flags: "--no-review" }, async ({ work }) => {
    await work.doStep({ a: "messy" });
    assert.match((await work.dl("finish merge", 1)).out, /files changed while the gates ran.*: a\./);
  });
});

test("nor has one that rewrites a file only where it has no cache, and that is an objection", () => {
  const cached = { ...files, "test.sh": "test -e seen.csv || { touch seen.csv; test ! -e a || echo tidy > a; }\n" };
  return withPlan({ files: cached, flags, plan }, async ({ work }) => {
    await work.doStep({ a: "messy" });
    assert.match((await work.dl("finish merge", 4)).out, /\[clean-checkout:files\].*rewriting files: a\./);
  });
});

test("packages that the setup generated from an older source do not get past finish", () => {
  const generated = { ...files, schema: "old\n", "test.sh": "grep -q old node_modules/client\n" };
  const setup = "--setup 'mkdir -p node_modules && sed s/$/!/ schema > node_modules/client'";
  return withPlan({ files: generated, flags: `${flags} ${setup}`, plan: planOf("", "") }, async ({ work }) => {
    await work.doStep({ a: "x", "notes.csv": "an ignored file, so the clean checkout is set up now" });
    await work.doStep({ schema: "new\n" });
    assert.match((await work.dl("finish merge", 4)).out, /\[clean-checkout:test\]/);
  });
});

test("a gate that fails on the plan file stops it from landing, and --no-plan lands without it", () => {
  const lint = "--no-review --gate 'lint=! ls .claude/*/*.md'";
  return withPlan({ flags: lint, plan }, async ({ repo, work }) => {
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish merge", 4)).out, /\[plan-file:lint\].*--no-plan/);
    await work.dl("finish merge --no-plan");
    await repo.sh("test -e a && ! ls .claude/*/*.md", 0);
  });
});
