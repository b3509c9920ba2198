// A Check is run, so it is one command and nothing else. Prose and table headers never become one.
import assert from "node:assert/strict";
import { stepContentHash } from "../../../scripts/lib/ledger/rules/evidence.ts";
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
    "pytest -n 4 --maxfail 1 > /dev/null 2>&1",
    "cargo test --package core",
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
    "test coverage > 80%",
    "test coverage",
    "npm test 100%",
    "npm test & lint",
    "git status --porcelain unchanged",
    "/api/users",
    "\n  ```text\n  the page opens\n  ```",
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

test("a check that goes on below its label is refused, not half read", () => {
  const checks = [
    "- **Check**: `grep -r TODO .`\nprints nothing",
    "- **Check**: `grep -r TODO .`\n\n  Must fail.",
    "Check: npm test\nnpm run lint",
    "Check: `npm test`\n- `npm run lint`",
    "Check: `npm test`\n```sh\nnpm run lint\n```",
    "- **Check**:\n  - `npm test`\n\n  - `npm run lint`",
    "#### Check\n\n`npm test`\n\n`npm run lint`",
  ];
  for (const check of checks) assert.throws(() => stepWith(check), /line 4: .* seems to go on in line/, check);
});

test("a check whose label opens no field is refused, not skipped", () => {
  const lines = ["- **Chekc**: `npm test`", "✅ Check: `npm test`", "Check 1: npm test", "Goal: a **Check**: `b`"];
  for (const line of lines) assert.throws(() => stepWith(line), /line 4: .* would not run/, line);
});

test("a check is read among whatever else people put in a step", () => {
  const steps = [
    "- **Check**: `npm test`\nThen tidy up.",
    "- **Check**: `npm test`\n- `src/a.js` gains a flag",
    "- **Check**: `npm test`\n\n```js\nrun();\n```",
    "check: `npm test`\nnotes: none",
    "- goal: a\n  check: `npm test`",
    "- **Goal**: an example:\n  - **Check**: `npm test`",
    "- Verification:\n  - open `/page`\n  - Check: `npm test`",
    "Afterwards:\n- **Check**: `npm test`\n- **Branch**: `main`",
    "<details>\n\n    Check: `npm test`\n</details>",
    "> Goal: a\n> Check: `npm test`",
    "Check:\n```text\nnpm test\n```",
    "Check:\n> ```sh\n> npm test\n> ```",
    "- Check:\n  - ```sh\n    npm test\n    ```",
  ];
  for (const step of steps) assert.equal(stepWith(step).check, "npm test", step);
});

test("what plainly is an example is text, and leaves the real check alone", () => {
  const examples = [
    "| Script | Runs |\n|---|---|\n| build | `tsc` |\n| check | `touch x` |",
    "Add these scripts:\n- build: `tsc`\n- check: `touch x`",
    "- **Goal**: two scripts\n  - check: `touch x`\n  - build: `tsc`",
    "The config:\n\n    jobs:\n      check: touch x\n      depends_on: db",
    "> ```md\n> Check: `touch x`\n> ```",
    "1. ```md\n   Check: `touch x`\n   ```",
    "Not yet <!-- later:\nCheck: `touch x`\n-->",
  ];
  for (const example of examples) {
    assert.equal(stepWith(example).check, null, example);
    assert.equal(stepWith(`${example}\n\n- **Check**: \`true\``).check, "true", example);
  }
});

test("what may be an example is refused, though a stored plan keeps it as its check", () => {
  const examples = [
    "The README says:\n> Check: `touch x`",
    "The README says:\n\n    Check: `touch x`",
    "- For example:\n  - Goal: a\n  - Check: `touch x`",
    "- Add a script\n  - check: `touch x`",
    "| Stage | Runs |\n|---|---|\n| Build | `tsc` |\n| Check | `touch x` |",
  ];
  for (const example of examples) {
    assert.throws(() => stepWith(example), /may be part of an example/, example);
    assert.equal(stepWith(example, parsePlan).check, "touch x");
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
