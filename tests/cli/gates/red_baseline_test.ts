// Gates in a repository that was red before the plan began, through real oxlint and oxfmt.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";
import { ROOT } from "../../support/sandbox.ts";

const TOOLS = `${ROOT}/tests/node_modules/.bin`;
const LINT = `--no-review --gate 'lint="${TOOLS}/oxlint" -A all -D no-debugger -D no-eval -D no-var'`;
const RED = { "a.js": "debugger;\ndebugger;\neval('1');\n" };

test("old errors may move, a new one is shown alone, and a committed fix leaves the baseline for good", () =>
  withPlan({ files: RED, flags: LINT, plan: planOf("", "", "") }, async ({ work }) => {
    assert.match(work.said, /Baseline lint: red, 3 failures/);
    await work.doStep({ "a.js": `\n\n${RED["a.js"]}` });
    await work.dl("start");
    work.write("a.js", "debugger;\ndebugger;\nvar x;\n");
    const { stdout } = await work.dl("gate", 1);
    assert.match(stdout, /1 new against the baseline[^]*no-var/);
    assert.doesNotMatch(stdout, /no-debugger/);
    await work.doStep({ "a.js": "debugger;\ndebugger;\n" });

    await work.dl("start");
    work.write("a.js", RED["a.js"]);
    assert.match((await work.dl("gate", 1)).stdout, /no-eval/);
    work.write("a.js", "debugger;\n".repeat(3));
    assert.match((await work.dl("gate", 1)).stdout, /no-debugger/);
  }));

test("a crash is never a baseline", () =>
  withPlan({ files: { ...RED, ".oxlintrc.json": "{ not json" }, flags: LINT }, async ({ work }) => {
    assert.match(work.said, /must go green, or a person waives gate:lint/);
    await work.sh("dev-loop start && touch b", 0);
    await work.dl("gate", 1);
  }));

test("the baseline follows the base, but a failure that the plan has fixed does not come back with it", () =>
  withPlan({ files: RED, flags: LINT }, async ({ repo, work }) => {
    await work.doStep({ "a.js": "debugger;\ndebugger;\n" });
    commitFiles(repo, { "theirs.js": "var x;\n" });
    assert.match((await work.dl("sync")).stdout, /lint: no new failures[^]*Merged main/);
    assert.equal(work.git("worktree", "list").split("\n").length, 2);

    commitFiles(repo, { "a.js": "debugger;\ndebugger;\neval('2');\n", "more.js": "var y;\n" });
    await work.dl("sync", 3);
    work.git("checkout", "--theirs", "a.js");
    assert.match((await work.dl("sync", 1)).stdout, /1 new against the baseline[^]*no-eval/);
  }));

test("a gate that is added by hand gets its baseline from HEAD when it first fails", () =>
  withPlan({ files: RED }, async ({ work }) => {
    work.editLedger((ledger) => (ledger.gateCommands.lint = `"${TOOLS}/oxlint" -A all -D no-debugger`));
    await work.dl("start");
    work.write("b.js", "debugger;\n");
    assert.match((await work.dl("gate", 1)).stdout, /1 new against the baseline[^]*b\.js/);
  }));

test("our own files turn no gate or git hook red, and hide no real failure", () => {
  const walk = `--gate 'walk=! find . -name "*.md" -o -name "*.json" -o -name "*.log" -o -name bad | grep .'`;
  return withPlan(
    { files: { "a.js": "a();\n" }, flags: `--no-review ${walk} --gate 'format="${TOOLS}/oxfmt" --check'` },
    async ({ repo, work }) => {
      assert.match(work.said, /Baseline walk: green\nBaseline format: green/);
      repo.write(".git/hooks/pre-commit", '#!/bin/sh\n! find . -name "*.json" | grep .\n', 0o755);
      await work.doStep({ "b.js": "b();\n" });
      assert.equal(work.git("status", "--porcelain"), "");
      assert.equal(work.git("ls-files", ".claude"), work.planDoc);
      await work.sh("dev-loop start && touch bad", 0);
      assert.match((await work.dl("gate", 1)).stdout, /\.\/bad/);
    },
  );
});
