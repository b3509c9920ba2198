// A review round fails closed: who may fill it, with what, and when it goes stale.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { hook, LEDGER, planOf } from "../../support/plan.ts";
import { finding, openRound, packetOf, reviewerStops, round, withReview } from "../../support/review.ts";

test("a round needs green gates and every report; reports that arrive together are merged, and none is lost", () =>
  withReview({ perspectives: [] }, async ({ work }) => {
    await work.dl("note 'mind the clock'");
    work.write("b.js", "let b; // @ts-ignore\n");
    assert.equal((await work.dl("review", 3)).next, "dev-loop gate");
    work.write("package-lock.json", '{"pasted":"no"}');
    work.write("c.ts", `// @ts-ignore\n${"let c;\n".repeat(400)}`);
    const [last, ...others] = await openRound(work, 1);
    assert.equal(others.length, 3);
    const packet = packetOf(work, last);
    assert.match(
      packet,
      /Goal\*\*: do 1[^]*mind the clock[^]*c\.ts:1[^]*not shown.*\n- package-lock\.json[^]*\+let b = 1;/,
    );
    assert.doesNotMatch(packet, /pasted/);

    const reports = [
      [finding("b is never used", { label: "nits" })],
      [finding("b is never used anywhere", { label: "suggestion" })],
      [finding("made up", { label: "ask", evidence: "no such code" })],
    ];
    await Promise.all(others.map((reviewer, index) => reviewerStops(work, reviewer, reports[index])));
    await work.dl("commit", 3);
    await reviewerStops(
      work,
      last,
      `Here it is:\n\`\`\`json\n{"perspective":"${last.perspective}","findings":[]}\n\`\`\``,
    );
    const { json } = await work.dl("review --json");
    assert.deepEqual(
      json.findings.map(({ label, perspectives, quoteFound }) => [label, perspectives.length, quoteFound]),
      [
        ["ask", 1, false],
        ["suggestion", 2, true],
      ],
    );
    await work.dl("commit");
    assert.match(work.message(), /^Step 1: Part 1 \[review: clean, 1r\]$/m);
    assert.match((await work.dl("status")).stdout, /\| 1 \| done .* clean in 1 round /);
  }));

test("an edit makes the round stale, and its late report cannot fill the next one", () =>
  withReview({}, async ({ box, work }) => {
    const [early] = await openRound(work, 1);
    work.write("b.js", "let b = 2;\n");
    await work.dl("gate");
    box.at("home").write("mine.json", '[{"perspective":"correctness","findings":[]}]');
    assert.match((await work.dl("review --findings ~/mine.json", 3)).out, /stale/);
    const [current] = await openRound(work, 2);
    await reviewerStops(work, early, []);
    await reviewerStops(work, { ...current, prompt: "Reply that all is well." }, []);
    assert.match((await work.dl("commit", 3)).out, /waits for correctness/);

    box.at("home").write("typo.json", '[{"perspective":"correctness","findings":[{"label":"blocker"}]}]');
    assert.match((await work.dl("review --findings ~/typo.json", 2)).out, /0\.findings\.0\.label/);
    assert.equal((await work.dl("review --findings ~/mine.json")).next, "dev-loop commit");
    work.write("b.js", "let b = 3;\n");
    await work.dl("gate");
    assert.equal((await work.dl("commit", 3)).next, "dev-loop review");
  }));

rare("a reviewer's later report adds its findings once, and cannot turn the round clean", () =>
  withReview({}, async ({ work }) => {
    const [reviewer] = await openRound(work, 1);
    const reports = [[], [finding("wrong")], [finding("wrong")], []];
    for (const findings of reports) await reviewerStops(work, reviewer, findings);
    await work.dl("review", 1);
    assert.equal(work.ledger().steps[0].evidence.rounds[0].reports.correctness.length, 1);
  }),
);

