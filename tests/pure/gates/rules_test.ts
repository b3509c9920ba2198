// The decisions around a baseline and a withheld file.
import assert from "node:assert/strict";
import { allowedFailures, narrowBaseline } from "../../../scripts/lib/ledger/rules/baseline.ts";
import { reasonToWithholdLink } from "../../../scripts/lib/worktree/rules/withheld_files.ts";
import { test } from "../../support/harness.ts";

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

test("a base that is measured again keeps only the failures that it still has, unless no test got going there", () => {
  const narrowed = (now) => {
    const baseline = { known: { failures: { a: 2, b: 1 } } };
    narrowBaseline(baseline, { known: now });
    return baseline.known?.failures;
  };
  assert.deepEqual(narrowed({ failures: { a: 3, c: 1 } }), { a: 2 });
  assert.equal(narrowed(undefined), undefined);
  assert.deepEqual(narrowed({ failures: {}, doubt: "it crashed" }), { a: 2, b: 1 });
  assert.deepEqual(narrowed({ failures: { c: 1 }, nonePassed: true }), { a: 2, b: 1 });
});
