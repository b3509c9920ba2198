// The other hooks: whom they stop, whom they leave alone, and what they do when they fail.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { bash, edit, GATE, hook, inSession, LEDGER, planOf, withPlan } from "../../support/plan.ts";
import { makeRepo, ROOT } from "../../support/sandbox.ts";

test("scenario 13: an edit of the main checkout is denied by absolute path, ../ or symlink, with the right path", () =>
  withPlan({}, async ({ box, repo, work }) => {
    symlinkSync(repo.dir, work.path("link"));
    symlinkSync(repo.path("new.txt"), work.path("dangling"));
    for (const path of [repo.path("a.txt"), `${work.dir}/../../a.txt`, work.path("link/a.txt")]) {
      assert.ok((await edit(work, path)).text.includes(`Edit ${work.path("a.txt")} instead`), path);
    }
    assert.equal((await edit(work, work.path("dangling"))).decision, "deny");
    for (const path of [
      work.path("new/file.js"),
      work.path(".dev-loop/plan.md"),
      makeRepo(box, undefined, "other").path("a.txt"),
    ]) {
      assert.equal((await edit(work, path)).text, "", path);
    }
  }));

test("the main checkout is its user's, unless that session owns the step; a closed plan silences every guard", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    await work.dl("start", 0, inSession("A"));
    assert.equal((await edit(repo, repo.path("a.txt"))).decision, "deny");
    assert.equal((await edit(repo, repo.path("a.txt"), { session_id: "B" })).text, "");
    await work.doStep({ b: "x" });
    await work.dl("finish keep");
    const answers = [
      edit(work, repo.path("a.txt")),
      bash(work, "git commit -am feedback"),
      hook(work, "session_start", { source: "startup" }),
    ];
    assert.deepEqual(
      (await Promise.all(answers)).map(({ text }) => text),
      ["", "", ""],
    );
  }));

test("scenario 3: writing the ledger or the evidence is denied, and a person's decisions ask the user", () =>
  withPlan({}, async ({ box, repo, work }) => {
    for (const path of [
      work.path(LEDGER),
      work.path(".dev-loop/review/1/x.txt"),
      repo.path(".git/dev-loop/plans/demo/ledger.json"),
    ]) {
      assert.equal((await edit(repo, path, { session_id: "B" })).decision, "deny", path);
    }
    for (const line of [
      `jq . ${LEDGER} > t && mv t ${LEDGER}`,
      "cd .claude; sed -i s/a/b/ dev-state.json",
      "rm .claude/dev-state*",
      `node -e 'fs.writeFileSync("${LEDGER}", "")'`,
    ]) {
      assert.equal((await bash(work, line)).decision, "deny", line);
    }
    for (const line of [
      "dev-loop waive gate:test --reason x",
      `node ${ROOT}/bin/dev-loop finish merge`,
      `npx tsx ${ROOT}/scripts/defer.ts 1`,
    ]) {
      assert.equal((await bash(work, line)).decision, "ask", line);
    }
    assert.equal((await bash(box.at("home"), "dev-loop resume --trust")).decision, "ask");
    assert.equal((await bash(work, `dev-loop note waive; dev-loop finish keep; cp ${LEDGER} copy`)).text, "");
  }));

test("scenario 24: Stop reminds only the owner, once per fingerprint and three times a step; /clear keeps the step with its session", () =>
  withPlan({}, async ({ repo, work }) => {
    const stop = async (payload) => (await hook(work, "stop", payload)).decision;
    const clear = (where, id, pid) =>
      hook(where, "session_start", { source: "clear", session_id: id }, { env: { CLAUDE_PID: pid } });
    await work.dl("start", 0, inSession("A", "111"));
    assert.equal(await stop({}), undefined);
    work.write("b", "1");
    const reviewing = { background_tasks: [{ status: "running", agent_type: "dev-loop:dev-reviewer" }] };
    for (const payload of [{ session_id: "B" }, { session_id: undefined }, reviewing]) {
      assert.equal(await stop(payload), undefined);
    }
    assert.deepEqual([await stop({}), await stop({})], ["block", undefined]);

    await clear(work, "B2", "222");
    assert.match(
      (await clear(repo, "A2", "111")).text,
      /plan demo .*0 of 2[^]*Step 1 \(in-progress\)[^]*Next: cd .* && dev-loop gate/,
    );
    const answers = [];
    for (const session_id of ["B2", "A2", "A2", "A2"]) {
      work.write("b", `again ${answers.length}`);
      answers.push(await stop({ session_id }));
    }
    assert.deepEqual(answers, [undefined, "block", "block", undefined]);
  }));

test("the status line follows the step, and never calls stale gates green", () =>
  withPlan({ flags: `${GATE} --slug auth` }, async ({ box, repo, work }) => {
    const line = async (where = work) => (await hook(where, "status_line", {})).text.trim();
    assert.deepEqual([await line(repo), await line(box.at("home"))], ["auth 0/2 · step 1 next", ""]);
    await work.sh("dev-loop start && touch b && dev-loop gate && dev-loop review", 0);
    assert.equal(await line(), "auth 0/2 · gates green · review 1/3");
    work.write("b", "edit");
    assert.match(await line(), /gates stale/);
  }));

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
    for (const name of ["guard_bash", "guard_edit", "after_bash", "stop", "subagent_stop", "session_start"]) {
      const payload = { tool_input: { command: "git commit -m x", file_path: other.path(LEDGER) } };
      assert.equal((await hook(other, name, payload, options)).text, "", name);
    }
    assert.equal((await bash(work, "git commit -m x", options)).decision, "deny");
    assert.equal((await bash(work, "dev-loop waive x", options)).decision, "ask");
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
      copy.write("hooks/lib/answers.ts", copy.read("hooks/lib/answers.ts").replace("your approval", "your blessing"));
      assert.match(await ask(box.at("data").dir), /needs your blessing/);
      assert.match(await ask(work.path("boom.ts")), /needs your blessing/);
    },
  ));

test("every Bash hook has a filter, so other shell lines start no process", () => {
  const { hooks } = JSON.parse(readFileSync(`${ROOT}/hooks/hooks.json`, "utf8"));
  const filters = [...hooks.PreToolUse, ...hooks.PostToolUse]
    .filter(({ matcher }) => matcher === "Bash")
    .flatMap((entry) => entry.hooks);
  assert.deepEqual(
    new Set(filters.map((entry) => entry.if)),
    new Set(["Bash(*git*)", "Bash(*dev-loop*)", "Bash(*dev-state*)"]),
  );
});
