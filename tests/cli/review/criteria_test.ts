// How each success criterion was checked: by a step's reviewer, and by the tester of the finished plan.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { planOf } from "../../support/plan.ts";
import { finding, packetOf, ranEntries, readEntries, reviewerStops, withReview } from "../../support/review.ts";

const PLAN = planOf("- **Success criteria**:\n  - [ ] it greets\n  - [ ] it shouts\n  - [ ] it whispers");
const met = (id, more = {}) => ({ id, met: true, evidence: "seen", ...more });
const reportOf = ({ perspective }, criteria, findings = []) => JSON.stringify({ perspective, findings, criteria });
const criteriaIn = async (work) => (await work.dl("report --json")).json.steps[0].criteria;
const statesIn = async (work) => (await criteriaIn(work)).map(({ state }) => state);

async function review(work, version, criteria, findings = []) {
  work.write("b.js", `let b = ${version};\n`);
  const [reviewer] = (await work.dl("gate --json")).json.reviewers;
  await reviewerStops(work, reviewer, reportOf(reviewer, criteria, findings));
}

/** A review of the whole plan in which the tester makes these calls. Returns its result. */
async function tryPlan(work, criteria, calls, code, meanwhile = () => {}) {
  const [reviewer, tester] = (await work.dl("review --branch --json")).json.reviewers;
  assert.deepEqual([reviewer.agent, tester.agent], ["dev-loop:dev-reviewer", "dev-loop:dev-tester"]);
  await reviewerStops(work, reviewer, []);
  meanwhile();
  await reviewerStops(work, { ...tester, calls }, reportOf(tester, criteria));
  return work.dl("review --branch --json", code);
}

function withDoneStep(body) {
  return withReview(
    {},
    async (context) => {
      await review(context.work, 1, [met("1.1")]);
      await context.work.dl("commit");
      return body(context);
    },
    PLAN,
  );
}

test("an unmet criterion blocks its step, and one that nobody spoke of is unchecked", () =>
  withReview(
    {},
    async ({ work }) => {
      await review(work, 1, [met("1.1"), met("1.2", { met: false }), met("9.9", { met: false })]);
      const { findings } = (await work.dl("commit --json", 3)).json;
      assert.deepEqual(
        findings.map(({ criterion }) => criterion),
        ["1.2"],
      );
      await review(work, 2, [met("1.1"), met("1.2"), met("1.3", { evidence: "" })]);
      await work.dl("commit");
      assert.deepEqual(await statesIn(work), ["reviewed", "reviewed", "unchecked"]);
      assert.match((await work.dl("finish")).stdout, /^3 criteria: 2 reviewed, 1 unchecked/);
    },
    PLAN,
  ));

test("only a call that the transcript holds counts, with its output from there, until the files change", () =>
  withDoneStep(async ({ work }) => {
    work.write(".dev-loop/try/shot.png", "picture");
    const calls = [
      ...ranEntries("node b.js", "hello"),
      ...ranEntries("node b.js --quiet", "Permission to use Bash has been denied.", true),
      ...readEntries(work.path(".dev-loop/try/shot.png"), ""),
    ];
    const claims = [
      met("1.1", { command: "node b.js", image: ".dev-loop/try/shot.png" }),
      met("1.2", { command: "node b.js --loud" }),
      met("1.3", { command: "node b.js --quiet" }),
    ];
    assert.match((await work.dl("finish")).stdout, /review --branch/);
    await tryPlan(work, claims, calls, 0);
    assert.match((await work.dl("review --branch")).stdout, /did not try:\n.*1\.2.*\n.*1\.3/);
    assert.doesNotMatch((await work.dl("finish")).stdout, /review --branch/);
    const [first] = await criteriaIn(work);
    assert.deepEqual([first.command, first.output], ["node b.js", "hello"]);
    assert.deepEqual(await statesIn(work), ["run", "unchecked", "unchecked"]);
    await work.dl("report --html .dev-loop/page.html");
    assert.ok(work.read(".dev-loop/page.html").includes(`data:image/png;base64,${btoa("picture")}`));

    await work.sh("dev-loop note later && dev-loop finish && dev-loop add More", 0);
    assert.equal((await statesIn(work))[0], "run");
    await work.dl("start");
    await review(work, 2, []);
    await work.dl("commit");
    assert.equal((await statesIn(work))[0], "reviewed");
  }));

test("what the tester found unmet stops the landing until a tester has seen it work", () =>
  withDoneStep(async ({ work }) => {
    const calls = ranEntries("node b.js --loud", "hello");
    const loud = (isMet) => [met("1.2", { met: isMet, command: "node b.js --loud" })];
    await tryPlan(work, loud(false), calls, 1);
    for (const [version, isMet] of [
      [2, null],
      [3, true],
    ]) {
      assert.equal((await statesIn(work))[1], "unmet");
      await work.dl("finish merge", 4);
      await work.dl(`add 'Try ${version}' --now`);
      await review(work, version, []);
      await work.dl("commit");
      await tryPlan(work, loud(isMet), calls, 0);
    }
    await work.dl("finish merge");
  }));

test("a tester who changes a tracked file has tried nothing", () =>
  withDoneStep(async ({ work }) => {
    const claims = [met("1.2", { command: "node b.js" })];
    await tryPlan(work, claims, ranEntries("node b.js", "HELLO"), 3, () => work.write("b.js", "mended"));
    assert.deepEqual(await statesIn(work), ["reviewed", "unchecked", "unchecked"]);
  }));

test("the last reviewer gets what correctness left open, and docs alone get no tester", () =>
  withReview(
    {},
    async ({ work }) => {
      work.write("notes.md", "text\n");
      const [reviewer] = (await work.dl("gate --json")).json.reviewers;
      await reviewerStops(work, reviewer, [finding("the date may be wrong", { label: "suggestion" })]);
      await work.dl("commit");
      const [last, ...others] = (await work.dl("review --branch --json")).json.reviewers;
      assert.deepEqual(others, []);
      assert.match(packetOf(work, last), /the date may be wrong/);
    },
    PLAN,
  ));
