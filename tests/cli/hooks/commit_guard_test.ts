// The commit guard, through the real launcher, on shell lines that were labelled by running them.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { bash, hook, inSession, LEDGER, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const CASES = readFileSync(`${ROOT}/tests/samples/commands.jsonl`, "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));
const FILES = {
  "src/app.js": "",
  "scripts/save.sh": "#!/bin/sh\ngit add -A && git commit -qm save\n",
  "package.json": JSON.stringify({ name: "x", version: "1.0.0", scripts: { release: "sh scripts/save.sh" } }),
};

test("scenarios 1 and 2: no commit is missed, no harmless line is blocked, and indirect commits are caught afterwards", () =>
  withSandbox(async (box) => {
    const main = makeRepo(box, FILES, "main");
    const other = makeRepo(box, FILES, "other");
    await main.sh(
      "chmod +x scripts/save.sh && git commit -qam mode && git config alias.save '!git add -A && git commit -m save'",
      0,
    );
    const worktree = await startPlan(main);
    await worktree.dl("start", 0, inSession("A"));
    const folders = { main, other, worktree };

    for (const { command, cwd, commits } of CASES.filter(({ indirect }) => !indirect)) {
      const line = command.replace(/\{(MAIN|OTHER|WORKTREE)\}/g, (_, name) => folders[name.toLowerCase()].dir);
      const { decision, text } = await bash(folders[cwd], line);
      assert.equal(decision, commits ? "deny" : undefined, command);
      if (commits) assert.match(text, /\nNext: (cd .* && )?dev-loop gate$/);
    }
    for (const { command } of CASES.filter(({ indirect }) => indirect)) {
      await worktree.sh(
        `git reset -q --hard; ${command.includes("version") ? "" : "echo x >> src/app.js;"} ${command}`,
        0,
      );
      assert.match((await hook(worktree, "stop", {})).text, /stray commit[^]*Next: dev-loop recover/, command);
      await worktree.dl("recover");
    }
  }));

test("scenario 1: passing the gates with the breaking file stashed unlocks nothing; a verified tree lets one plain commit pass", () =>
  withPlan({}, async ({ work }) => {
    const plain = 'git add -A && git commit -m "Step 1: Part 1"';
    await work.dl("start");
    await work.sh("touch b broken && git stash -qu -- broken && dev-loop gate && git stash pop -q", 0);
    assert.match((await bash(work, plain)).text, /files changed after the gates ran/);
    work.remove("broken");
    for (const line of ["git commit -m wip", `${plain} --no-verify`, `${plain} --amend`, `${plain}; ${plain}`]) {
      assert.match((await bash(work, line)).text, /only one plain[^]*Next: dev-loop commit/, line);
    }
    assert.equal((await bash(work, plain)).text, "");
    await work.sh(plain, 0);
    assert.match((await hook(work, "after_bash", {})).text, /Step 1 is done[^]*Next: dev-loop start 2/);
    assert.deepEqual(work.statuses(), ["done", "pending"]);
    assert.equal((await hook(work, "after_bash", {})).text, "");
  }));

test("scenario 27: with a truncated ledger a commit is denied with a repair command, and reading still works", () =>
  withPlan({}, async ({ box, work }) => {
    work.write(LEDGER, work.read(LEDGER).slice(0, 300));
    assert.match((await bash(work, "git commit -m x")).text, /damaged[^]*Next: dev-loop resume/);
    assert.equal((await bash(box.at("home"), `git -C "${work.dir}" commit -m x`)).decision, "deny");
    assert.equal((await bash(work, `git log; cat ${LEDGER}`)).text, "");
  }));