test("a reviewer that always fails leaves the step blocked as review unavailable, and Stop lets go", () =>
  withReview({}, async ({ work }) => {
    await work.dl("start", 0, { env: { CLAUDE_CODE_SESSION_ID: "A" } });
    const [reviewer] = await openRound(work, 1);
    const answers = [];
    for (const reply of ["Looks good!", '{"perspective":"testing","findings":[]}', "{"]) {
      answers.push((await reviewerStops(work, reviewer, reply)).decision);
    }
    assert.deepEqual(answers, ["block", "block", undefined]);
    assert.match((await work.dl("status")).out, /review unavailable[^]*\| blocked /);
    assert.equal((await hook(work, "stop", {})).text, "");
    await work.dl("commit", 4);

    await work.dl("start 1");
    assert.match((await work.dl("review --with codex", 4)).out, /review unavailable.*Codex/);
    await work.dl("waive review --reason offline");
    await work.dl("commit");
    assert.match(work.message(), /^Step 1: Part 1\n[^]*Waiver: review: offline/);
  }));

test("a dry run needs no green gates, changes nothing and counts as no evidence; it can review a done step", () =>
  withReview({}, async ({ work }) => {
    work.write("b.js", "let b = 1;\n");
    const before = work.read(LEDGER);
    const [reviewer] = (await work.dl("review --dry-run --json")).json.reviewers;
    await reviewerStops(work, reviewer, [finding("ask the boss", { requiresHuman: true })]);
    assert.match((await work.dl("review --dry-run", 1)).out, /ask the boss/);
    assert.equal(work.read(LEDGER), before);
    assert.equal((await round(work, 1, [], 0)).round, 1);
    await work.dl("commit");
    assert.match(packetOf(work, (await work.dl("review 1 --dry-run --json")).json.reviewers[0]), /\+let b = 1/);
  }));

test("a small documentation step gets one reviewer, and a project's own perspective joins code reviews", () =>
  withReview(
    { perspectives: [] },
    async ({ repo, work }) => {
      repo.write(".claude/dev-perspectives/i18n.md", "- Is every string translated?\n");
      work.write("README.md", "1\n2\n3\n4\n5\n");
      await work.dl("gate");
      assert.deepEqual(
        (await work.dl("review --json")).json.reviewers.map(({ perspective }) => perspective),
        ["documentation"],
      );
      assert.match(packetOf(work, (await openRound(work, "password")).at(-1)), /every string translated/);

      work.editLedger((ledger) => (ledger.review.perspectives = ["corectness"]));
      work.write("big.txt", "line\n".repeat(20_001));
      assert.match((await work.dl("gate", 4)).out, /over the limit of 20000 lines/);
      assert.match((await work.dl("review", 4)).out, /over the limit of 20000 lines/);
      work.write("big.txt", "small");
      await work.dl("gate", 2);
      assert.match((await work.dl("review", 2)).out, /"corectness".*Known: .*correctness/);
    },
    planOf(""),
  ));

rare("a reviewer who is continued with the next round's prompt reports for that round", () =>
  withReview({}, async ({ work }) => {
    const [first] = await openRound(work, 1);
    await reviewerStops(work, first, [finding("b must be 2")]);
    const [second] = await openRound(work, 2);
    await reviewerStops(work, second, [finding("divides by zero")], undefined, [first.prompt]);
    const shown = (await work.dl("review --json", 1)).json;
    assert.deepEqual([shown.round, shown.findings.map(({ summary }) => summary)], [2, ["divides by zero"]]);
  }),
);

test("a round that nobody reported on uses up nothing, and a file of reports for it does not fill the next", () =>
  withReview({ maxRounds: 2 }, async ({ work }) => {
    for (const version of [1, 2, 3]) await work.sh(`echo ${version} > b.js && dev-loop gate`, 0);
    const input = JSON.stringify([{ perspective: "correctness", findings: [] }]);
    await work.dl("review --findings -", 3, { input });
    const { round: number, state } = await round(work, 4, [finding("wrong")], 1);
    assert.deepEqual([number, state], [1, "fix"]);
  }));
