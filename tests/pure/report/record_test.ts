// The record of a plan: what needs a person, what was decided without one, and how it reads.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fromMarkdown } from "mdast-util-from-markdown";
import { Ledger } from "../../../schema/ledger.ts";
import { recordOf } from "../../../scripts/lib/report/rules/record.ts";
import { FILE, reportText, statusText } from "../../../scripts/lib/report/rules/report_text.ts";
import { test } from "../../support/harness.ts";
import { finding } from "../../support/review.ts";
import { ROOT } from "../../support/sandbox.ts";

const SAMPLE = JSON.parse(readFileSync(`${ROOT}/tests/samples/formats/v1-ledger.json`, "utf8"));
const HASH = "a".repeat(40);

function ledgerOf(steps, more = {}) {
  const planned = { title: "Part", goal: "", dependsOn: [], check: null, files: [], text: "", status: "done" };
  const whole = steps.map((step, index) => ({ ...planned, id: index + 1, ...step }));
  return Ledger.parse({ ...SAMPLE, waivers: [], steps: whole, ...more });
}

const blocked = (tasks, evidence = {}, more = {}) => ({
  status: "blocked",
  blocked: { by: "request", tasks, ...more },
  evidence,
});
const gates = (...keys) => ({
  fingerprint: "",
  tree: HASH,
  results: [],
  objections: keys.map((key) => ({ key, message: key })),
});
const kept = (fate, more = {}) => ({
  ...finding("Why?"),
  key: "f-1",
  quoteFound: true,
  perspectives: ["security"],
  fate,
  ...more,
});
const commandsOf = (ledger) => recordOf(ledger).needsYou.map(({ command }) => command);

test("all of a step's objections are settled by one command, which never waives a red gate", () => {
  const ledger = ledgerOf([blocked(["Help"], { gates: gates("gate:test", "skip:1", "file:a b") })]);
  assert.deepEqual(commandsOf(ledger), ["dev-loop waive skip:1 'file:a b' --step 1 --reason '<why>'"]);
  const onlyRed = ledgerOf([blocked(["Help"], { gates: gates("gate:test") })]);
  assert.deepEqual(commandsOf(onlyRed), ["dev-loop answer 1 '<your answer>'"]);
});

test("a finding that blocks its step is one need, and no open question besides", () => {
  const reports = { security: [kept("open", { requiresHuman: true })] };
  const round = { id: "r", stepId: 1, fingerprint: "", base: HASH, tree: HASH, perspectives: ["security"], reports };
  const step = blocked(["[f-1] b.js:1: Why?"], { rounds: [round] }, { by: "review", findings: ["f-1"] });
  const { needsYou, questions } = recordOf(ledgerOf([step]));
  assert.deepEqual(needsYou[0].details, ["Review: b.js:1: Why?"]);
  assert.match(needsYou[0].command, /^dev-loop waive f-1 --step 1 /);
  assert.deepEqual(questions, []);
});

test("a deferred step needs a person only while another waits for it", () => {
  const deferred = { status: "deferred", deferred: "later" };
  assert.deepEqual(commandsOf(ledgerOf([deferred])), []);
  assert.deepEqual(commandsOf(ledgerOf([deferred, { status: "pending", dependsOn: [1] }])), ["dev-loop start 1"]);
});

test("a failed run needs a person until the plan has a new commit", () => {
  const ending = { reason: "login", why: "no login", next: "claude auth login", at: "", head: HASH };
  const runs = [{ began: "", sessions: [], ending }];
  assert.deepEqual(commandsOf(ledgerOf([{}], { runs, head: HASH })), ["claude auth login"]);
  assert.deepEqual(commandsOf(ledgerOf([{}], { runs, head: "b".repeat(40) })), []);
});

test("each kind of decision made alone is listed once", () => {
  const steps = [
    { findings: [kept("dismissed", { reason: "no" })], dismissed: [{ key: "f-1", reason: "no" }] },
    {
      probes: [
        { kind: "changed-test", message: "adds" },
        { kind: "blind-gate", message: "" },
      ],
    },
    { followsUp: { finding: "f-2", step: 1 } },
  ];
  const ledger = ledgerOf(steps, { mendedMerges: [{ commit: HASH, from: "main", files: ["a.js"] }] });
  const found = recordOf(ledger).decidedAlone.map(({ kind, step }) => `${kind} ${step}`);
  assert.deepEqual(found, ["dismissed-finding 1", "changed-test 2", "mended-merge null", "added-step 3"]);
});

test("a review with a dismissal that only the commit records is not called clean", () => {
  const verification = { review: { verdict: "clean", rounds: 2 } };
  const { steps, decidedAlone } = recordOf(
    ledgerOf([{ verification, dismissed: [{ key: "f-1", reason: "no", about: "a leak" }] }]),
  );
  assert.equal(steps[0].review, "passed in 2 rounds, 1 finding dismissed");
  assert.equal(decidedAlone[0].text, "The agent dismissed a finding: a leak. Its reason: no");
});

test("status shows rebased and amended steps as such, and a reviewer's open question", () => {
  const ledger = ledgerOf([{ rebased: true }, { amended: true }, { findings: [kept("open", { label: "ask" })] }]);
  const text = statusText(ledger, recordOf(ledger));
  assert.match(text, /\| 1 \| rebased \|.*\n\| 2 \| amended \|.*\n\| 3 \| done \|/);
  assert.match(text, /Open questions from reviewers\n\n- Step 3: b\.js:1: Why\?/);
});

test("a step's effort is summed over runs, with waits apart and a lost cost admitted", () => {
  const session = (began, ended, more) => ({
    step: 1,
    began: `2026-01-01T${began}Z`,
    ended: `2026-01-01T${ended}Z`,
    log: "",
    ...more,
  });
  const first = [
    session("01:00", "01:01", { usd: 1, wait: { until: "", why: "" } }),
    session("05:00", "05:01", { usd: 2, retry: true }),
  ];
  const runs = [
    { began: "", sessions: first },
    { began: "", sessions: [session("09:00", "09:01")] },
  ];
  const { attempts, retries, seconds, usd, costMissing } = recordOf(ledgerOf([{}], { runs })).steps[0];
  assert.deepEqual(
    { attempts, retries, seconds, usd, costMissing },
    { attempts: 2, retries: 1, seconds: 180, usd: 3, costMissing: true },
  );
});

test("in the saved report, people's words stay text and a command stays as it must be typed", () => {
  const words = "<b>x</b> [a](b) `c`\n# d";
  const record = recordOf(
    ledgerOf([{ title: words, goal: words, ...blocked([words], { gates: gates("file:`a`_*") }) }]),
  );
  const steps = record.steps.map((step) => ({ ...step, change: null, criteria: [] }));
  const text = reportText({ ...record, steps, worktree: null, closed: null, running: false }, FILE);
  const nodesIn = (node) => [node, ...(node.children ?? []).flatMap(nodesIn)];
  const nodes = nodesIn(fromMarkdown(text));
  assert.deepEqual(
    nodes.filter(({ type }) => ["html", "link"].includes(type)),
    [],
  );
  assert.equal(nodes.find(({ type }) => type === "inlineCode").value, record.needsYou[0].command);
});
