// A pull request's body reads well to a stranger, keeps other people's words as text, and loses nothing of theirs.
import assert from "node:assert/strict";
import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { ownerIn } from "../../../scripts/lib/branch/github.ts";
import { markedBody, refreshedBody } from "../../../scripts/lib/finish/rules/refreshed_body.ts";
import { markDone } from "../../../scripts/lib/ledger/rules/transitions.ts";
import { pullRequestBody } from "../../../scripts/lib/report/rules/pull_request.ts";
import { LONG, test } from "../../support/harness.ts";
import { HEAD, keyedFinding, ledgerOf, recordGates, TIME } from "../../support/ledgers.ts";

const NO_FACTS = {
  background: "",
  plainCommits: [],
  earlierCommits: [],
  weakenings: [],
  weakerSettings: [],
  wholePlanFindings: [],
  criteria: [],
};

function doneLedger() {
  const ledger = ledgerOf();
  for (const step of ledger.steps) {
    markDone(step, HEAD, TIME);
    step.verification = { test: "passed", review: { verdict: "clean", rounds: 1 } };
  }
  recordGates(ledger, undefined);
  return ledger;
}

/** The nodes that a Markdown reader finds, of one type. */
function nodesIn(node, type) {
  return node.type === type ? [node] : (node.children ?? []).flatMap((child) => nodesIn(child, type));
}

function headingsOf(body) {
  const sections = nodesIn(fromMarkdown(body), "heading").filter(({ depth }) => depth <= 2);
  return sections.map(({ children }) => children[0].value);
}

test("an answer is shown once, with its question, and an issue is closed only by a whole plan", () => {
  const ledger = { ...doneLedger(), closes: 412, globalLearnings: ["Step 1 asked: [f-456def] Round? Answer: Half up"] };
  ledger.steps[0].answers = [{ question: "[f-456def] Round?", answer: "Half up" }];
  assert.match(
    pullRequestBody(ledger, NO_FACTS),
    /^Closes #412\n[^]*## Notes\n\n- Step 1 asked: "Round\?" A person decided: Half up\n\n/m,
  );
  ledger.steps[2].status = "pending";
  assert.doesNotMatch(pullRequestBody(ledger, NO_FACTS), /Closes/);
});

