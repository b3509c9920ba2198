// Gates that are green in the worktree only: whose fault that is, and the way on.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { planOf, withPlan } from "../../support/plan.ts";

const flags = "--no-review --gate 'test=sh test.sh'";
const plan = planOf("");
const keysOf = ({ json }) => json.objections.map(({ key }) => key);
/** The gate reads the files that `needs` lists. */
const files = {
  ".gitignore": "*.csv\ndata/\n.env\ndist/\nnode_modules/\n",
  "test.sh": "xargs cat < needs\n",
  needs: "",
};

for (const path of ["rates.csv", "data/rates", "dist/by_hand.js", "node_modules/unlisted"]) {
  test(`a step that needs the new ignored file ${path} is stopped, and the file is named`, () =>
    withPlan({ files, flags, plan }, async ({ work }) => {
      await work.dl("start");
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
    await work.dl("commit", 4);
    await work.dl("waive clean-checkout:test --reason 'the build server has it'");
    await work.dl("commit");
    assert.match(work.message(), /^Dev-Loop-Waiver: clean-checkout:test/m);
  }));

rare("a file that a step takes out of git and ignores counts as new", () =>
  withPlan({ files: { ...files, needs: "config", config: "x" }, flags, plan }, async ({ work }) => {
    await work.sh("dev-loop start && git rm -q --cached config && echo config >> .gitignore", 0);
    assert.match((await work.dl("gate", 4)).out, /git ignores: config\./);
  }),
);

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
    assert.equal(runs(), 5);
  });
});

const BUILT = {
  files: { ".gitignore": "dist/\n", "src/a": "", "src/b": "cat dist/a\n" },
  flags: "--no-review --gate 'build=mkdir -p dist && cp src/* dist/' --gate 'test=sh dist/b'",
  plan,
};

test("stale build output hides a deleted source file from no step", () =>
  withPlan(BUILT, async ({ work }) => {
    await work.sh("dev-loop start && rm src/a", 0);
    assert.deepEqual(keysOf(await work.dl("gate --json", 4)), ["clean-checkout:test"]);
  }));

rare("nor does it get past finish where the base has deleted the file", () =>
  withPlan({ ...BUILT, files: { ...BUILT.files, "src/b": "" } }, async ({ repo, work }) => {
    await work.doStep({ "src/b": "cat dist/a\n" });
    await repo.sh("git rm -q src/a && git commit -qm theirs", 0);
    assert.deepEqual(keysOf(await work.dl("finish merge --json", 4)), ["clean-checkout:test"]);
  }),
);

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

test("a project that lacks a setup lands only once a person has accepted that, and its gates do not run again for it", () => {
  const needsPackage = { ...files, "test.sh": 'echo >> "$HOME/runs"; node -e \'require("dep")\'\n' };
  const before = (repo) => repo.write("node_modules/dep/index.js", "");
  return withPlan({ files: needsPackage, flags, plan, before }, async ({ box, repo, work }) => {
    await work.doStep({ a: "x" });
    const refused = await work.dl("finish merge --json", 4);
    assert.deepEqual(keysOf(refused), ["clean-checkout:test"]);
    assert.match(refused.out, /no setup command/);
    box.at("home").remove("runs");
    await work.sh("dev-loop waive clean-checkout:test --plan-wide --reason fine && dev-loop finish merge", 0);
    assert.ok(repo.has("a") && !box.at("home").has("runs"));
  });
});

test("a secret that the checkout lacks is named, and comes from the worktree once it is listed", () =>
  withPlan({ files: { ...files, "test.sh": "grep -q scratch .env" }, flags, plan }, async ({ repo, work }) => {
    work.write(".env", "DB=scratch");
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish")).out, /\[clean-checkout:test\][^]*git ignores: \.env/);
    repo.write(".env", "DB=real");
    repo.write(".worktreeinclude", ".env\n");
    await work.dl("finish merge");
  }));

