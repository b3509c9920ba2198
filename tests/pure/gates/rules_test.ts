// The decisions around a clean checkout, a baseline and a withheld file.
import assert from "node:assert/strict";
import { cleanVerdict } from "../../../scripts/lib/gates/rules/clean_verdict.ts";
import { namedIn } from "../../../scripts/lib/gates/rules/ignored_kinds.ts";
import { allowedFailures, sharedFailures } from "../../../scripts/lib/ledger/rules/baseline.ts";
import { reasonToWithholdLink } from "../../../scripts/lib/worktree/rules/withheld_files.ts";
import { test } from "../../support/harness.ts";

const reading = (...ids) => ({ failures: ids.map((id) => ({ id, text: id })) });

function verdictOn({ fails = ["a"], baseFails = ["a"], wasGreen = true, missing = [], suspects = [] }) {
  const red = { why: "exit 1", output: "", reading: reading(...fails) };
  const isRedOnBase = baseFails.length > 0;
  const onBase = { output: "", reading: reading(...baseFails) };
  const failure = { name: "test", log: "log", red, isRedOnBase, onBase, wasGreen };
  const { objections, unchecked } = cleanVerdict({ failures: [failure], missing, suspects, hasSetup: false });
  assert.notEqual(objections.length > 0, unchecked !== undefined, "one or the other");
  return unchecked ? "unchecked" : "objection";
}

const VERDICTS = [
  ["the base is green there", { baseFails: [], missing: [".env"] }, "objection"],
  ["the base is red there, and was green in the worktree", {}, "unchecked"],
  ["the base was always red, and nothing is lacking", { wasGreen: false, missing: ["a.csv"] }, "objection"],
  ["the base was always red, and packages are lacking", { wasGreen: false, missing: ["node_modules/"] }, "unchecked"],
  ["the base was always red, and a secret is lacking", { wasGreen: false, missing: [".env"] }, "unchecked"],
  ["a new test needs the secret that the base lacks", { fails: ["a", "b"], suspects: [".env"] }, "unchecked"],
  ["a new test fails, and the plan made an ignored file", { fails: ["a", "b"], suspects: ["a.csv"] }, "objection"],
];

for (const [situation, facts, expected] of VERDICTS) {
  test(`red only in the clean checkout, where ${situation}: ${expected}`, () => {
    assert.equal(verdictOn(facts), expected);
  });
}

test("a file is named by an error with its name, or by an import without its extension", () => {
  const paths = ["dist/a.js", "data/rates.csv", "pkg/gen.py", "data/rate", "out.log"];
  const output = "Cannot find module './a'\nENOENT '/x/data/rates.csv'.\nNo module named 'gen'\nout of luck";
  assert.deepEqual(namedIn(output, paths), ["dist/a.js", "data/rates.csv", "pkg/gen.py"]);
});

test("a link is withheld if it is absolute or climbs out of the repository", () => {
  const links = [
    ["a", "/repo/b", true],
    ["a", "..", true],
    ["x/a", "../../b", true],
    ["a", "x/../../b", true],
    ["x/a", "../b", false],
    ["x/a", "..", false],
    ["a", "..b", false],
  ];
  for (const [path, target, isWithheld] of links) {
    assert.equal(reasonToWithholdLink(path, target) !== undefined, isWithheld, `${path} -> ${target}`);
  }
});

test("a baseline allows failures only under its own command and setup, and one from 0.1.0 under any setup", () => {
  const known = { failures: { a: 1 } };
  const allowed = (baseline) =>
    allowedFailures({ setup: "npm ci", gateCommands: { test: "t" }, baseline: { gates: { test: baseline } } }, "test");
  assert.equal(allowed({ command: "t", setup: "npm ci", known }), known);
  assert.equal(allowed({ command: "t", known }), known);
  assert.equal(allowed({ command: "t", setup: null, known }), undefined);
  assert.equal(allowed({ command: "other", setup: "npm ci", known }), undefined);
});

test("two runs share the smaller count of each failure, and nothing with a green run", () => {
  assert.deepEqual(sharedFailures({ failures: { a: 2, b: 1 } }, { failures: { a: 3, c: 1 } }), { failures: { a: 2 } });
  assert.equal(sharedFailures(undefined, { failures: { a: 1 } }), undefined);
});
