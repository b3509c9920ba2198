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

/** A plan in mid-step, with its main checkout and another repository. */
function withFolders(body) {
  return withSandbox(async (box) => {
    const main = makeRepo(box, FILES, "main");
    const other = makeRepo(box, FILES, "other");
    await main.sh(
      "chmod +x scripts/save.sh && git commit -qam mode && git config alias.save '!git add -A && git commit -m save'",
      0,
    );
    const worktree = await startPlan(main);
    await worktree.dl("start", 0, inSession("A"));
    return body({ main, other, worktree });
  });
}

test("no commit is missed, and no harmless line is blocked", () =>
  withFolders(async (folders) => {
    for (const { command, cwd, commits } of CASES.filter(({ indirect }) => !indirect)) {
      const line = command.replace(/\{(MAIN|OTHER|WORKTREE)\}/g, (_, name) => folders[name.toLowerCase()].dir);
      const { decision, text } = await bash(folders[cwd], line);
      assert.equal(decision, commits ? "deny" : undefined, command);
      if (commits) assert.match(text, /\nNext: (cd .* && )?dev-loop gate( --slug demo)?$/);
    }
  }));

test("a commit that is made inside a script is caught afterwards", () =>
  withFolders(async ({ worktree }) => {
    for (const { command } of CASES.filter(({ indirect }) => indirect)) {
      worktree.git("reset", "-q", "--hard");
      // `npm version` makes its own change, and wants a clean tree.
      if (!command.includes("version")) worktree.write("src/app.js", "x");
      await worktree.sh(command, 0);
      assert.match((await hook(worktree, "stop", {})).text, /stray commit[^]*Next: dev-loop recover/, command);
      await worktree.dl("recover");
    }
  }));

const PLAIN = 'git add -A && git commit -m "Step 1: Part 1"';

test("passing the gates with the breaking file stashed unlocks nothing", () =>
  withPlan({}, async ({ work }) => {
    await work.dl("start");
    await work.sh("touch b broken && git stash -qu -- broken && dev-loop gate && git stash pop -q", 0);
    assert.match((await bash(work, PLAIN)).text, /files changed after the gates ran/);
  }));

test("a verified tree lets one plain commit pass, which completes the step", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 0);
    for (const line of ["git commit -m wip", `${PLAIN} --no-verify`, `${PLAIN} --amend`, `${PLAIN}; ${PLAIN}`]) {
      assert.match((await bash(work, line)).text, /only one plain[^]*Next: dev-loop commit/, line);
    }
    assert.equal((await bash(work, PLAIN)).text, "");
    await work.sh(PLAIN, 0);
    assert.match((await hook(work, "after_bash", {})).text, /Step 1 is done[^]*Next: dev-loop start 2/);
    assert.deepEqual(work.statuses(), ["done", "pending"]);
    assert.equal((await hook(work, "after_bash", {})).text, "");
  }));

test("with a truncated ledger a commit is denied with a repair command, and reading still works", () =>
  withPlan({}, async ({ box, work }) => {
    work.write(LEDGER, work.read(LEDGER).slice(0, 300));
    assert.match((await bash(work, "git commit -m x")).text, /damaged[^]*Next: dev-loop resume/);
    assert.equal((await bash(box.at("home"), `git -C "${work.dir}" commit -m x`)).decision, "deny");
    assert.equal((await bash(work, `git log; cat ${LEDGER}`)).text, "");
  }));

test("past its work budget the guard denies a line that mentions a commit, in a plan only", () =>
  withPlan({}, async ({ repo, work }) => {
    const endless = `${"for a in 1 2 3 4 5 6 7 8 9; do ".repeat(7)}true${"; done".repeat(7)}`;
    assert.match((await bash(work, `${endless}; git commit -m x`)).text, /too tangled to follow/);
    assert.equal((await bash(repo, `${endless}; git -C .worktrees/demo commit -m x`)).decision, "deny");
    assert.equal((await bash(work, `${endless}; git status`)).text, "");
    assert.equal((await bash(repo, `${endless}; git commit -m x`)).text, "");
  }));
