// Each kind of plan gives the steps that a person would choose, in an order that keeps what the source says.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { importPlan } from "../../../scripts/lib/import/import_plan.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { test } from "../../support/harness.ts";
import { droppedTexts } from "./dropped_texts.ts";

const FOLDER = new URL("../../samples/plans/", import.meta.url);
const sample = (name) => readFileSync(new URL(name, FOLDER), "utf8");
const planOf = (text, path?) => parseNewPlan(importPlan({ text, path }).draft);
const titlesOf = (text) => planOf(text).steps.map(({ title }) => title);
const orderOf = (text) => planOf(text).steps.map(({ dependsOn }) => dependsOn);
const tasksWith = (...lines) => lines.map((line, at) => `### Task ${at + 1}: T\n${line}\n`).join("");

/** For each sample: its steps, and a text that belongs to the background. */
const SAMPLES = {
  "cursor.plan.md": [["Page: tick the singers who are here", "Sum up the term"], "Print a paper form"],
  "execplan.md": [["Accept an offer"], "Add `offer()`"],
  "gsd.md": [["Lay out one label"], "Print jam jar labels."],
  "kiro.md": [["Checkpoint - the suite is green", "Show the table"], "Add property tests for the parser"],
  "openspec.md": [["Storage", "Tests", "Later (not part of this change)"], "one file for each shelf"],
  "plan-mode-numbered.md": [
    ["`src/loans.js` — find what is overdue", "Write the reminder", "Optional: send them each morning"],
    "Nothing looks at due dates",
  ],
  "plan-mode-steps.md": [["Import the old file", "Delete the CSV reader"], "Put it in `db/001.sql`."],
  "ralph-prd.json": [["Close a repair"], "It joins the open list"],
  "spec-kit.md": [["User Story 1 - See the next boat", "Polish"], "T001 Make the folder"],
  "superpowers.md": [["Price an order", "Explain ordering"], "Customers can order loaves"],
  "taskmaster.json": [["Log a visit"], "Every hive has a number."],
};

for (const [name, [titles, inBackground]] of Object.entries(SAMPLES)) {
  test(`${name} gives its open work as steps, and the rest as background`, () => {
    const { draft } = importPlan({ text: sample(name), path: name });
    const plan = parseNewPlan(draft);
    assert.deepEqual(
      plan.steps.map(({ title }) => title),
      titles,
    );
    assert.ok(plan.background.includes(inBackground), plan.background);
    assert.deepEqual(droppedTexts(sample(name), draft), []);
  });
}

test("CRLF and standard input give the same steps as a clean file", () => {
  for (const name of readdirSync(FOLDER).filter((file) => file in SAMPLES)) {
    assert.deepEqual(planOf(sample(name).replaceAll("\n", "\r\n")).steps, planOf(sample(name), name).steps, name);
  }
});

test("a task's own goal and files are kept", () => {
  const [{ goal, files }] = planOf(sample("gsd.md")).steps;
  assert.equal(goal, "A label shows the fruit and the date.");
  assert.deepEqual(files, ["src/label.js", "test/label.test.js"]);
  assert.deepEqual(planOf(sample("superpowers.md")).steps[0].files, [
    "src/price.js",
    "src/menu.js",
    "test/price.test.js",
  ]);
});

test("steps are found in any language, and in lists without headings", () => {
  const sources = [
    "# P\n## Etapa 1 — Um\n## Etapa 2 — Dois\n",
    "# P\n## Vaihe 1: Um\n## Vaihe 2: Dois\n",
    "# P\n## 第一阶段：Um\n## 第二阶段：Dois\n",
    "# P\n## 1단계: Um\n## 2단계: Dois\n",
    "# P\n## Шаг 1. Um\n## Шаг 2. Dois\n",
    "# P\n## Phase A: Um\n## Phase B: Dois\n",
    "# Step 1: Um\n# Step 1: Dois\n",
    "# P\n## 🚀 **Part I — Um**\n## Part II — Dois\n",
    "# P\n## 1. Overview\n## 2. Goals\n## 3. Work\n### Step 1 Um\n### Step 2 Dois\n## 4. Risks\n",
    "# P\n## 1. Um\n## 2. Dois\n## 3. Verification\n",
    "# P\n## Options\n### Option 1: X\n### Option 2: Y\n## Changes\n### Um\n### Dois\n",
    "# P\n## Plan of Work\n\nMilestone 1: Um\n\ntext\n\nMilestone 2: Dois\n",
    "# P\n## Context\n1. X\n2. Y\n## Steps\n1. Um\n   - more\n2. Dois\n",
    "- [ ] Um\n- [x] X\n- [ ] Dois\n",
    "## Um\n- [ ] a\n- [ ] b\n## Dois\n- [ ] c\n## Acceptance criteria\n- [ ] d\n",
    "tasks:\n  - Um\n  - name: Dois\n",
    '[{ "title": "Um" }, /* why */ { "title": "Dois" },]',
    '{ "phases": [{ "name": "Um", "tasks": ["a", "b"] }, { "name": "Dois", "tasks": ["c"] }] }',
  ];
  for (const source of sources) assert.deepEqual(titlesOf(source), ["Um", "Dois"], source);
});

