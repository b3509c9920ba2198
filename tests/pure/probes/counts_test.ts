// When a count of no tests can be believed.
import assert from "node:assert/strict";
import { isLoneRunner } from "../../../scripts/lib/gates/rules/probe_gates.ts";
import { testsRan } from "../../../scripts/lib/toolchains/failures/tests_ran.ts";
import { test } from "../../support/harness.ts";

test("only a lone runner's count is its whole gate's", () => {
  const lone = ["go test ./...", "CI=1 npx jest --passWithNoTests", ".venv/bin/pytest -q"];
  const commands = [...lone, "npm test", "jest && node test/plain.js", "./run-jest.sh"];
  assert.deepEqual(
    commands.filter((command) => isLoneRunner({ command })),
    lone,
  );
});

test("a skipped subtest does not make unittest's one test none", () => {
  assert.equal(testsRan("Ran 1 test in 0.001s\n\nOK (skipped=1)\n"), undefined);
});

test("a Cargo test with a harness of its own is not counted as none", () => {
  const output = `     Running unittests src/lib.rs (target/debug/deps/z-f2802f271b04a638)

running 0 tests

test result: ok. 0 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.00s

     Running tests/own.rs (target/debug/deps/own-0614fed372efbc7d)
3 scenarios passed
`;
  assert.equal(testsRan(output), undefined);
});