test("in a new project, a step that needs an ignored file goes on, and does not land", () =>
  withPlan(
    { files: { ".gitignore": "*.csv\n" }, flags: "--no-review --gate 'test=cat rates.csv'", plan },
    async ({ work }) => {
      await work.doStep({ "rates.csv": "", a: "x" });
      assert.deepEqual(keysOf(await work.dl("finish merge --json", 4)), ["clean-checkout:test"]);
    },
  ));

rare("a setup that works only in the worktree is a doubt", () =>
  withPlan({ files, plan, flags: `${flags} --setup 'test -d ../../.git'` }, async ({ work }) => {
    await work.doStep({ a: "x" });
    assert.deepEqual(keysOf(await work.dl("finish merge --json", 4)), ["clean-checkout:setup"]);
  }),
);

test("a gate that fails once at finish is flaky, whatever comes after, until a person accepts that", () =>
  withPlan({ files: { "test.sh": '! rm "$HOME/fail" 2>/dev/null' }, flags, plan }, async ({ box, repo, work }) => {
    await work.doStep({ a: "x" });
    box.at("home").write("fail", "");
    for (const _ of [1, 2]) assert.deepEqual(keysOf(await work.dl("finish merge --json", 4)), ["flaky:test"]);
    await work.sh("dev-loop waive flaky:test --plan-wide --reason 'a slow disk' && dev-loop finish merge", 0);
    assert.match(repo.git("log", "-1", "--format=%B"), /^Dev-Loop-Plan-Waiver: flaky:test: a slow disk/m);
  }));

test("every done step's Check runs again at finish, equal ones once, and one that fails is a doubt", () => {
  const counted = '- **Check**: `echo >> "$HOME/runs"; test -e a`';
  return withPlan({ plan: planOf(counted, counted, "- **Check**: `test -e c`") }, async ({ box, work }) => {
    await work.doStep({ a: "x" });
    await work.doStep({ b: "x" });
    await work.sh("dev-loop start && mv a c && dev-loop gate && dev-loop commit", 0);
    box.at("home").remove("runs");
    assert.deepEqual(keysOf(await work.dl("finish merge --json", 4)), ["check:1", "check:2"]);
    await work.sh("dev-loop waive check:1 check:2 --plan-wide --reason 'step 3 moved it' && dev-loop finish merge", 0);
    assert.equal(box.at("home").read("runs").length, 1);
  });
});

test("a gate that passes at finish only by rewriting a file has not passed", () => {
  const gates = { format: { run: "test ! -e a || echo tidy > a", quick: "true" } };
  const front = `---\ngates: ${JSON.stringify(gates)}\n---\n${plan}`;
  return withPlan({ plan: front, flags: "--no-review" }, async ({ work }) => {
    await work.doStep({ a: "messy" });
    assert.match((await work.dl("finish merge", 4)).out, /\[clean-checkout:files\].*rewriting files: a\./);
  });
});

rare("packages that the setup generated from an older source do not get past finish", () => {
  const generated = { ...files, schema: "old\n", "test.sh": "grep -q old node_modules/client\n" };
  const setup = "--setup 'mkdir -p node_modules && sed s/$/!/ schema > node_modules/client'";
  return withPlan({ files: generated, flags: `${flags} ${setup}`, plan: planOf("", "") }, async ({ work }) => {
    await work.doStep({ a: "x", "notes.csv": "an ignored file, so the clean checkout is set up now" });
    await work.doStep({ schema: "new\n" });
    assert.match((await work.dl("finish merge", 4)).out, /\[clean-checkout:test\]/);
  });
});

rare("a gate that fails on the plan file stops it from landing, and --no-plan lands without it", () => {
  const lint = "--no-review --gate 'lint=! ls .claude/*/*.md'";
  return withPlan({ flags: lint, plan }, async ({ repo, work }) => {
    await work.doStep({ a: "x" });
    assert.match((await work.dl("finish merge", 4)).out, /\[plan-file:lint\].*--no-plan/);
    await work.dl("finish merge --no-plan");
    await repo.sh("test -e a && ! ls .claude/*/*.md", 0);
  });
});
