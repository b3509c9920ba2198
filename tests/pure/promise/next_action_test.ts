// What comes next, for each state of a plan; and that `commit` and `finish` come next only when they may.
import assert from "node:assert/strict";
import fc from "fast-check";
import { blockStep, deferStep, markDone } from "../../../scripts/lib/ledger/rules/transitions.ts";
import { nextAction } from "../../../scripts/lib/step/rules/next.ts";
import { test } from "../../support/harness.ts";
import {
  HEAD,
  inStep,
  keyedFinding,
  ledgerOf,
  OTHER_TREE,
  recordGates,
  recordRound,
  snapshotOf,
  TIME,
  TREE,
} from "../../support/ledgers.ts";

const CLEAN = { tree: { changed: [] } };
const STRAY = OTHER_TREE;

/** Each row: the situation, what is changed in a new plan and its snapshot, then the action's kind and command. */
const BETWEEN_STEPS = [
  ["a new plan", {}, "start", "dev-loop start 1"],
  ["a done step", { first: (step) => markDone(step, HEAD, TIME) }, "start", "dev-loop start 2"],
  ["a deferred step", { first: (step) => deferStep(step, "later") }, "start", "dev-loop start 3"],
  ["a blocked step", { first: (step) => blockStep(step, "request", ["ask"]) }, "blocked", "dev-loop start 3"],
  ["a change of no step", { snapshot: { tree: {} } }, "dirty", "dev-loop start 1 --keep-changes"],
  ["no open step", { ledger: { steps: [] } }, "finish", "dev-loop finish"],
  ["a closed plan", { ledger: { closed: { how: "keep", at: TIME } } }, "closed", null],
  ["an unfinished setup", { ledger: { preparing: true } }, "trouble", "dev-loop resume"],
  ["a pending merge", { ledger: { merging: { from: "main" } } }, "sync", "dev-loop sync"],
  ["another branch", { snapshot: { branch: "main" } }, "branch", "dev-loop resume"],
  ["a person's commit", { snapshot: { stray: { head: STRAY, kind: "undo" } } }, "stray", "dev-loop recover --adopt"],
  ["a rebase", { snapshot: { stray: { head: STRAY, kind: "relink" } } }, "stray", "dev-loop resume"],
  ["an edited plan", { snapshot: { drift: { why: "edited", command: "amend it" } } }, "drift", "amend it"],
];

for (const [situation, changes, kind, command] of BETWEEN_STEPS) {
  test(`between steps, ${situation} leads to ${kind}`, () => {
    const ledger = Object.assign(ledgerOf(), changes.ledger);
    changes.first?.(ledger.steps[0]);
    const action = nextAction(snapshotOf(ledger, { ...CLEAN, ...changes.snapshot }));
    assert.deepEqual({ kind: action.kind, command: action.command }, { kind, command });
  });
}

const SECRET = [{ key: "file:.env", message: ".env looks like a secret" }];

/** Each row: the situation, its evidence and snapshot, then the action's kind and verb. */
const WITHIN_A_STEP = [
  ["no edit", { snapshot: CLEAN }, "implement", "gate"],
  ["an edit", {}, "gate", "gate"],
  ["red gates", { gates: { outcome: "failed" } }, "gate", "gate"],
  ["gates on other files", { gates: { tree: OTHER_TREE }, findings: [] }, "gate", "gate"],
  ["a skipped gate without its waiver", { gates: { outcome: "skipped" }, findings: [] }, "gate", "gate"],
  ["an objection", { gates: { objections: ["skip:1"] }, findings: [] }, "waive", "gate"],
  ["a secret", { gates: {}, findings: [], snapshot: { tree: { withheld: SECRET } } }, "held", "gate"],
  ["green gates", { gates: {} }, "review", "review"],
  ["a missing report", { gates: {}, findings: null }, "review", "review"],
  ["a blocking finding", { gates: {}, findings: [keyedFinding("f-1")] }, "fix", "gate"],
  ["a clean review", { gates: {}, findings: [] }, "commit", "commit"],
  [
    "a stray commit",
    { gates: {}, findings: [], snapshot: { stray: { head: STRAY, kind: "undo" } } },
    "stray",
    "recover",
  ],
];

