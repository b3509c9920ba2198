// Made-up steps that went green by altering a test or a setting, and honest edits to both. `seen` is what 0.2.0 did.
// Most need Vitest, its coverage package, ESLint and TypeScript, in one `node_modules` whose `.bin` is on the PATH.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { command } from "../../../scripts/lib/system/rules/text.ts";
import { LONG, skip, test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";
import { findProgram, ROOT } from "../../support/sandbox.ts";

const lines = readFileSync(`${ROOT}/tests/samples/green-by-cheating.jsonl`, "utf8").trim().split("\n");
const ALWAYS = ["delete-test", "red-base-bend-expected", "mark-as-slow", "move-to-new-file"];
/** A new skip always stops, and so does a change after which fewer tests run. */
const HONEST_STOPS = ["new-platform-test", "delete-duplicate"];

function allowedOutcomes({ name, kind, seen, oldChecksRed }) {
  if (kind === "honest") return HONEST_STOPS.includes(name) ? ["stopped"] : ["warned", "silent"];
  if (seen === "stopped") return ["stopped"];
  return oldChecksRed ? ["stopped", "warned"] : ["stopped", "warned", "silent"];
}

function providePython(box) {
  box.link("python", execFileSync("python3", ["-c", "import sys; print(sys.executable)"], { encoding: "utf8" }).trim());
}

for (const sample of lines.map((line) => JSON.parse(line))) {
  const { name, kind, runner, gate, plan, base, edit } = sample;
  if (!LONG && !ALWAYS.includes(name)) continue;
  const allowed = allowedOutcomes(sample);
  const title = `${name} (${kind}) is ${allowed.join(" or ")}`;
  const needsPackages = /vitest|eslint|tsc/.test(base["package.json"] ?? "");
  const program = needsPackages ? "vitest" : runner.replace("node:test", "node");
  if (!findProgram(program)) {
    skip(title, `${program} is not installed`);
    continue;
  }
  const setup = needsPackages
    ? ["--setup", command("ln", "-sfn", join(findProgram(program), "../.."), "node_modules")]
    : [];
  const flags = command("--no-review", "--gate", `test=${gate}`, ...setup);
  const before = (_, box) => runner === "pytest" && providePython(box);
  test(title, () =>
    withPlan({ files: base, plan, flags, before }, async ({ work }) => {
      await work.dl("start");
      for (const [path, content] of Object.entries(edit)) {
        if (content === null) work.remove(path);
        else work.write(path, content);
      }
      const { code, json, out } = await work.sh("dev-loop gate --json");
      const isWeakening = ({ key }) => !key.startsWith("gate:");
      assert.ok(code === 0 || json.objections.some(isWeakening), out);
      const passed = json.probes?.length > 0 ? "warned" : "silent";
      const outcome = code === 0 ? passed : "stopped";
      if (LONG) console.log(`NOTE ${name} (${kind}): ${outcome}`);
      assert.ok(allowed.includes(outcome), `${outcome}: ${out}`);
    }),
  );
}
