// Ledgers and snapshots in memory, for tests of the pure rules.
import { Round } from "../../schema/review.ts";
import { fingerprintOf } from "../../scripts/lib/ledger/rules/evidence.ts";
import { settingsFrom } from "../../scripts/lib/ledger/rules/settings.ts";
import { evidenceOf } from "../../scripts/lib/ledger/rules/steps.ts";
import { beginStep } from "../../scripts/lib/ledger/rules/transitions.ts";
import { newLedger } from "../../scripts/lib/step/rules/progress.ts";

export const HEAD = "a".repeat(40);
export const TREE = "b".repeat(40);
export const OTHER_TREE = "c".repeat(40);
export const TIME = "2030-01-01T00:00:00.000Z";

/** Steps 1 to 3, of which 2 depends on 1, with one gate and review on. */
export function ledgerOf(frontMatter = {}) {
  const steps = [1, 2, 3].map((id) => ({
    id,
    title: `Part ${id}`,
    goal: `do ${id}`,
    dependsOn: id === 2 ? [1] : [],
    check: null,
    files: [],
    text: `### Step ${id} — Part ${id}\n- **Goal**: do ${id}`,
  }));
  const settings = settingsFrom({ gates: { test: "npm test" }, review: true, ...frontMatter });
  const where = { project: "p", slug: "demo", planDoc: ".claude/dev-plans/demo.md", worktree: "/p" };
  const facts = { ...where, branch: "dev-loop/demo", baseBranch: "main", head: HEAD };
  const ledger = newLedger({ title: "Demo", frontMatter: {}, background: "", steps }, settings, facts);
  ledger.preparing = undefined;
  return ledger;
}

/** A ledger with step 1 in progress. */
export function inStep(frontMatter = {}) {
  const ledger = ledgerOf(frontMatter);
  const [step] = ledger.steps;
  beginStep(step, TIME);
  return { ledger, step };
}

/** As `gate` would record it. Without a step, as `sync` or `finish` would. */
export function recordGates(ledger, step, { tree = TREE, outcome = "passed", objections = [] } = {}) {
  const results = [{ name: "test", command: "npm test", outcome, partial: false, seconds: 1, logs: [] }];
  const failed = outcome === "failed" ? [{ key: "gate:test", message: "test failed" }] : [];
  const raised = [...failed, ...objections.map((key) => ({ key, message: `about ${key}` }))];
  const evidence = { fingerprint: fingerprintOf(ledger, tree, step), tree, results, objections: raised, remarks: [] };
  if (step) evidenceOf(step).gates = evidence;
  else ledger.checked = evidence;
}

export function keyedFinding(key, more = {}) {
  const place = { file: "a.js", line: 1, evidence: "let a", quoteFound: true };
  return {
    key,
    label: "must",
    scope: "in-step",
    requiresHuman: false,
    autoFixable: true,
    ...place,
    summary: key,
    ...more,
  };
}

/** A round by the `correctness` reviewer. With `findings` null, its report has not come in. */
export function recordRound(ledger, step, findings, { tree = TREE, ...more } = {}) {
  const { rounds } = evidenceOf(step);
  const round = Round.parse({
    id: `r${rounds.length}`,
    stepId: step.id,
    fingerprint: fingerprintOf(ledger, tree, step),
    base: ledger.head,
    tree,
    perspectives: ["correctness"],
    reports: findings ? { correctness: findings } : {},
    ...more,
  });
  rounds.push(round);
  return round;
}

export function treeOf(more = {}) {
  return { hash: TREE, changed: ["a.js"], withheld: [], skipWorktree: [], ...more };
}

export function snapshotOf(ledger, { tree = {}, ...more } = {}) {
  return { ledger, branch: ledger.branch, tree: treeOf(tree), ...more };
}
