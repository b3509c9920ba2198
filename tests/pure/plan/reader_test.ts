// Plans as people type and save them give the same steps as a clean one, or a message that names the line and the cause.
import assert from "node:assert/strict";
import fc from "fast-check";
import { stepContentHash } from "../../../scripts/lib/ledger/rules/evidence.ts";
import { changedSteps } from "../../../scripts/lib/plan/rules/changes.ts";
import { parseNewPlan, parsePlan, slugOf, withBullets } from "../../../scripts/lib/plan/rules/parse.ts";
import { criteriaOf } from "../../../scripts/lib/plan/rules/step.ts";
import { CliError } from "../../../scripts/lib/system/rules/cli_error.ts";
import { test } from "../../support/harness.ts";
import { assertRefused, CLEAN, readingOf, stepWith } from "./samples.ts";

const depends = (line) => CLEAN.replace("- **Depends on**: 1, 2", line);

test("a clean plan is read field by field", () => {
  assert.deepEqual(readingOf(CLEAN), [
    "Fix it",
    [1, "First", "one", null, [], []],
    [2, "Second", "two", "test -e x", [], []],
    [3, "Third", "three", null, [1, 2], ["a.js", "b/c.js"]],
  ]);
});

test("every way of typing or saving it gives the same steps", () => {
  const variants = [
    `\uFEFF${CLEAN.replaceAll("\n", "\r\n")}`,
    CLEAN.replaceAll("\n", "\r"),
    CLEAN.replaceAll("\n", "  \n\n"),
    CLEAN.replaceAll("\n\n", "\n"),
    CLEAN.replaceAll("\n\n", "\n---\n"),
    CLEAN.replaceAll("Step ", "Step\u00a0").replaceAll(": ", ":\u00a0"),
    CLEAN.replace(/Step|Goal|Check|Depends on|Files|none/g, (word) => word.toUpperCase()),
    ...[": ", ". ", " - ", " – ", ") ", " ", "：", " -- "].map((mark) => CLEAN.replaceAll(" — ", mark)),
    CLEAN.replaceAll("### Step", "## task"),
    CLEAN.replace("### Step 1", "### [x] Step 1").replace("**Check**", "**Checks (CI)**"),
    CLEAN.replace(/### (.*)/g, "### **$1** ###"),
    CLEAN.replace(/### (.*)/g, "$1\n---"),
    CLEAN.replace(/^- |\*\*/gm, ""),
    CLEAN.replaceAll("**:", ":**").replace(/^- /gm, "    * "),
    CLEAN.replace(/^- \*\*(.*)\*\*: (.*)/gm, "#### $1\n\n$2\n"),
    CLEAN.replace(/^- \*\*(.*)\*\*: (.*)/gm, "| $1 | $2 |"),
    CLEAN.replace("`test -e x`", "\n  ```sh\n  test -e x\n  ```"),
    CLEAN.replace("`test -e x`", "test -e x"),
    CLEAN.replace("`test -e x`", "**`test -e x`**."),
    CLEAN.replace(/^- \*\*Goal\*\*: (.*)\n- \*\*(.*)\*\*: (.*)/gm, "| Goal | $1. |\n|---|---|\n| $2 | $3 |").replace(
      /\. \|/g,
      " |",
    ),
    `Draft, for discussion.\n\n${CLEAN}\n## Notes\nNot a step's.\n`,
    `---\n${CLEAN}`,
    ...["-", "—", "N/A", "None.", ""].map((none) => CLEAN.replace("none", none)),
    ...[
      "Depends on: Step 1 and 2",
      "Dependencies: #1, #2",
      "depends-on: steps 1-2",
      "Depends on step 1 & step 2.",
      "Requires: Step 1 (the v2 parser), Step 2",
      "- Depends on:\n  - Step 1\n  - Step 2",
      "Depends on: 1\nBlocked on: Step 2",
      "**Depends on steps**: 1, 2",
      "Dependencies - 1, 2",
      "Dependencies (hard):\n- **Step 1**\n- **Step 2**",
      "Depends on: 1,\n2",
      "Depends on:\n- 1\n\n- 2",
      "依存：１、２",
    ].map(depends),
    CLEAN.replace(
      "- **Check**",
      "- Requires: Node 20\nDepends on the weather.\n- Criteria:\n  - [ ] check: it looks right\n- **Check**",
    ),
  ];
  for (const variant of variants) {
    assert.deepEqual(readingOf(variant), readingOf(CLEAN), variant);
    const saved = withBullets(variant.replace(/\r\n?/g, "\n"));
    assert.deepEqual(changedSteps(parseNewPlan(saved), parseNewPlan(variant).steps), [], saved);
  }
});

test("bare labels gain a bullet in the saved plan", () => {
  assert.equal(withBullets(CLEAN.replace(/^- /gm, "")), CLEAN);
});

test("a step heading in a code fence or a comment is no step", () => {
  const hidden = "```md\n### Step 7 — Example\n- **Depends on**: 9\n```\n<!--\n### Step 8 — Later\n-->\n";
  assert.deepEqual(readingOf(CLEAN.replace("\n### Step 2", `${hidden}\n### Step 2`)), readingOf(CLEAN));
});

test("a stored plan keeps its steps where a stray fence follows one in a list", () => {
  const text = CLEAN.replace("none", "none\n- ```\n  a\n  ```\n```");
  assertRefused(text, /line 9: this code fence is not closed/);
  assert.equal(parsePlan(text).steps.length, 3);
});

test("what is wrong or ambiguous is refused with its line, and no dependency is dropped", () => {
  const refusals = [
    ["# Only prose\n", /line 1: it has no steps/],
    [CLEAN.replace("Step 2", "Step 1"), /line 7: duplicate step id 1/],
    [CLEAN.replace("none", "3"), /cycle: 1 → 3 → 1/],
    [CLEAN.replace("none", "1"), /cycle: 1 → 1/],
    [CLEAN.replace("1, 2", "1, 4"), /line 11: step 3 depends on unknown step 4/],
    [CLEAN.replace("one", "one\n```js"), /line 5: this code fence is not closed/],
    [CLEAN.replace("one", "one\n```js").replace("two", "two\n```js\nx\n```"), /line 5: this code fence is not closed/],
    [CLEAN.replace("### Step 2", "###Step 2"), /line 7: .*opens no step/],
    [CLEAN.replace("### Step 1 —", "**Step 1:**"), /line 3: .*opens no step/],
    [CLEAN.replace("### Step 2", "Then"), /line 8: step 1 has a second Goal/],
    [CLEAN.replace("`test -e x`", "\n```\nfalse && true\necho ok\n```"), /line 9: .*must be one command/],
    [CLEAN.replace("Step 2", "Step 1.5"), /line 7: .*whole number/],
    [CLEAN.replace("none", "none\n#### Step 1.1 a\n#### Step 4.1 b"), /line 7: .*opens no step/],
    [CLEAN.replace("Step 2", "Step two"), /line 7: .*whole number/],
    [CLEAN.replace(" — Second", ""), /line 7: .*<title>/],
    [CLEAN.replace("`test -e x`", "`a` then `b`"), /line 9: .*must be one command/],
    ...[
      "Depends on: 1 or 2",
      "Depends on: the previous step",
      "Depends on: 1.2",
      "Depends on: Step 1 (and 2)",
      "After: step 1 is merged",
      "Size: small. Depends on: 1",
      "Depends on: 1\n- 2 too",
    ].map((line) => [depends(line), /line 13: /]),
    [`---\ngates:\n  test: [ -f x ]\n---\n${CLEAN}`, /gates\.test/],
    [`---\nsetup: a: b\n---\n${CLEAN}`, /line 2: this is not YAML/],
    [`Intro\n---\ngates:\n  test: x\n---\n${CLEAN}`, /line 2: the front matter must be the first/],
    [Array.from({ length: 2001 }, (_, id) => `## Step ${id} x\nGoal: y\n`).join(""), /limit of 2000 steps/],
  ];
  for (const [text, pattern] of refusals) assertRefused(text, pattern);
});

test("settings that are not in the front matter are refused, and a stored plan still opens", () => {
  const underTitle = (text) => CLEAN.replace("\n\n", `\n\n${text}\n\n`);
  const misplaced = [
    `setup: npm ci\n---\n${CLEAN}`,
    `--\nsetup: npm ci\n--\n${CLEAN}`,
    `<!-- draft -->\n---\nowner: me\nsetup: npm ci\n---\n${CLEAN}`,
    underTitle("---\nreview: false\n---"),
    underTitle("gates:\n  test: npm test"),
    `${CLEAN}\n---\nsetup: npm ci\n---\n`,
  ];
  for (const text of misplaced) {
    assertRefused(text, /"\w+:.*" would be ignored/);
    assert.equal(parsePlan(text).steps.length, 3);
  }
  assertRefused(`---\nsetup: a\nSetup: b\n---\n${CLEAN}`, /line 3: .*Setup/);
  for (const text of ["review: by the team", "```yaml\n---\nsetup: npm ci\n---\n```"]) {
    assert.deepEqual(readingOf(underTitle(text)), readingOf(CLEAN));
  }
});

test("all of a plan's problems are reported at once, in the order of their lines", () => {
  const plan = CLEAN.replace("none", "9").replace("`test -e x`", "it works").replace("Step 3", "Step 3a");
  assert.throws(
    () => parseNewPlan(`---\ngateTimeout: soon\n---\n${plan}\n### Setp 4 — Fourth\n- **Goal**: four\n`),
    ({ message, fields }) => {
      assert.match(message, /it has 5 problems/);
      assert.deepEqual(
        fields.problems.map(({ line }) => line),
        [2, 6, 12, 14, 19],
      );
      return true;
    },
  );
});

test("a step without a goal takes its title", () => {
  assert.equal(stepWith("Some prose.").goal, "One");
});

test("a title keeps a dot or dashes that belong to its first word", () => {
  for (const title of [".env is loaded", "--force is ignored"]) {
    assert.equal(parseNewPlan(`### Step 1 — ${title}`).steps[0].title, title);
  }
});

test("what was meant as a step is refused where it would be dropped", () => {
  const lost = [
    "### Setp 4 — A typo\n- **Goal**: four",
    "### Setp 4 — A typo, with no goal",
    "### 4. Numbered\nSome prose.",
    "### Phase 4 — A phase",
    "### Final step — Docs\n- **Check**: `test -f docs.md`",
    "## Afterwards\nGoal: four",
    "### Docs\n#### Goal\nfour",
    "### Check\n`npm test`",
  ];
  for (const section of lost) {
    assertRefused(`${CLEAN}\n${section}\n`, /line 1[67]: .*(?:opens no step|would not run)/);
  }
  assertRefused(CLEAN.replace("Step 1 —", "Setup:").replace("1, 2", "2"), /line 4: .* opens no step/);
  assertRefused(CLEAN.replace("\n", "\n- **Check**: `npm test`\n"), /line 2: .* would not run/);
});

test("a step with a miswritten heading is refused even without a goal, and a stored plan still opens", () => {
  const lost = [
    "### Step-4 — Fourth",
    "### Setp 4 Fourth",
    "#### Setp 4 — Fourth",
    "### Step: 4",
    "### Step — Fourth",
    "Step 4 — Fourth",
    "<summary>Step 4: Fourth</summary>",
    "### Docs\n- **Depends on**: 3",
  ];
  for (const section of lost) {
    const text = `${CLEAN}\n${section}\nSome prose.\n`;
    assertRefused(text, /plan: line 1[67]: .*opens no step/);
    assert.equal(parsePlan(text).steps.length, 3);
  }
});

test("a step's own parts, a mention of a step and a date are no lost steps", () => {
  const texts = [
    "Step 1: write the test\nStep 4: make it pass",
    "Step 4 of the tutorial explains it.",
    "Step 2: left this undone.",
    "## Log\n#### Sep 12: agreed",
    "### Libraries\n- Dependencies: React 18",
    "## Notes\nThe old plan said:\n> Check: `make`",
  ];
  for (const text of texts) assert.deepEqual(readingOf(`${CLEAN}\n${text}\n`), readingOf(CLEAN), text);
});

test("the plan's own goal, a phase's goal and its other sections are background", () => {
  const above = "**Goal:** all of it\n\n## Goal\nIn more words.\n\n## 1. Risks\n\n## Phase 1\nGoal: the first half";
  const below = "## Checks\nBy hand.\n\n### Option 2\n| Check | Result |\n|---|---|";
  const text = `${CLEAN.replace("\n\n", `\n\n${above}\n\n`)}\n${below}\n`;
  assert.deepEqual(readingOf(text), readingOf(CLEAN));
  assert.equal(parseNewPlan(text).background, `${above}\n\n${below}`);
});

test("lists of files are read as people write them", () => {
  const lists = [
    "**Files:**\n- Modify: `src/a.js:10-20`\n- Create: `src/b.js`\n\n- Notes: see `docs/x.md`",
    "**Files:**\n\n- Modify: src/a.js\n\n- Test: ./src/b.js",
    "- **Files**:\n  - `src/a.js` — add `parse()` here\n  - `src/b.js` (new, like `c.js`)\n- **Size**: small",
    "Files: src/a.js (new), and src/b.js.",
    "Files to modify: [a](src/a.js#L3) and [b](src/b.js)",
    "Affected files: src\\a.js; src\\b.js",
    "#### Files\n1. **src/a.js**\n2. `src/b.js`: rename `x`",
    "Files: `src/a.js` — the parser, `src/b.js` — its caller",
    "Files: src/a.js: the parser; src/b.js: its caller",
    "**Files:**\n- Moved: `src/a.js`\n- Docs: src/b.js\n- Run: `npm test`",
    "Files: `src/a.js`,\n`src/b.js`",
    "| Files | src/a.js<br>src/b.js |",
    "Files:\n```\nsrc/a.js\nsrc/b.js\n```",
    "| File | Change |\n|---|---|\n| `src/a.js` | new |\n| src/b.js | uses `a.js` |",
    "**Files**\n\n| # | Path | Why |\n|-|-|-|\n| 1 | `src/a.js` | x |\n| 2 | `src/b.js` | y |",
  ];
  for (const list of lists) assert.deepEqual(stepWith(list).files, ["src/a.js", "src/b.js"], list);
  assert.deepEqual(stepWith("Files: Makefile, `my docs/`, src/**/*.js").files, ["Makefile", "my docs/", "src/**/*.js"]);
  assert.deepEqual(stepWith("Files:\n- Makefile: a new target\n- a.js").files, ["Makefile", "a.js"]);
  assert.deepEqual(stepWith("Files: `app/(auth)`, `run()`").files, ["app/(auth)"]);
  assert.deepEqual(stepWith("Files: none").files, []);
});

test("May change lists files and globs, apart from Files, and no sentence fills it", () => {
  for (const list of [" `test/a.js`, `**/*.config.ts`", "\n  - `test/a.js` (its coupon tests)\n  - **/*.config.ts"]) {
    const { files, mayChange } = stepWith(`- **May change**:${list}\n- **Files**: \`src/a.js\``);
    assert.deepEqual({ files, mayChange }, { files: ["src/a.js"], mayChange: ["test/a.js", "**/*.config.ts"] });
  }
  assert.deepEqual(stepWith("This step may change `test/a.js`, and deletes `test/b.js`.").mayChange, []);
});

test("Commit is the whole subject, and a ledger from before the field sees no amendment", () => {
  const subjectIn = (lines) => stepWith(lines).subject;
  assert.equal(subjectIn("- **Commit**: feat(cart)!: drop `coupons`"), "feat(cart)!: drop `coupons`");
  assert.equal(subjectIn("Commit: `fix: round`\nGoal: a"), "fix: round");
  assert.equal(subjectIn("- **Commit**: fix: a line that\n  was wrapped"), "fix: a line that was wrapped");
  for (const lines of ["Commit: none", "#### Commit\n```sh\ngit commit\n```", "Commit when green."]) {
    assert.equal(subjectIn(lines), undefined, lines);
  }

  const plan = parseNewPlan(CLEAN.replace("none", "none\n- **Commit**: fix: round"));
  const stored = plan.steps.map((step) => ({ ...step, subject: undefined }));
  assert.deepEqual(changedSteps(plan, stored), []);
  assert.deepEqual(plan.steps.map(stepContentHash), stored.map(stepContentHash));
});

test("criteria are numbered within their step, and a step with none has its goal", () => {
  const lists = [
    "- **Success criteria**:\n  - [ ] a is\n    refused   <!-- why -->\n  - [x] b\n- **Verification**: c\n  - d",
    "#### Acceptance criteria\n\n1. a is\n   - refused\n2. b\n\nNotes\n- c",
    "**Success criteria:**\n- a is refused\n- b\n- **Check**: `true`",
    "- 成功条件:\n- [ ] a is refused\n- [ ] b\n- Size: small",
  ];
  const both = [
    { id: "1.1", text: "a is refused" },
    { id: "1.2", text: "b" },
  ];
  for (const list of lists) assert.deepEqual(criteriaOf(stepWith(list)), both, list);
  assert.deepEqual(criteriaOf(stepWith("- Success criteria: b\n- Size: small")), [{ id: "1.1", text: "b" }]);
  assert.deepEqual(criteriaOf(stepWith("Goal: g\n```\nCriteria:\n- a\n```")), [{ id: "1.1", text: "g" }]);
});

test("any title gives a slug that git and file systems take", () => {
  assert.deepEqual(["Fix: Café  refresh!", "x".repeat(90)].map(slugOf), ["fix-cafe-refresh", "x".repeat(41)]);
  assert.notEqual(slugOf("認証 API"), slugOf("検索 API"));
  fc.assert(
    fc.property(fc.string({ unit: "grapheme" }), (title) => /^[a-z0-9][a-z0-9-]{0,49}$/.test(slugOf(title))),
    { seed: 1 },
  );
});

test("the reader never crashes or hangs", () => {
  const pieces = [
    ..."\n\n\n `*_#-[]()<>|:&!\\\t".split(""),
    "```",
    "---\n",
    "<!--",
    "gates:",
    "### Step 1 x\n",
    "Goal: ",
    "Check: ",
    "Depends on: ",
    "1",
    "9-99999",
    "* ",
  ];
  const runs = fc.array(fc.tuple(fc.constantFrom(...pieces), fc.constantFrom(1, 1, 1, 2, 3000)), { maxLength: 12 });
  const survives = (parts, at) => {
    try {
      return (
        parseNewPlan(CLEAN.slice(0, at) + parts.map(([piece, times]) => piece.repeat(times)).join("") + CLEAN.slice(at))
          .steps.length > 0
      );
    } catch (error) {
      return error instanceof CliError && error.exit === 2;
    }
  };
  fc.assert(fc.property(runs, fc.nat(CLEAN.length), survives), { seed: 1, numRuns: 150 });
});
