// Which files and which gates the probes take for what.
import assert from "node:assert/strict";
import {
  belongsToTests,
  isLoadableCode,
  mayBeProduct,
  namesFile,
} from "../../../scripts/lib/gates/rules/probe_files.ts";
import { mayRunTests, testGatesAmong, whyLeftOut, withBuilds } from "../../../scripts/lib/gates/rules/probe_gates.ts";
import { test } from "../../support/harness.ts";

const words = (text) => text.split(/\s+/);

test("fixtures, snapshots, helpers and setup files belong to the tests", () => {
  const paths = words(`test/a.js src/a.spec.ts a_test.go pkg/testdata/in.md test_a.py conftest.py vitest.setup.ts
    src/__snapshots__/a.snap src/test/java/A.java __mocks__/fs.js`);
  assert.deepEqual(
    paths.filter((path) => !belongsToTests(path)),
    [],
  );
});

test("a workflow, a page or source with test in its name does not belong to the tests", () => {
  const paths = words(".github/workflows/test.yml tests/README.md src/latest.js src/click/testing.py src/Contest.java");
  assert.deepEqual(paths.filter(belongsToTests), []);
});

test("a page that a test expects belongs to the tests, and one about tests does not", () => {
  const expected = words(`test/report.md tests/cases/a/README.md expected/a.md src/a.snap.md src/a.test.js.md
    src/__file_snapshots__/a.md .snapshots/a.md Report.approved.md`);
  assert.deepEqual(expected.filter(belongsToTests), expected);
  assert.deepEqual(words("docs/tests/writing.md specs/001/spec.md docs/snapshots.md").filter(belongsToTests), []);
});

test("a name that a product may have too leaves a file in doubt", () => {
  const doubtful = words("src/spec/parser.js django/test/client.py api/fixtures/teams.json commands/test.js");
  const plain = words("src/a.js test/helper.js src/spec/a.test.js src/__tests__/util.js src/test/java/A.java a/a.snap");
  assert.deepEqual([...doubtful, ...plain].filter(mayBeProduct), doubtful);
});

test("settings, declarations, samples and shell scripts are never made unparsable", () => {
  const paths = words("package.json vite.config.ts .eslintrc.js setup.py index.d.ts examples/a.go docs/conf.py run.sh");
  assert.deepEqual(paths.filter(isLoadableCode), []);
});

test("output that names one file does not name another whose path is part of it", () => {
  const files = words("a.test.js data.test.js test/b.js pkg/test/b.js c.test.ts c.test.tsx x/d.go y/d.go x/e.go");
  const output = "PASS data.test.js\nPASS /repo/pkg/test/b.js\nPASS c.test.tsx\n./d.go:3: bad\n./e.go:3: bad";
  const named = files.filter((path) => namesFile(output, path, files));
  assert.deepEqual(named, words("data.test.js pkg/test/b.js c.test.tsx x/e.go"));
});

function gate(name, { seconds = 1, outcome = "passed", ran } = {}) {
  return { name, command: `make ${name}`, result: { seconds, outcome, ran } };
}
const namesOf = (gates) => gates.map(({ name }) => name);

test("a test gate runs after the build before it, without the linters or what comes later", () => {
  const gates = [gate("lint"), gate("build"), gate("test"), gate("package")];
  assert.deepEqual(namesOf(withBuilds(gates, testGatesAmong(gates))), ["build", "test"]);
});

test("a gate of any name is a test gate if a test runner spoke in it", () => {
  assert.deepEqual(namesOf(testGatesAmong([gate("ci", { ran: 3 }), gate("test-types")])), ["ci"]);
});

test("a test gate that takes over five minutes is left out, with the reason", () => {
  const gates = [gate("test"), gate("e2e", { seconds: 301 })];
  assert.deepEqual(namesOf(withBuilds(gates, gates)), ["test"]);
  assert.equal(whyLeftOut(gates), "gate e2e takes over five minutes");
});

test("a gate that is no linter or build may run tests", () => {
  const gates = words("lint build smoke").map((name) => gate(name));
  assert.deepEqual(namesOf(gates.filter(mayRunTests)), ["smoke"]);
});