test("stated dependencies are kept under the new numbers, and other steps follow the one before", () => {
  assert.deepEqual(orderOf(tasksWith("", "Dependencies: none", "Depends on: Task 1")), [[], [1], [2]]);
  const list = (...needs) =>
    JSON.stringify({ tasks: needs.map((dependencies, at) => ({ id: at + 7, title: "T", dependencies })) });
  assert.deepEqual(orderOf(list([], [], ["7.2", 8], [99])), [[], [], [1, 2], [3]]);
  assert.deepEqual(orderOf(list([8], undefined)), [[2], []]);
  assert.deepEqual(orderOf(list([8], [7])), [[], [1]]);
});

test("a dependency counts only if all of it is understood; otherwise the step follows the one before", () => {
  const list = (need) =>
    JSON.stringify({ tasks: [1, 2, 3].map((id) => ({ id, title: "T", dependencies: id === 3 ? [need] : [] })) });
  assert.deepEqual(orderOf(list({ id: 1, why: "first" })).at(-1), [1]);
  assert.deepEqual(orderOf(list({ why: "unknown" })).at(-1), [2]);
});

const NAMED = `---
owner: x
---
# P
## Um
\`\`\`
## In a fence
\`\`\`
## Old ✅
## More of it
Check: \`touch x\`
## Done ✅
## Last
- Dois
## Risks
`;

