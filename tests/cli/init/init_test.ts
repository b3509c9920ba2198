// `init` in awkward repositories: it validates first, never overwrites, and leaves nothing behind when it fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, GATE, LEDGER, planOf, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const input = planOf("");
const traces = async (repo) =>
  (await repo.sh("git branch; git worktree list; ls -A . .git/dev-loop/plans | grep -v : | xargs")).stdout;

test("a bad plan, a bad flag and a failed setup each leave no plan, branch or worktree behind", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("pack-refs"); // Deleting a branch would create this file.
    const before = await traces(repo);
    assert.match(
      (await repo.dl("init --plan -", 2, { input: planOf("Depends on: 7") })).out,
      /line 3: step 1 depends on unknown step 7/,
    );
    assert.match((await repo.dl("init --plan - --gate test", 2, { input })).out, /NAME=COMMAND/);
    assert.match((await repo.dl("init --plan nope.md", 2)).out, /no such file/);
    for (const flag of ["", "--current-tree"]) {
      const { out } = await repo.dl(`init --plan - ${flag} ${GATE} --setup 'echo ERROR offline; exit 7'`, 4, { input });
      assert.match(out, /setup command failed \(exit 7\)[^]*ERROR offline/);
      assert.doesNotMatch(out, /Baseline/);
      assert.match(readFileSync(/^Log: (.*)/m.exec(out)[1], "utf8"), /ERROR offline/);
    }
    assert.equal(await traces(repo), before);
  }));

test("init is safe to repeat, and another plan of the same name overwrites nothing", () =>
  withPlan({ plan: input }, async ({ repo, work }) => {
    assert.equal(repo.git("status", "--porcelain"), "");
    assert.equal(work.ledger().version, 1);
    assert.equal((await startPlan(repo, input)).dir, work.dir);
    assert.match(
      (await repo.dl("init --plan - --slug demo", 3, { input: planOf("", "") })).out,
      /named demo exists already; --slug demo-2 is free/,
    );
    await work.doStep({ b: "x" });
    await work.dl("finish merge");
    const second = await startPlan(repo, input, GATE);
    assert.equal(second.planDoc, work.planDoc.replace(".md", "-2.md"));
    assert.deepEqual(second.ledger().review, {
      enabled: true,
      maxRounds: 3,
      blockOn: "must",
      autoFix: true,
      perspectives: [],
    });
  }));

test("in a linked worktree or a submodule the plan runs in place, and finishing never removes that checkout", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("worktree", "add", "-qb", "mine", "../mine");
    const work = await startPlan(box.at("mine"), input);
    assert.deepEqual([work.dir, work.ledger().branch, work.ledger().baseBranch], [box.at("mine").dir, "mine", "main"]);
    await work.doStep({ b: "x" });
    await work.dl("finish merge");
    assert.deepEqual([repo.read("b"), work.read("b"), work.has(LEDGER)], ["x", "x", false]);

    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", makeRepo(box, undefined, "lib").dir, "lib");
    assert.equal((await startPlan(repo.at("lib"), input)).dir, repo.path("lib"));
  }));

test("--current-tree on the base can only be kept, and a second plan there needs --replace", () =>
  withPlan({ plan: input, flags: `${GATE} --no-review --current-tree` }, async ({ repo, work }) => {
    assert.equal(repo.has(".worktrees"), false);
    const other = planOf("", "");
    assert.match((await repo.dl("init --plan - --current-tree", 3, { input: other })).out, /--replace/);
    const before = work.read(LEDGER);
    await repo.dl("init --plan - --current-tree --replace --setup false", 4, { input: other });
    assert.equal(work.read(LEDGER), before);
    await work.doStep({ b: "x" });
    await work.sh((await work.dl("finish merge", 3)).next, 0);
    assert.match((await startPlan(repo, other, "--current-tree")).said, /Archived the earlier ledger/);
  }));

rare("a title in any script, a branch named dev-loop and --worktree-dir all give a usable place", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    repo.git("branch", "dev-loop");
    const work = await startPlan(repo, input.replace("Demo", "認証を直す 🎉"), `${GATE} --worktree-dir '../my trees'`);
    assert.match(work.git("branch", "--show-current"), /^dev-loop-plan-\w{6}$/);
    assert.ok(work.dir.startsWith(box.at("my trees").dir));
  }),
);

test("submodules, .worktreeinclude and setup come before the baseline, and hazards are named", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, {
      "package.json": JSON.stringify({ scripts: { test: "node --test" }, devDependencies: { jest: "30" } }),
      ".gitignore": ".env\nsecret\ninstalled\n",
      ".worktreeinclude": ".env\n",
    });
    repo.git("config", "--global", "protocol.file.allow", "always");
    repo.git("submodule", "add", "-q", makeRepo(box, undefined, "lib").dir, "lib");
    repo.git("commit", "-qm", "Add lib");
    for (const name of [".env", "secret"]) repo.write(name, "x");
    const work = await startPlan(
      repo,
      input,
      "--setup 'touch installed litter' --gate 'test=test -e .env && cat installed lib/a.txt'",
    );
    assert.match(work.said, /Baseline test: green/);
    assert.match(work.said, /left files .*: litter\./);
    assert.match(work.said, /Jest[^]*--worktree-dir/);
    assert.equal(work.has("secret"), false);
  }));

