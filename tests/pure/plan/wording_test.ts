// A formatter's rewrite of a step is no edit, and every other difference is one.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { fingerprintOf } from "../../../scripts/lib/ledger/rules/evidence.ts";
import { amend } from "../../../scripts/lib/plan/rules/amend.ts";
import { wordingOf } from "../../../scripts/lib/plan/rules/changes.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { test } from "../../support/harness.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";
import { CLEAN, ledgerFor } from "./samples.ts";

const fence = (language, code) => `\`\`\`${language}\n${code}\n\`\`\``;

const UNTIDY = `### Step 1 — Price *all* items
* __Goal__: the price is \`base + fee * rate\`, for *each* item in snake_case, so 2 * 3 is 6 and the line is long enough to wrap
* Criteria:
    + [ ] a [link](docs/a.md) and a < b
    + 日本語とEnglish

1) one
1) two

Name|Value
-|:-:
a|\`b\`

***

~~~js
const price = {'base':1, fee : 'it\\'s'}
export const total = items => items.map(x => (x.a + x.b) * 2).filter(x => x.a && x.b || x.c % 2 + 1, someLongName, anotherLongName)
if (a) { return (b) }
~~~

${fence("json", '{"a":[1,2],\n"b":null}')}

${fence("yaml", "a:\n    b: 'x'\n    c: {d: 1}")}

${fence("python", "if a:\n    b()")}
`;

test("a real formatter's rewrite is no edit, however it is set", () =>
  withSandbox(async (box) => {
    const home = box.at("home");
    for (const options of [{}, { proseWrap: "always", printWidth: 40, singleQuote: true, semi: false, tabWidth: 4 }]) {
      home.write("plan.md", UNTIDY);
      home.write(".oxfmtrc.json", JSON.stringify(options));
      execFileSync(`${ROOT}/tests/node_modules/.bin/oxfmt`, ["plan.md"], {
        cwd: home.dir,
        env: box.env,
        stdio: "pipe",
      });
      assert.notEqual(home.read("plan.md"), UNTIDY);
      assert.equal(wordingOf(home.read("plan.md")), wordingOf(UNTIDY));
    }
  }));

test("a ticked box and a label's bold are no edit", () => {
  assert.equal(wordingOf("- **Goal:** a\n- [x] b"), wordingOf("Goal: a\n* [ ] b"));
});

test("an edit of punctuation or spacing alone is an edit", () => {
  const edits = [
    ["`base + fee * rate`", "`(base + fee) * rate`"],
    ["base + fee * rate", "(base + fee) * rate"],
    ["a * b", "a b"],
    ["a*b", "a_b"],
    ["`a_b`", "`ab`"],
    ["`_a`", "`*a`"],
    ["user_id", "userid"],
    ["`a || b`", "`a | b`"],
    ["1,000", "1000"],
    ["now here", "nowhere"],
    ["-5 degrees", "5 degrees"],
    ["- > 5 ms", "- 5 ms"],
    ["src/*.js", "src/**.js"],
    ["\\d+", "d+"],
    ["`'a'`", '`"a"`'],
    [fence("js", "a + b"), fence("js", "a - b")],
    [fence("js", "a || b"), fence("js", "a | b")],
    [fence("diff", "- a"), fence("diff", "+ a")],
  ];
  for (const [before, after] of edits) assert.notEqual(wordingOf(before), wordingOf(after), `${before} → ${after}`);
});

test("amend takes such an edit into the step, and makes its evidence stale", () => {
  const accepted = parseNewPlan(CLEAN.replace("one", "`a + b * c`"));
  const ledger = ledgerFor(accepted);
  const before = fingerprintOf(ledger, "tree", ledger.steps[0]);
  const changes = amend(ledger, parseNewPlan(CLEAN.replace("one", "`(a + b) * c`")), accepted, undefined);
  assert.equal(changes[0], "Changed step 1: First");
  assert.equal(ledger.steps[0].goal, "`(a + b) * c`");
  assert.notEqual(fingerprintOf(ledger, "tree", ledger.steps[0]), before);
});

test("amend takes in even an edit that could be a formatter's, unless the step is done", () => {
  const edits = [
    ["call __init__", "call **init**"],
    [fence("js", "a + b * c"), fence("js", "(a + b) * c")],
    [fence("sh", "echo '$A'"), fence("sh", 'echo "$A"')],
    [fence("python", "if a:\n  b\nc"), fence("python", "if a:\n  b\n  c")],
    [fence("js", "f(a)"), fence("js", "f('a')")],
    ["- a\n- b", "- a\n  - b"],
    ["1. a\n2. b", "- a\n- b"],
    [fence("js", "a\n++b"), fence("js", "a++\nb")],
  ];
  for (const [before, after] of edits) {
    const [accepted, revised] = [before, after].map((text) => parseNewPlan(CLEAN.replace("none", `none\n\n${text}`)));
    const ledger = ledgerFor(accepted);
    assert.equal(amend(ledger, revised, accepted, undefined)[0], "Changed step 1: First", after);
    assert.equal(ledger.steps[0].text, revised.steps[0].text);
  }
  const accepted = parseNewPlan(CLEAN);
  const ledger = ledgerFor(accepted);
  ledger.steps[0].status = "done";
  assert.deepEqual(amend(ledger, parseNewPlan(CLEAN.replace("- **", "* **")), accepted, undefined), []);
});

test("amend stores a ticked box or a blank line, and the step's evidence still counts", () => {
  const accepted = parseNewPlan(CLEAN.replace("none", "none\n- [ ] a"));
  const revised = parseNewPlan(CLEAN.replace("none", "none\n\n- [x] a"));
  const ledger = ledgerFor(accepted);
  const before = fingerprintOf(ledger, "tree", ledger.steps[0]);
  assert.deepEqual(amend(ledger, revised, accepted, undefined), []);
  assert.equal(ledger.steps[0].text, revised.steps[0].text);
  assert.equal(fingerprintOf(ledger, "tree", ledger.steps[0]), before);
});

test("amend names a change of the title, the background or the order", () => {
  const accepted = parseNewPlan(CLEAN);
  const [top, first, second, third] = CLEAN.split(/^(?=###)/m);
  const revised = parseNewPlan([top.replace("it", "all\n\nBecause."), second, first, third].join(""));
  assert.deepEqual(amend(ledgerFor(accepted), revised, accepted, undefined), [
    "Reordered the steps",
    "Changed the title: Fix all",
    "Changed the background",
  ]);
});
