// A Check is run, so it is one command and nothing else. Prose and table headers never become one.
import assert from "node:assert/strict";
import { stepContentHash } from "../../../scripts/lib/ledger/rules/step_content.ts";
import { parseNewPlan, parsePlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { test } from "../../support/harness.ts";
import { CLEAN, stepWith } from "./samples.ts";

test("a bare line that plainly is a command is the check", () => {
  const commands = [
    "npm test",
    "npm run e2e -- --grep login",
    "make check",
    "go test ./...",
    "cargo test -p core && cargo clippy",
    "CI=1 pytest tests/test_a.py::test_b -q",
    "! grep -rq 'to do' src",
    "./scripts/verify.sh",
    "[ -f docs.md ]",
    "true",
  ];
  for (const command of commands) assert.equal(stepWith(`- Check: ${command}`).check, command);
});

test("prose after the label is refused with its line, whatever it mentions or begins with", () => {
  const sentences = [
    "nobody has to run `touch $HOME/ran` by hand any more",
    "`grep -r TODO .` prints nothing",
    "`npm test` (must fail)",
    "`npm test`\n  and look at the page",
    "All the new pages open",
    "make sure it works",
    "make tests pass",
    "test that pages open",
    "go to /settings",
    "find unused exports",
    "npm test passes",
    "npm test --silent passes",
    "npm test.",
    "src/a.js exists",
    "/health returns 200",
    "TBD",
    "画面が開く",
    "\n  the page shows:\n  ```sh\n  rm -rf build\n  ```",
    "\n  ```js\n  expect(a).toBe(1)\n  ```",
    "\n  <!-- later -->",
    "`$ npm test`",
    "`! grep -q ‘TODO’ a.js`",
    "`npm\u00a0test`",
  ];
  for (const sentence of sentences) {
    assert.throws(() => stepWith(`- **Check**: ${sentence}`), /line 4: step 1's Check, /, sentence);
  }
});

test("a table's header is no check", () => {
  const headers = [
    "| # | Check | Result |\n|---|---|---|",
    "| Check | Expected result |\n|:--|--:|",
    "Check | Command\n--|--",
  ];
  for (const header of headers) assert.equal(stepWith(`${header}\n| 1 | \`npm test\` |`).check, null, header);
});

test("a pipe that a table made the writer escape is refused", () => {
  assert.throws(() => stepWith("| Check | `ls \\| grep a` |"), /escaped \|/);
});

test("a stored plan keeps the check that version 0.1.0 read from it", () => {
  assert.equal(stepWith("- Check: run `npm test` twice", parsePlan).check, "npm test");
  assert.equal(stepWith("- Check: mytool verify everything", parsePlan).check, "mytool verify everything");
});

test("an amendment may keep what the stored plan had, but bring nothing more of the kind", () => {
  const stored = `${CLEAN.replace("`test -e x`", "`test -e x` passes")}\n## Notes\nGoal: old\n`;
  assert.equal(parseNewPlan(stored.replace("three", "3"), stored).steps[1].check, "test -e x");
  assert.throws(
    () => parseNewPlan(stored.replace("three", "three\n- Check: `test -e x` passes"), stored),
    /step 3's Check/,
  );
});

test("a stored step has the hash that version 0.1.0 gave it, so its evidence still counts", () => {
  const [step] = parsePlan("# P\n### Step 1 — A\n- [ ] c\nCheck: run `x` now\n- Goal: a\n").steps;
  assert.equal(stepContentHash(step), "5ae4d2f52ea77898");
});