test("another tool's file at the ledger's path is never overwritten", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    commitFiles(repo, { [LEDGER]: '{"phase":"mine"}' });
    for (const flags of ["", "--current-tree --replace"]) {
      assert.match((await repo.dl(`init --plan - ${flags}`, 3, { input })).out, /belongs to another tool/);
    }
    assert.match((await repo.dl("status")).out, /No plan/);
    assert.deepEqual([repo.read(LEDGER), repo.git("branch")], ['{"phase":"mine"}', "* main"]);
  }));

test("init warns where the gates would load the main checkout's packages, or its code through a virtualenv", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { "src/pkg/__init__.py": "", ".gitignore": "node_modules\n.venv\n" });
    const packages = box.at("env/lib/python3.11/site-packages");
    let plans = 0;
    const warningsOf = async (flags = "") => {
      const env = { VIRTUAL_ENV: box.at("env").dir };
      return (await repo.dl(`init --plan - --slug p${++plans} ${GATE} ${flags}`, 0, { input, env })).out;
    };
    packages.write("other.pth", `${box.at("home").dir}\n${repo.dir}-gone\n`);
    assert.doesNotMatch(await warningsOf(), /Warning/);

    const installs = {
      "__editable__.pkg-1.pth": `${repo.path("src")}\n`,
      "__editable___pkg_1_finder.py": `MAPPING = {'pkg': '${repo.path("src/pkg")}'}\n`,
      "pkg.egg-link": `${repo.dir}\n.`,
    };
    for (const [name, text] of Object.entries(installs)) {
      packages.write(name, text);
      assert.match(await warningsOf(), /Warning: the active virtualenv has an editable install/, name);
      packages.remove(name);
    }

    packages.write("pkg.pth", repo.dir);
    repo.write("node_modules/dep/index.js", "");
    assert.match(await warningsOf(), /Warning: the worktree has no node_modules/);
    assert.doesNotMatch(await warningsOf("--setup 'mkdir .venv node_modules'"), /Warning/);
  }));

rare("a hook that reformats the plan file does not fail the first commit, and a new manifest calls for the setup", () =>
  withPlan({ plan: planOf("More  words"), flags: `${GATE} --no-review --setup true` }, async ({ repo, work }) => {
    const hook = "git diff --cached --name-only | grep md$ | xargs -r sed -i 's/e  w/e w/'; git diff --quiet\n";
    repo.write(".git/hooks/pre-commit", `#!/bin/sh\n${hook}`, 0o755);
    await work.doStep({ "go.mod": "module a\n" });
    assert.match(work.git("show", `HEAD:${work.planDoc}`), /More words/);
    assert.match((await work.dl("finish merge")).out, /changed go\.mod, so .* needs its setup again: true/);
  }),
);

rare("a failed npm install shows its cause, which stands above a page of usage", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, {
      "package.json": '{"dependencies":{"needle":"file:dep"}}',
      "package-lock.json": '{"lockfileVersion":3,"packages":{"":{}}}',
      "dep/package.json": '{"name":"needle","version":"1.0.0"}',
    });
    assert.match((await repo.dl("init --plan - --setup 'npm ci --offline'", 4, { input })).out, /Missing: needle/);
  }),
);

test("a plan whose first step creates the project names its setup and gates, and lands with no person", () => {
  const flags = "--no-review --setup 'npm ci --offline' --gate 'test=npm test'";
  const plan = planOf("- **Files**: `package.json`", "");
  return withPlan({ files: { "README.md": "Soon" }, plan, flags }, async ({ repo, work }) => {
    await work.doStep({
      "package.json": '{"scripts":{"test":"node --test"}}',
      "package-lock.json": '{"lockfileVersion":3,"packages":{"":{}}}',
      "a.js": "exports.a = 1;",
      "a.test.js": 'require("node:test")("a", () => require("assert").equal(require("./a.js").a, 1));',
    });
    await work.doStep({ "b.test.js": 'require("node:test")("b", () => {});' });
    await work.dl("finish merge");
    await repo.dl("verify HEAD~2..HEAD");
  });
});

rare("beside other code, a setup may fail at first only where step 1 lists a manifest that it will add", () =>
  withSandbox(async (box) => {
    const init = "init --plan - --setup 'test -e web/package.json'";
    const repo = makeRepo(box);
    assert.match((await repo.dl(init, 4, { input })).out, /list its manifest under Files/);
    await repo.dl(init, 0, { input: planOf("- **Files**: `web/package.json`") });
  }),
);
