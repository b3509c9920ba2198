// Whatever a source holds, its draft holds too, and `init` reads that draft as the steps that were reported.
import assert from "node:assert/strict";
import fc from "fast-check";
import { stringify } from "yaml";
import { importPlan } from "../../../scripts/lib/import/import_plan.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { LONG, test } from "../../support/harness.ts";
import { droppedTexts } from "./dropped_texts.ts";

const RUNS = { numRuns: LONG ? 20_000 : 400 };

/** `@` becomes a word that no other line has, so that one line cannot stand in for another. */
const SHAPES = [
  "# @",
  "## @",
  "### @",
  "###### @",
  "## Context @",
  "## Changes @",
  "## Goal",
  "#### Check",
  "#",
  "####### @",
  "## Phase 1: @",
  "### Task 2: @",
  "### Step 1 — @",
  "### Step 1.5 @",
  "## Step two: @ ✅",
  "### 3. @",
  "# Step 9 @",
  "### Task 4: @ depends on 2",
  "### Task 5",
  "**Step 3: @**",
  "Step 4: @",
  "Milestone 2: @",
  "1. @",
  "2 @",
  "- [ ] @",
  "- [x] @",
  "  - [ ] 1.1 @",
  "  - [X] @",
  "- [ ] 2. @",
  "- [ ]* @",
  "- [ ] T003 @ (depends on T001)",
  "- **Goal**: @",
  "Goal:",
  "- **Check**: `@`",
  "Check: @ it",
  "| Check | `@` |",
  "|---|---|",
  "> Check: `@`",
  "Depends on: 1, @",
  "**Depends on**: Task 2",
  "@ depends on: 7",
  "Requires: step 77 @",
  "**Files:**",
  "- `@.js`",
  "```",
  "```sh",
  "````md",
  "~~~",
  "  ```",
  "- ```sh",
  "> ```",
  "@ <!--",
  "    check: `@`",
  "Chekc: `@`",
  "### Setp 3 @",
  "setup: @",
  "<!--",
  "-->",
  "<!-- @ -->",
  "---",
  "===",
  "",
  "",
  "@",
  "    @",
  "Next: @",
];

const lines = (maxLength) =>
  fc.array(fc.constantFrom(...SHAPES), { maxLength, size: "max" }).map((all) => all.join("\n"));

function withUniqueWords(text) {
  let count = 0;
  return text.replaceAll("@", () => `w${++count}x`);
}

function assertWhole(source, text, path?) {
  let imported;
  try {
    imported = importPlan({ text, path });
  } catch (error) {
    assert.match(error.message, /all of its work is ticked off/);
    return;
  }
  const plan = parseNewPlan(imported.draft);
  const stepsAndBackground = [`# ${plan.title}`, plan.background, ...plan.steps.map((step) => step.text)].join("\n");
  assert.deepEqual(droppedTexts(source, stepsAndBackground), []);
  assert.deepEqual(
    plan.steps.map(({ id, title }) => ({ id, title })),
    imported.steps,
  );
  assert.deepEqual(
    plan.steps.flatMap(({ check }) => check ?? []),
    [],
  );
  assert.deepEqual(plan.frontMatter, {});
}

test("every line of Markdown is in a step or in the background", () => {
  const openings = fc.constantFrom(
    "## Step 1: @\n## Step 2: @",
    "- [ ] 1. @\n- [ ] 2. @",
    "## 1. @\n- [ ] 1.1 @\n## 2. @\n- [ ] 2.1 @",
  );
  fc.assert(
    fc.property(openings, lines(30), (opening, rest) => {
      const text = withUniqueWords(`${opening}\n${rest}`);
      assertWhole(text, text, "tasks.md");
    }),
    RUNS,
  );
});

test("every text of a task list is in a step or in the background, in JSON and in YAML", () => {
  const task = fc.record(
    {
      title: lines(2).map((text) => `@ ${text}`),
      id: fc.integer({ min: 1, max: 4 }),
      description: lines(2),
      details: lines(8),
      check: lines(1),
      status: fc.constantFrom("pending", "done"),
      dependencies: fc.array(fc.integer({ min: 1, max: 5 }), { maxLength: 2 }),
      acceptanceCriteria: fc.array(lines(2), { maxLength: 2 }),
      subtasks: fc.array(fc.record({ title: lines(2), status: fc.constantFrom("pending", "done") }), { maxLength: 2 }),
    },
    { requiredKeys: ["title"] },
  );
  const list = fc.record({ name: lines(2), notes: lines(6), tasks: fc.array(task, { minLength: 1, maxLength: 3 }) });
  fc.assert(
    fc.property(list, fc.boolean(), (data, asYaml) => {
      const json = withUniqueWords(JSON.stringify(data));
      assertWhole(json, asYaml ? stringify(JSON.parse(json)) : json, asYaml ? "tasks.yml" : "tasks.json");
    }),
    RUNS,
  );
});
