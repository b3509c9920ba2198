// Merges and adopted commits walk the same checks as a step, and no evidence vouches for another candidate.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";

const suite = (...tests) => `import { test } from "node:test";\n${tests.join("\n")}\n`;
const adds = 'test("adds numbers", () => { if (1 + 1 !== 2) throw 1; });';
const divides = 'test("divides by zero", () => { Number.isFinite(1 / 0); });';
const rounds = 'test("rounds half up", () => { Math.round(0.5); });';
const skipped = adds.replace("test(", "test.skip(");
const files = { "a.test.js": suite(adds) };

test("a test that is skipped to mend a merge needs a person, who can waive it outside a step", () =>
  withPlan({ files }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { broken: "" });
    await work.dl("sync", 1);
    work.remove("broken");
    work.write("a.test.js", suite(skipped));
    const [{ key }] = (await work.dl("sync --json", 4)).json.objections;
    await work.dl(`waive ${key} --plan-wide --reason agreed`);
    await work.dl("sync");
  }));

test("what the base itself has skipped is no weakening of the merge", () =>
  withPlan({ files }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { "a.test.js": suite(skipped), "test.pem": "theirs" });
    await work.dl("sync");
  }));

test("a conflict may be resolved by keeping both sides' tests, but not by dropping one", () =>
  withPlan({ files }, async ({ repo, work }) => {
    await work.doStep({ "a.test.js": suite(adds, divides) });
    commitFiles(repo, { "a.test.js": suite(adds, rounds) });
    await work.dl("sync", 3);
    work.write("a.test.js", suite(adds, divides));
    assert.match((await work.dl("sync", 4)).out, /rounds half up/);
    work.write("a.test.js", suite(adds, divides, rounds));
    await work.dl("sync");
  }));

test("a commit that skips a test, or adds a secret or a link out of the repository, is not adopted", () =>
  withPlan({ files }, async ({ work }) => {
    await work.sh("ln -s /usr/lib packages && git add packages", 0);
    commitFiles(work, { "a.test.js": suite(skipped), ".env": "KEY=1" });
    const { out } = await work.dl("recover --adopt", 4);
    for (const cause of [/a\.test\.js:2: .*skip/i, /\.env looks like a secret/, /packages is a link that leaves/]) {
      assert.match(out, cause);
    }
  }));

test("a finish's pass does not vouch for a merge that throws the base's changes away", () =>
  withPlan({ files, plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ "a.test.js": suite(adds, divides) });
    await work.dl("finish");
    const accepted = work.ledger().head;
    commitFiles(repo, { "a.test.js": suite(adds, rounds) });
    await work.dl("sync", 3);
    await work.sh("git checkout -q --ours a.test.js && git commit -qam Merge", 0);
    assert.match((await work.dl("sync", 4)).out, /rounds half up/);
    assert.equal(work.ledger().head, accepted);
  }));

test("an adopted commit's pass in the worktree does not stand in for the clean checkout at finish", () => {
  const flags = "--no-review --gate 'test=xargs cat < needs'";
  return withPlan({ files: { ".gitignore": "*.csv\n", needs: "" }, plan: planOf(""), flags }, async ({ work }) => {
    await work.doStep({ b: "x" });
    work.write("rates.csv", "");
    commitFiles(work, { needs: "rates.csv" });
    await work.dl("recover --adopt");
    assert.match((await work.dl("finish merge", 4)).out, /clean-checkout:test.*rates\.csv/);
  });
});

/** Version 0.1.0 stored only these fields. */
const asReleased = ({ fingerprint, tree, results, objections, remarks }) => ({
  fingerprint,
  tree,
  results,
  objections,
  remarks,
});

test("a step's evidence from version 0.1.0 is reused, but its finish's pass in the worktree is not", () =>
  withPlan({ plan: planOf("") }, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 0);
    work.editLedger(({ steps: [{ evidence }] }) => (evidence.gates = asReleased(evidence.gates)));
    assert.match((await work.dl("gate")).out, /reused/);
    await work.sh("dev-loop commit && dev-loop finish", 0);
    work.editLedger((ledger) => (ledger.checked = asReleased(ledger.checked)));
    assert.doesNotMatch((await work.dl("finish merge")).out, /reused/);
  }));