test("the caller may name the lines at which steps begin, with the same guarantees", () => {
  for (const text of [NAMED, NAMED.replaceAll("\n", "\r\n")]) {
    const { draft } = importPlan({ text, stepsAt: [14, 5, 9, 12, 13, 5] });
    const { steps, background, frontMatter } = parseNewPlan(draft);
    assert.deepEqual(
      steps.map(({ title, check }) => [title, check]),
      [
        ["Um", null],
        ["Old", null],
        ["Last", null],
        ["Dois", null],
      ],
    );
    assert.ok(steps[1].text.includes("More of it"), "an unnamed heading belongs to the step above, which stays open");
    assert.match(background, /## Risks[^]*Already done[^]*Done ✅/);
    assert.deepEqual([frontMatter, droppedTexts(text, draft)], [{}, []]);
  }
  for (const line of [2, 7, 16, 99]) {
    assert.throws(() => importPlan({ text: NAMED, stepsAt: [5, line] }), {
      exit: 2,
      message: new RegExp(`line ${line},`),
    });
  }
});

test("open work is never taken for done", () => {
  const titles = ["Move orders from PENDING to DONE", "Show ✓ next to a paid order", "Show a ✓", "Export — NOT DONE"];
  for (const title of titles) assert.equal(titlesOf(`## Step 1: Um\n## Step 2: ${title}\n`).length, 2, title);
  const sources = [
    "- [x] 1. Um\n  - [x] 1.1 a\n  - [ ] 1.2 b\n- [x] 2. X\n  - [ ]* 2.1 optional\n",
    "## Step 1: Um\n## Step 2: X ✅ done\n## Step 3: X — DONE\n",
    "## Step 1: Um\n### Part A\nStatus: done\n### Part B\nStatus: open\n## Step 2: X\nStatus: done\n",
    "## Step 1: Um\nPrerequisites:\n- [x] Node\n\nWrite it.\n## Step 2: X ✅\n",
    '[{ "title": "Um", "status": "done", "subtasks": [{ "status": "pending" }] }]',
    '[{ "title": "Um", "status": "open", "done": true }, { "title": "X", "status": "skipped", "passes": false }]',
    "## Step 1: Um ✅\n- [x] a\n- [ ] b\n## Step 2: X\n- [x] c\n",
    '{ "phases": [{ "name": "X", "tasks": [{ "done": true }] }, { "name": "Um", "tasks": [{ "done": true }, "b"] }] }',
  ];
  for (const source of sources) assert.deepEqual(titlesOf(source), ["Um"], source);
});

test("open work is not left in the background", () => {
  const sources = [
    ["## Um\n- [ ] a\n## Background jobs\n- [ ] b\n## Dois\n- [ ] c\n", ["Um", "Background jobs", "Dois"]],
    ["## Phase 1: Um\n## Phase 2: Dois\n## Acceptance criteria\n- [ ] 18 tests pass\n", ["Um", "Dois"]],
    ["## 1. Um\n## 2. Timeline view\n## 3. Risks and limits\n## 4. Dois\n", ["Um", "Timeline view", "Dois"]],
    ["## Phase 1: X\n### Task 1: Um\n### Task 2: Dois\n## Phase 2: Três\n", ["Um", "Dois", "Três"]],
    ["## Step 1: Um\n## Step 2: Dois\n## Final step: Três\n## Final notes\n", ["Um", "Dois", "Três"]],
    ["## Step 1: Um\n1. ```sh\n   make\n   ```\n## Step 2: Dois\n```sh\nmake\n```\n", ["Um", "Dois"]],
  ];
  for (const [source, titles] of sources) assert.deepEqual(titlesOf(source), titles, source);
});

test("what may be work and is in no step is named", () => {
  const sources = [
    "## Step 1: Um\n## Move the data\n### How\n## Step 2: Dois\n## Risks\n",
    "## Step 1: Um\n## Step 2: Dois\n## Move the data\n- [ ] a\n## Acceptance criteria\n- [ ] b\n",
    '{ "api": { "tasks": ["Um"] }, "db": { "tasks": ["Move the data"] } }',
  ];
  for (const source of sources) assert.match(planOf(source).background, /## In no step\n\n.*: "Move the data"$/);
});

test("no text becomes a Check, a permission, a gate or a setup", () => {
  const sources = [
    "---\ngates:\n  test: touch x\nsetup: touch x\n---\n### Step 1 — One\n- **Check**: `touch x`\n",
    "### Task 1: One\n- **May change**: `package.json`\n",
    "### Task 1: One\n#### Check\n```sh\ntouch x\n```\n| Check | `touch x` |\n> Check: touch x\n",
    JSON.stringify({ setup: "touch x", tasks: [{ title: "One", check: "touch x", details: "a\nCheck: `touch x`" }] }),
  ];
  for (const source of sources) {
    const { frontMatter, steps } = planOf(source);
    assert.deepEqual({ frontMatter, checks: steps.map(({ check }) => check) }, { frontMatter: {}, checks: [null] });
    assert.deepEqual(steps[0].mayChange ?? [], []);
  }
});

test("a plan without a telling title is named after its folder, and names its source", () => {
  const { title, background } = planOf(`# Tasks\n${sample("openspec.md")}`, "changes/add-shelves/tasks.md");
  assert.equal(title, "add-shelves");
  assert.match(background, /Imported from `changes\/add-shelves\/tasks.md`/);
});

test("a source that gives no draft is refused with the cause", () => {
  const refusals = [
    [sample("plan-mode-design.md"), /has no steps/],
    ["", /has no steps/],
    ['{ "name": "shop", "files": ["a"] }', /has no steps/],
    ["- [x] One\n- [x] Two\n", /all of its work is ticked off/],
    ['{ "tasks": [\n{ "title": } ] }', /JSON is broken on line 2/],
    ["- [ ] a\n".repeat(2001), /limit of 2000 steps/],
    [`## Step 1: One\n${"é".repeat(50_000)}\n`, /line is over the limit/],
    ["- [ ] a\0", /NUL byte/],
  ];
  for (const [text, cause] of refusals) assert.throws(() => importPlan({ text }), { exit: 2, message: cause });
});
