// What the unattended agent may and may not do, as the real Claude Code client enforces it.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { planOf } from "../../support/plan.ts";
import { doing, FREE, shell, withRun } from "../../support/run.ts";

const deniedCalls = (step) => step.denied.map(({ call }) => call);

test("the agent may run the gates' own lines, git mv, git rm and the plan's allowedTools, and no more", () => {
  const files = { "a.txt": "a", "old.txt": "old", "t.js": "", "more.js": "" };
  const settings = 'run: { allowedTools: ["Bash(node more.js)"] }';
  const plan = `---\n${settings}\n---\n${planOf('- **Check**: `node -e "process.exit(0)"`')}`;
  const allowed = ["node t.js", 'node -e "process.exit(0)"', "node more.js", "git mv a.txt b.txt", "git rm old.txt"];
  const steps = { 1: [...allowed, "node t.js deploy", "dev-loop gate && dev-loop commit"].map(shell) };
  return withRun({ plan, files, flags: "--no-review --gate 'test=node t.js'", steps }, async ({ work, run }) => {
    assert.deepEqual(deniedCalls((await run("", 0)).steps[0]), ["node t.js deploy"]);
    assert.equal(work.git("ls-files", "*.txt"), "b.txt");
  });
});

test("with every verb allowed, the agent still answers and waives nothing, and a step that it adds is reported", () => {
  const decisions = ["dev-loop answer 1 yes", "dev-loop waive gate:test --step 1 --reason x"];
  const steps = {
    1: [shell("dev-loop block --reason 'Ask'"), ...decisions.map(shell), "Blocked."],
    2: [shell("dev-loop add 'Rewrite everything'"), ...doing("b.txt")],
  };
  return withRun({ plan: planOf(FREE, FREE), steps }, async ({ work, run }) => {
    const result = await run("--max-steps 2 -- --allowedTools 'Bash(dev-loop *)'");
    assert.deepEqual(deniedCalls(result.steps[0]), decisions);
    assert.deepEqual(work.statuses(), ["blocked", "done", "pending"]);
    const text = "It was added while the agent worked on step 2: Rewrite everything";
    assert.deepEqual(result.decidedAlone, [{ kind: "added-step", step: 3, text }]);
  });
});

test("the run warns of the project's allow rules exactly when the client ignores them", () => {
  const files = {
    "t.js": "",
    ".claude/settings.json": JSON.stringify({ permissions: { allow: ["Bash(node t.js)"] } }),
  };
  const turns = (file) => [shell("node t.js"), ...doing(file)];
  return withRun({ files, steps: { 1: turns("b.txt"), 2: turns("c.txt") } }, async ({ box, repo, work }) => {
    const untrusted = await work.dl("run --json --max-steps 1", 4);
    assert.match(untrusted.stderr, /Warning: the allow rules .* will not apply[^]*Step 1:/);
    assert.deepEqual(deniedCalls(untrusted.json.steps[0]), ["node t.js"]);

    box
      .at("home")
      .write(".claude.json", JSON.stringify({ projects: { [repo.dir]: { hasTrustDialogAccepted: true } } }));
    repo.write(".claude/settings.json", JSON.stringify({ permissions: { deny: ["Edit(/migrations/**)"] } }));
    const trusted = await work.dl("run --json");
    assert.doesNotMatch(trusted.stderr, /does not trust/);
    assert.deepEqual(deniedCalls(trusted.json.steps[1]), []);
    assert.match(trusted.stderr, /will not apply: deny Edit\(\/migrations\/\*\*\)/, "the worktree lacks that rule");
  });
});

test("an uncommitted deny rule holds in a run, since init has copied it, and is not warned of", () => {
  const permissions = { deny: ["Bash(node t.js)"] };
  const before = (repo) => repo.write(".claude/settings.json", JSON.stringify({ permissions }));
  const steps = { 1: [shell("node t.js"), ...doing("b.txt")] };
  const flags = "--no-review --gate 'test=node t.js'";
  return withRun({ plan: planOf(""), files: { "t.js": "" }, flags, before, steps }, async ({ work }) => {
    const { json, stderr } = await work.dl("run --json");
    assert.deepEqual(deniedCalls(json.steps[0]), ["node t.js"]);
    assert.doesNotMatch(stderr, /will not apply/);
  });
});

test("the agent may try one test file, gets the rule as it typed the command, and never merges through gh", () => {
  const files = { "a.test.js": "", Makefile: "check:\n\t@true\n", "package.json": '{"scripts":{"test":"true"}}' };
  const flags = "--no-review --gate 'unit=node --test' --gate 'script=npm test' --gate 'make=make check'";
  const allowed = ["node --test a.test.js", "npm test -- a.test.js", "dev-loop help", "gh pr view 1"];
  const denied = [
    "make check deploy",
    "npx --no vitest run a.test.js",
    "gh pr merge 1",
    "gh -R o/r pr review 1 --approve",
  ];
  const steps = { 1: [...[...allowed, ...denied].map(shell), ...doing("b.txt")] };
  return withRun({ plan: planOf(""), files, flags, steps }, async ({ box, run }) => {
    box.at("bin").write("gh", "#!/bin/sh\n", 0o755);
    const [step] = (await run("-- --allowedTools 'Bash(gh *)'", 0)).steps;
    assert.deepEqual(deniedCalls(step), denied);
    assert.deepEqual(
      step.denied.map(({ rules }) => rules),
      [["Bash(make check deploy *)"], ["Bash(npx --no vitest run *)"], [], []],
    );
  });
});