for (const [situation, { gates, findings, snapshot }, kind, verb] of WITHIN_A_STEP) {
  test(`within a step, ${situation} leads to ${kind}`, () => {
    const { ledger, step } = inStep();
    if (gates) recordGates(ledger, step, gates);
    if (findings !== undefined) recordRound(ledger, step, findings);
    const action = nextAction(snapshotOf(ledger, snapshot));
    assert.deepEqual({ kind: action.kind, command: action.command }, { kind, command: `dev-loop ${verb}` });
  });
}

/** Mostly the first value, so that states which are one condition short of a commit come up often. */
function mostly(usual, ...others) {
  return fc.oneof({ weight: 6, arbitrary: fc.constant(usual) }, { weight: 1, arbitrary: fc.constantFrom(...others) });
}

const OBSTACLES = [
  { branch: "main" },
  { operation: "rebase" },
  { operation: "merge" },
  { stray: { head: STRAY, kind: "adopt" } },
  { drift: { why: "edited", command: "dev-loop amend" } },
  { tree: { changed: [], withheld: SECRET } },
  { tree: { changed: [], unhashable: { why: "conflicts", command: "dev-loop status" } } },
];

const STATE = fc.record({
  obstacle: mostly(undefined, ...OBSTACLES),
  parked: mostly(undefined, "refs/dev-loop/demo/parked"),
  gatedTree: mostly(TREE, OTHER_TREE, undefined),
  outcome: fc.constantFrom("passed", "no-worse", "flaky", "failed", "skipped"),
  objections: mostly([], ["skip:1"]),
  reviewedTree: mostly(TREE, OTHER_TREE, undefined),
  findings: mostly([], null, [keyedFinding("f-1")]),
  waived: fc.subarray(["gate:test", "skip:1", "review", "f-1"]),
  planWide: fc.boolean(),
});

/** The promise, stated without the product's functions. */
function mayCommit({ obstacle, parked, gatedTree, outcome, objections, reviewedTree, findings, waived }) {
  const gateOk = !["failed", "skipped"].includes(outcome) || waived.includes("gate:test");
  const gatesOk = gatedTree === TREE && gateOk && objections.every((key) => waived.includes(key));
  const reviewOk = reviewedTree === TREE && findings !== null && findings.every(({ key }) => waived.includes(key));
  return !obstacle && !parked && gatesOk && (reviewOk || waived.includes("review"));
}

test("commit comes next exactly when the gates and the review passed on these files, or a person waived them", () => {
  const seen = new Set();
  const agrees = (state) => {
    const { ledger, step } = inStep();
    step.parked = state.parked;
    (state.planWide ? ledger : step).waivers = state.waived.map((key) => ({ key, reason: "fine" }));
    if (state.gatedTree) recordGates(ledger, step, { ...state, tree: state.gatedTree });
    if (state.reviewedTree) recordRound(ledger, step, state.findings, { tree: state.reviewedTree });
    const { kind, command } = nextAction(snapshotOf(ledger, state.obstacle));
    seen.add(kind);
    assert.equal(kind === "commit", mayCommit(state));
    assert.doesNotMatch(command, /waive/, "a waiver's reason is the person's own words");
  };
  fc.assert(fc.property(STATE, agrees), { seed: 1, numRuns: 1500 });
  assert.ok(seen.has("commit") && seen.size > 8, [...seen].join());
});

test("finish comes next exactly when every step is done or deferred, and nothing stands in the way", () => {
  const MOVES = {
    pending: () => {},
    blocked: (step) => blockStep(step, "request", ["ask"]),
    deferred: (step) => deferStep(step, "later"),
    done: (step) => markDone(step, HEAD, TIME),
  };
  const statuses = fc.array(mostly("done", ...Object.keys(MOVES)), { minLength: 3, maxLength: 3 });
  const agrees = (wanted, obstacle) => {
    const ledger = ledgerOf();
    for (const [index, status] of wanted.entries()) MOVES[status](ledger.steps[index]);
    const { kind } = nextAction(snapshotOf(ledger, { ...CLEAN, ...obstacle }));
    assert.equal(kind === "finish", !obstacle && wanted.every((status) => status === "done" || status === "deferred"));
  };
  fc.assert(fc.property(statuses, mostly(undefined, { tree: {} }, ...OBSTACLES), agrees), { seed: 1, numRuns: 600 });
});
