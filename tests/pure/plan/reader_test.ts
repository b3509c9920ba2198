// Plans as people type and save them give the same steps as a clean one, or a message that names the line and the cause.
import assert from "node:assert/strict";
import fc from "fast-check";
import { stepContentHash } from "../../../scripts/lib/ledger/rules/step_content.ts";
import { parsePlan, withBullets } from "../../../scripts/lib/plan/rules/parse.ts";
import { slugOf } from "../../../scripts/lib/plan/rules/slug.ts";
import { CliError } from "../../../scripts/lib/system/rules/cli_error.ts";
import { test } from "../../support/harness.ts";

const CLEAN = `# Fix it

### Step 1 — First
- **Goal**: one
- **Depends on**: none

### Step 2 — Second
- **Goal**: two
- **Check**: \`test -e x\`

### Step 3 — Third
- **Goal**: three
- **Depends on**: 1, 2
- **Files**: \`a.js\`, \`b/c.js\`
`;
const facts = (text) => {
  const { title, steps } = parsePlan(text);
  return [title, ...steps.map((step) => [step.id, step.title, step.goal, step.check, step.dependsOn, step.files])];
};
const depends = (line) => CLEAN.replace("- **Depends on**: 1, 2", line);

test("a clean plan is read field by field", () => {
  assert.deepEqual(facts(CLEAN), [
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
    CLEAN.replace("`test -e x`", "`test -e x` (must pass)"),
    `Draft, for discussion.\n\n${CLEAN}\n## Notes\nGoal: not a step's\n`,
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
    assert.deepEqual(facts(variant), facts(CLEAN), variant);
    const saved = withBullets(variant.replace(/\r\n?/g, "\n"));
    assert.deepEqual(parsePlan(saved).steps.map(stepContentHash), parsePlan(variant).steps.map(stepContentHash), saved);
  }
  assert.equal(withBullets(CLEAN.replace(/^- /gm, "")), CLEAN);
});

test("scenario 20: a step heading in a code fence or a comment is no step", () => {
  const hidden = "```md\n### Step 7 — Example\n- **Depends on**: 9\n```\n<!--\n### Step 8 — Later\n-->\n";
  assert.deepEqual(facts(CLEAN.replace("\n### Step 2", `${hidden}\n### Step 2`)), facts(CLEAN));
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
    [CLEAN.replace("### Step 2", "###Step 2"), /line 7: .*not a heading/],
    [CLEAN.replace("### Step 1 —", "**Step 1:**"), /line 3: .*not a heading/],
    [CLEAN.replace("### Step 2", "Then"), /line 8: step 1 has a second Goal/],
    [CLEAN.replace("`test -e x`", "\n```\nfalse && true\necho ok\n```"), /line 9: Check must be one command/],
    [CLEAN.replace("Step 2", "Step 1.5"), /line 7: .*whole number/],
    [CLEAN.replace("Step 2", "Step two"), /line 7: .*whole number/],
    [CLEAN.replace(" — Second", ""), /line 7: step 2 has no title/],
    [CLEAN.replace("- **Goal**: two\n", ""), /line 7: step 2 has no goal/],
    [CLEAN.replace("`test -e x`", "`a` then `b`"), /line 9: Check must be one command/],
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
    [`---\nsetup: a: b\n---\n${CLEAN}`, /line 2: the front matter is not YAML/],
    [`Intro\n---\ngates:\n  test: x\n---\n${CLEAN}`, /line 2: the front matter must be the first/],
    [Array.from({ length: 2001 }, (_, id) => `## Step ${id} x\nGoal: y\n`).join(""), /limit of 2000 steps/],
  ];
  for (const [text, pattern] of refusals) assert.throws(() => parsePlan(text), pattern, text.slice(0, 300));
});

test("in the front matter, `true` is a command and the keys' letter case is free", () => {
  assert.deepEqual(parsePlan(`---\nGates:\n  test: true\nsetup:\nowner: me\n---\n${CLEAN}`).frontMatter, {
    gates: { test: "true" },
    owner: "me",
  });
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
        parsePlan(CLEAN.slice(0, at) + parts.map(([piece, times]) => piece.repeat(times)).join("") + CLEAN.slice(at))
          .steps.length > 0
      );
    } catch (error) {
      return error instanceof CliError && error.exit === 2;
    }
  };
  fc.assert(fc.property(runs, fc.nat(CLEAN.length), survives), { seed: 1, numRuns: 150 });
});
