// Which shell lines are a person's decision, by the exact reader and by the launcher's rough test.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { decisionsIn } from "../../../scripts/lib/shell/decisions.ts";
import { readShell } from "../../../scripts/lib/shell/read.ts";
import { DECISIONS, mentionsDecision } from "../../../scripts/lib/system/rules/decision_list.cjs";
import { test } from "../../support/harness.ts";
import { ROOT } from "../../support/sandbox.ts";

function decided(line) {
  return decisionsIn(readShell(line, "/work", "/home").calls);
}

test("the reader and the rough test both know every listed decision, by command and by script", () => {
  for (const decision of DECISIONS) {
    const [verb, word = ""] = decision.split(" ");
    const script = `npx tsx /opt/dev-loop/scripts/${verb.replace("-", "_")}.ts`;
    for (const line of [`dev-loop ${verb} --json x ${word}`, `${script} ${word}`]) {
      assert.deepEqual(decided(line), [decision], line);
      assert.ok(mentionsDecision(line), line);
    }
  }
});

test("a verb whose help calls something a person's decision is on the list", () => {
  const scripts = readdirSync(`${ROOT}/scripts`).filter((name) => name.endsWith(".ts"));
  const saySo = scripts.filter((name) =>
    readFileSync(`${ROOT}/scripts/${name}`, "utf8").includes("person's decision)"),
  );
  const listed = DECISIONS.map((decision) => `${decision.split(" ")[0].replace("-", "_")}.ts`);
  assert.ok(saySo.length > 5, "the wording of the help has changed");
  assert.deepEqual(
    saySo.filter((name) => !listed.includes(name)),
    [],
  );
});

test("what loosens nothing and takes no command is no decision", () => {
  const lines = [
    "dev-loop add 'waive the fee' --now",
    "dev-loop waive --undo gate:test",
    "dev-loop waive gate:test review --step 2 --undo --json",
    "dev-loop verify main..HEAD",
    "dev-loop detect --json",
    "dev-loop review --branch",
    "node scripts/install.ts",
  ];
  for (const line of lines) assert.deepEqual(decided(line), [], line);
});

test("--undo carries no waiver past the question", () => {
  const lines = [
    "dev-loop waive review --reason --undo",
    "dev-loop waive review --reason=--undo",
    "dev-loop waive review --reason 'see --undo'",
    "dev-loop waive review --undo --reason why",
    "dev-loop waive review --reason why -- --undo",
    "dev-loop waive $ARGS --undo",
    "dev-loop waive --undo review && dev-loop waive review --reason why",
  ];
  for (const line of lines) assert.deepEqual(decided(line), ["waive"], line);
});

test("--help after a switch only asks for help", () => {
  const calls = [
    "finish pr --draft",
    "finish merge --squash",
    "finish pr --no-plan",
    "verify --rerun",
    "detect --save",
  ];
  for (const words of calls) assert.deepEqual(decided(`dev-loop ${words} --help`), [], words);
});

test("every deciding verb ends its dry run, or else the hook would carry the decision out before it asks", () => {
  for (const [verb] of DECISIONS.map((decision) => decision.split(" "))) {
    assert.match(readFileSync(`${ROOT}/scripts/${verb.replace("-", "_")}.ts`, "utf8"), /^await ifDryRun\(/m, verb);
  }
});
