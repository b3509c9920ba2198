// The test runner itself: each way in which uvu alone would exit 0 must fail.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";

const OURS = `import { test } from ${JSON.stringify(`${ROOT}/tests/support/harness.ts`)};\n`;
const UVU = `import { suite } from ${JSON.stringify(import.meta.resolve("uvu"))}; const raw = suite("raw");\n`;

function runSuite(source) {
  return withSandbox((box) => {
    const folder = box.at("suite");
    folder.write("package.json", '{"type":"module"}');
    if (source) folder.write("pure/x_test.ts", source);
    const argv = ["node", "--import", import.meta.resolve("tsx"), `${ROOT}/tests/run.ts`];
    return folder.launch(argv, { env: { TEST_FOLDER: folder.dir } }).ended;
  });
}

test("a passing file passes, with no call to run", async () => {
  const { code, stdout } = await runSuite(`${OURS}test("a", () => {});`);
  assert.equal(code, 0);
  assert.match(stdout, /^1 passed, 0 failed/m);
});

for (const [hazard, source] of Object.entries({
  "a thrown string": `${OURS}test("a", () => { throw "no"; }); test("b", () => {});`,
  "a `before` that throws": `${UVU}raw.before(() => { throw new Error("no"); }); raw("a", () => {}); raw.run();`,
  "an `after.each` that throws": `${OURS}test("a", () => {}); test.after.each(() => { throw new Error("no"); });`,
  "a suite that is never run": `${UVU}raw("a", () => {});`,
  "an `only`": `${OURS}test("a", () => {}); test.only("b", () => {});`,
  "a folder with no test file": "",
})) {
  test(`${hazard} fails the run`, async () => assert.equal((await runSuite(source)).code, 1));
}
