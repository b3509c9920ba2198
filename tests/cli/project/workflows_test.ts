// The workflow that the docs offer, and this repository's own, pass actionlint.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { skip, test } from "../../support/harness.ts";
import { findProgram, ROOT, withSandbox } from "../../support/sandbox.ts";

const WORKFLOWS = {
  "the documented workflow": /```yaml\n([^]*?)```/.exec(readFileSync(`${ROOT}/docs/landing.md`, "utf8"))[1],
  "this repository's workflow": readFileSync(`${ROOT}/.github/workflows/ci.yml`, "utf8"),
};
const actionlint = findProgram("actionlint");

function lint(input) {
  return withSandbox((box) => box.at("home").launch([actionlint, "-"], { input }).ended);
}

for (const [name, workflow] of Object.entries(WORKFLOWS)) {
  const title = `${name} passes actionlint`;
  if (!actionlint) skip(title, "actionlint is not installed");
  else {
    test(title, async () => {
      const { code, out } = await lint(workflow);
      assert.equal(code, 0, out);
      assert.equal((await lint(workflow.replace("runs-on", "runs-in"))).code, 1);
    });
  }
}
