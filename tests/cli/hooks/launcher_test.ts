// The launcher: its cache, its wiring, and what a hook does when it fails.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { bash, hook, LEDGER, withPlan } from "../../support/plan.ts";
import { makeRepo, ROOT } from "../../support/sandbox.ts";

function copyPlugin(box) {
  const copy = box.at("plugin copy");
  for (const part of ["hooks", "schema", "scripts", "package.json"]) {
    cpSync(`${ROOT}/${part}`, copy.path(part), { recursive: true });
  }
  return copy;
}

test("without packages, hooks are silent where no plan exists; in a plan they deny commits and say why", () =>
  withPlan({}, async ({ box, work }) => {
    const options = { root: copyPlugin(box).dir };
    const other = makeRepo(box, { [LEDGER]: '{"tool":"other"}' }, "other");
    for (const name of [
      "guard_bash",
      "guard_edit",
      "after_bash",
      "stop",
      "subagent_stop",
      "session_start",
      "session_end",
    ]) {
      const payload = { tool_input: { command: "git commit -m x", file_path: other.path(LEDGER) } };
      assert.equal((await hook(other, name, payload, options)).text, "", name);
    }
    assert.equal((await bash(work, "git commit -m x", options)).decision, "deny");
    assert.equal((await bash(work, "dev-loop answer 1 yes", options)).decision, "ask");
    const passed = await bash(work, "git status", options);
    assert.equal(passed.decision, undefined);
    assert.match(passed.text, /hook failed.*dev-loop doctor/);
  }));

test("a hook is compiled again when a source changes, and runs through tsx where no cache can be written", () =>
  withPlan(
    { files: { "tsconfig.json": '{"compilerOptions":{"paths":{"zod/mini":["./boom.ts"]}}}', "boom.ts": "throw 1" } },
    async ({ box, work }) => {
      const copy = copyPlugin(box);
      symlinkSync(`${ROOT}/node_modules`, copy.path("node_modules"));
      const ask = async (data) =>
        (await bash(work, "dev-loop waive x", { root: copy.dir, env: { CLAUDE_PLUGIN_DATA: data } })).text;
      assert.match(await ask(box.at("data").dir), /needs your approval/);
      assert.equal(readdirSync(box.at("data/compiled").dir).length, 1);
      copy.write("hooks/ask_person.ts", copy.read("hooks/ask_person.ts").replaceAll("your approval", "your blessing"));
      assert.match(await ask(box.at("data").dir), /needs your blessing/);
      assert.match(await ask(work.path("boom.ts")), /needs your blessing/);
    },
  ));

test("Bash and PowerShell meet the same hooks, behind filters that spare other lines a process", () => {
  const { hooks } = JSON.parse(readFileSync(`${ROOT}/hooks/hooks.json`, "utf8"));
  for (const tool of ["Bash", "PowerShell"]) {
    const groups = [...hooks.PreToolUse, ...hooks.PostToolUse].filter(({ matcher }) =>
      matcher.split("|").includes(tool),
    );
    const entries = groups.flatMap((group) => group.hooks).filter((entry) => entry.if.startsWith(tool));
    const wiring = entries.map((entry) => `${entry.args[1]} ${entry.if}`);
    const guards = ["git", "dev-loop", "dev-state"].map((word) => `guard_bash ${tool}(*${word}*)`);
    assert.deepEqual(wiring, [...guards, `after_bash ${tool}(*git*)`]);
  }
});
