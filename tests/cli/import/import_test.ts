// `import` prints a draft that `init` takes as it is, and changes nothing.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const SPEC_KIT = readFileSync(new URL("../../samples/plans/spec-kit.md", import.meta.url), "utf8");
const FILES = { "specs/004 ferry/tasks.md": `\ufeff${SPEC_KIT}`, "specs/004 ferry/spec.md": "Why" };

test("from a subfolder it changes nothing, and its next command starts the plan", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, FILES);
    const { json } = await repo.at("specs").dl("import '004 ferry/tasks.md' --json");
    assert.deepEqual(json.steps, [
      { id: 1, title: "User Story 1 - See the next boat" },
      { id: 2, title: "Polish" },
    ]);
    assert.ok(json.draft.includes("`specs/004 ferry/tasks.md`"), json.draft);
    assert.equal(repo.git("status", "--porcelain", "--ignored"), "");

    await repo.at("specs").sh(json.next, 0);
    assert.ok(repo.has(".worktrees/ferry-timetable/.claude/dev-state.json"));
  }));

test("redirected, the output is the draft alone, also from standard input", () =>
  withSandbox(async (box) => {
    const folder = box.at("home");
    const { json } = await folder.dl("import - --json", 0, { input: SPEC_KIT });
    await folder.dl("import - > draft.md", 0, { input: SPEC_KIT });
    assert.equal(folder.read("draft.md"), json.draft);
  }));

test("the next command keeps the lines that --steps-at named", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { "notes.md": "# Notes\n## Store it\n## Show it\n" });
    const { json } = await repo.dl("import notes.md --steps-at 2,3 --json");
    assert.deepEqual(
      json.steps.map(({ title }) => title),
      ["Store it", "Show it"],
    );
    assert.equal(json.next, "dev-loop import notes.md --steps-at 2,3 | dev-loop init --plan -");
    await repo.dl("import notes.md --steps-at 2,x", 2);
  }));

test("a missing file and a document with no steps each get a message", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, FILES);
    assert.match((await repo.dl("import", 2)).stderr, /a file, or - for standard input/);
    assert.match((await repo.dl("import missing.md", 2)).stderr, /no such file/);
    assert.match((await repo.dl("import specs/*/spec.md", 2)).stderr, /spec\.md: it has no steps.*\/plan-init/);
  }));