test("the body goes from why to the checks, and says in words what to look at", () => {
  const ledger = doneLedger();
  const [first, second, third] = ledger.steps;
  first.waivers = [
    { key: "skip:a.test.js:1a2b3c", reason: "being rewritten", about: 'a.test.js:3: test "adds" is skipped' },
  ];
  first.dismissed = [{ key: "f-123abc", reason: "it cannot be null", about: "a.js:1: may be null" }];
  second.waivers = [{ key: "gate:lint", reason: "it is down" }];
  second.probes = [{ kind: "changed-test", message: "the old test of totals fails on the new code" }];
  third.findings = [
    { ...keyedFinding("f-456def", { label: "ask", summary: "Should it round?" }), perspectives: [], fate: "open" },
  ];
  third.goal = "Resolve review finding f-789abc of step 1: name it";
  ledger.mendedMerges = [{ commit: HEAD, from: "main", files: ["cart.js"] }];
  const body = pullRequestBody(ledger, {
    background: "## Background\n\nCarts get **lost**.\n\n## Steps",
    plainCommits: ["Fix a typo"],
    earlierCommits: [],
    wholePlanFindings: [],
    criteria: [],
    weakenings: [{ key: "deleted-test:b:4d5e6f", file: "b.test.js", line: 1, message: 'test "old" deleted' }],
    weakerSettings: ["the gate lint is left out"],
  });

  assert.deepEqual(headingsOf(body), ["Why", "What changed", "What to look at", "Checks"]);
  assert.match(body, /^## Why\n\nCarts get \*\*lost\*\*\.\n\n## What changed/);
  const points = body.slice(body.indexOf("## What to look at"), body.indexOf("## Checks"));
  const expected = ['"adds" is skipped', "being rewritten", "may be null", "`lint` did not have to pass", "totals"];
  for (const words of [...expected, "Should it round?", "cart.js", "Fix a typo", '"old" deleted', "lint is left out"]) {
    assert.ok(points.includes(words), `it does not say: ${words}`);
  }
  assert.doesNotMatch(body, /\b1r\b|f-[0-9a-f]{6}|skip:|gate:|deleted-test/);
});

test("no waiver or dismissal shows its key, or a log on the author's machine", () => {
  const ledger = doneLedger();
  const keys = ["plan-file:lint", "clean-checkout:files", "clean-checkout:test"];
  ledger.waivers = keys.map((key) => ({ key, reason: "fine", about: "It fails. Log: /home/me/gate.log" }));
  ledger.waivers.push({ key: "skip:1a2b3c", reason: "fine" }, { key: "empty-diff", reason: "fine" });
  ledger.steps[0].dismissed = [{ key: "f-123abc", reason: "no" }];
  const body = pullRequestBody(ledger, NO_FACTS);
  assert.match(body, /`lint` fails on the plan file itself[^]*rewrites committed files[^]*`test` passes in the author/);
  assert.doesNotMatch(body, /plan-file|clean-checkout|skip:|empty-diff|f-123abc|gate\.log/);
});

test("the steps' Checks that ran on what would land are listed with the gates", () => {
  const ledger = doneLedger();
  ledger.checked.checks = [{ ...ledger.checked.results[0], name: "check:2", command: "node cart.js" }];
  assert.match(pullRequestBody(ledger, NO_FACTS), /## Checks[^]*- the check of step 2 \(`node cart.js`\) passed/);
});

test("a plan of one step has no graph and no empty section", () => {
  const ledger = doneLedger();
  ledger.steps.splice(1);
  const body = pullRequestBody(ledger, NO_FACTS);
  assert.deepEqual(headingsOf(body), ["What changed", "Checks"]);
  assert.doesNotMatch(body, /mermaid/);
});

test("the body says what the plan file is, unless that was left out", () => {
  const ledger = doneLedger();
  assert.ok(pullRequestBody(ledger, NO_FACTS).includes(`committed too, as \`${ledger.planDoc}\``));
  ledger.pushed = { commit: HEAD, baseRemote: "origin", withoutPlan: true };
  assert.ok(!pullRequestBody(ledger, NO_FACTS).includes(ledger.planDoc));
});

test("no note, goal or background mentions anyone, closes an issue or breaks the body", () => {
  const pieces = [
    "@name",
    "@org/team",
    "Closes #12",
    "fixes o/r#3",
    "GH-4",
    "https://github.com/o/r/issues/5",
    "\\#6",
    "&#64;x",
  ];
  const marks = [
    "`",
    "``",
    "```",
    "\\",
    "\n",
    "\n\n",
    " ",
    "## ",
    "> ",
    "- ",
    "*",
    "<!--",
    "<img>",
    "[",
    "](x)",
    "word",
    "    ",
  ];
  const text = fc.array(fc.constantFrom(...pieces, ...marks), { maxLength: 12 }).map((parts) => parts.join(""));
  const staysText = (words) => {
    const ledger = doneLedger();
    ledger.steps.splice(1);
    ledger.steps[0].goal = words;
    ledger.globalLearnings = [`note ${words}`];
    const body = pullRequestBody(ledger, { ...NO_FACTS, background: `Because.\n\n${words}` });
    const tree = fromMarkdown(body);
    for (const { value } of nodesIn(tree, "text")) {
      assert.doesNotMatch(value, /(?<!\w)@\w|#\d|\bGH-\d|issues\/\d/, body);
    }
    assert.deepEqual(nodesIn(tree, "html"), [], body);
    assert.deepEqual(headingsOf(body), ["Why", "What changed", "Notes", "Checks"], body);
  };
  fc.assert(fc.property(text, staysText), {
    seed: 1,
    numRuns: LONG ? 5000 : 300,
    examples: [["@a@b"], ["```@a```@b"], ["`\n```@a"]],
  });
});

test("a huge plan fits GitHub's limit, and keeps what to look at", () => {
  const ledger = doneLedger();
  const long = "@someone said so. ".repeat(200);
  ledger.steps = Array.from({ length: 300 }, (_, index) => ({ ...ledger.steps[0], id: index + 1, goal: long }));
  ledger.globalLearnings = Array(100).fill(long);
  const body = pullRequestBody(ledger, {
    ...NO_FACTS,
    background: `${long}\n\n`.repeat(50),
    plainCommits: Array(100).fill(long),
    earlierCommits: Array(100).fill(long),
  });
  assert.ok(body.length < 60_000, `it has ${body.length} characters`);
  assert.deepEqual(headingsOf(body), ["Why", "What changed", "What to look at", "Notes", "Checks"]);
});

const OLD = markedBody("## Steps\n\n- one\n- old line");
const NEW = markedBody("## Steps\n\n- one\n- costs $& more");
const REFRESHES = {
  "above and below our part": [`Above\n\n${OLD}\n\nBelow`, OLD, `Above\n\n${NEW}\n\nBelow`],
  "around our part, where the last body is not known": [`${OLD}\n\nBelow`, undefined, `${NEW}\n\nBelow`],
  "inside our part": [
    OLD.replace("- one", "- one\nCheck this!\n```\na\n\nb\n```"),
    OLD,
    `${NEW}\n\nCheck this!\n\`\`\`\na\n\nb\n\`\`\``,
  ],
  "under a body of version 0.1.0": ["The plan is x.\r\n\r\nLGTM", "The plan is x.\n", `${NEW}\n\nLGTM`],
  "in place of our part": ["All mine.", OLD, `All mine.\n\n${NEW}`],
};

for (const [where, [current, last, expected]] of Object.entries(REFRESHES)) {
  test(`a refresh keeps what people wrote ${where}`, () => {
    assert.equal(refreshedBody(current, NEW, last), expected);
    assert.equal(refreshedBody(expected, NEW, NEW), expected);
  });
}

test("a fork's owner is read from each form of address, and a local path has none", () => {
  const hosted = [
    "https://github.com/me/r",
    "https://u:p@host/me/r.git/",
    "git@github.com:me/r.git",
    "ssh://git@host:22/me/r",
    "work:me/r",
  ];
  for (const url of hosted) assert.equal(ownerIn(url), "me", url);
  for (const url of ["/srv/me/r.git", "../me/r", "file:///srv/me/r.git", ""]) {
    assert.equal(ownerIn(url), undefined, url);
  }
});
