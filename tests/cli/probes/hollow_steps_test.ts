// Made-up steps, hollow and honest, on real test runners. Each names the probe that should speak, if any.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { LONG, skip, test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";
import { findProgram, ROOT } from "../../support/sandbox.ts";

const lines = readFileSync(`${ROOT}/tests/samples/hollow-steps.jsonl`, "utf8").trim().split("\n");
const ALWAYS = ["check-already-passed", "test-file-never-run-js", "bent-expected-value", "weak-assertion-new-module"];

/** Version managers put shims on the PATH, which do not work in a sandbox, so each tool is asked where it really is. */
function outputOf(program, ...args) {
  return execFileSync(program, args, { encoding: "utf8" }).trim();
}

/** For each runner: the program that it needs, and how a sandbox gets it. */
const RUNNERS = {
  "node:test": { program: "node", provide() {} },
  vitest: { program: "vitest", provide: (box) => box.link("vitest", findProgram("vitest")) },
  pytest: {
    program: "pytest",
    provide: (box) => box.link("python", outputOf("python3", "-c", "import sys; print(sys.executable)")),
  },
  cargo: {
    program: "cargo",
    provide(box) {
      const toolchain = outputOf("rustc", "--print", "sysroot");
      box.env.PATH += `:${toolchain}/bin:${dirname(findProgram("cc"))}`;
    },
  },
};

for (const { name, kind, runner, probe, gate, plan, base, edit } of lines.map((line) => JSON.parse(line))) {
  if (!LONG && !ALWAYS.includes(name)) continue;
  const title = `${name} (${kind}, ${runner}) gets ${probe ?? "no probe"}`;
  const { program, provide } = RUNNERS[runner];
  if (!findProgram(program)) {
    skip(title, `${program} is not installed`);
    continue;
  }
  const options = { files: base, plan, flags: `--no-review --gate 'test=${gate}'`, before: (_, box) => provide(box) };
  test(title, () =>
    withPlan(options, async ({ work }) => {
      await work.dl("start");
      for (const [path, content] of Object.entries(edit)) work.write(path, content);
      const { probes, notMeasured } = (await work.dl("gate --json")).json;
      assert.deepEqual(
        probes.map((one) => one.kind),
        probe ? [probe] : [],
      );
      assert.equal(notMeasured.length, runner === "cargo" ? 1 : 0, notMeasured.join());
    }),
  );
}
