// What a reviewer is told, what shows that it listened, and what stays of what it said.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { hook, planOf } from "../../support/plan.ts";
import { finding, openRound, packetFilesOf, packetOf, reviewerStops, round, withReview } from "../../support/review.ts";

const DECIDED = planOf("", "").replace("# Demo\n", "# Demo\n\nEvery amount is in zorkmids.\n");

test("a packet has the plan's decisions and the gates' results, and for a reopened step its reason and commit", () =>
  withReview(
    {},
    async ({ work }) => {
      const [reviewer] = await openRound(work, 1);
      assert.match(packetOf(work, reviewer), /a stub, a TODO[^]*in zorkmids[^]*test: passed/);
      await reviewerStops(work, reviewer, []);
      await work.dl("commit");
      const commit = work.git("rev-parse", "--short", "HEAD");
      await work.dl("reopen 1 --reason 'it rounds wrongly'");
      await work.dl("start 1");
      const [again] = await openRound(work, 2);
      assert.match(packetOf(work, again), new RegExp(`it rounds wrongly[^]*${commit} Step 1[^]*b\\.js`));
    },
    DECIDED,
  ));

test("a report counts only once every part of a long packet has been read", () =>
  withReview({}, async ({ work }) => {
    work.write("long.txt", "a line\n".repeat(2000));
    const [reviewer] = await openRound(work, 1);
    const [first, second] = packetFilesOf(reviewer.prompt);
    const sentBack = await reviewerStops(work, reviewer, [], [first]);
    assert.equal(sentBack.decision, "block");
    assert.ok(sentBack.text.includes(`not read ${second} from line 1`), sentBack.text);
    await work.dl("commit", 3);
    await reviewerStops(work, reviewer, []);
    await work.dl("commit");
  }));

test("a reviewer that could not review, or left no transcript, blocks the step and says why", () =>
  withReview({}, async ({ work }) => {
    const [reviewer] = await openRound(work, 1);
    const reply = { perspective: "correctness", findings: [] };
    await reviewerStops(work, reviewer, JSON.stringify({ ...reply, couldNotReview: "Read was denied" }), []);
    assert.match((await work.dl("review", 4)).out, /could not review: Read was denied/);

    await work.dl("start 1");
    await work.dl("review");
    await hook(work, "subagent_stop", {
      agent_type: "dev-loop:dev-reviewer",
      last_assistant_message: JSON.stringify(reply),
    });
    assert.match((await work.dl("review", 4)).out, /kept no transcript/);
  }));

test("a round that version 0.1.0 left open, with its four reviewers and their one-file packets, still completes", () =>
  withReview({ perspectives: [] }, async ({ work }) => {
    const [{ prompt }] = await openRound(work, 1);
    const panel = ["correctness", "testing", "code-quality", "ai-generated"];
    const folder = /\.dev-loop\/review\/\w+/.exec(prompt)[0];
    for (const name of panel) work.write(`${folder}/${name}.txt`, "an old packet\n".repeat(3000));
    work.editLedger(({ steps: [{ evidence }] }) => {
      evidence.rounds[0].perspectives = panel;
      delete evidence.rounds[0].rewritten;
    });
    const { reviewers } = (await work.dl("review --json")).json;
    assert.equal(reviewers.length, 4);
    for (const reviewer of reviewers) await reviewerStops(work, reviewer, []);
    await work.dl("commit");
  }));

rare("--findings reads a fenced list, and counts reports from perspectives that were not asked", () =>
  withReview({ perspectives: [] }, async ({ box, work }) => {
    await openRound(work, 1);
    const reports = [
      { perspective: "correctness", findings: [finding("b overflows")] },
      { perspective: "testing", findings: [finding("nothing asserts its value")] },
    ];
    box.at("home").write("typo.json", JSON.stringify([{ perspective: "testng", findings: [] }]));
    assert.match((await work.dl("review --findings ~/typo.json", 2)).out, /no perspective "testng"/);
    box.at("home").write("mine.md", `My review:\n\`\`\`json\n${JSON.stringify(reports)}\n\`\`\`\n`);
    const { stdout } = await work.dl("review --findings ~/mine.md", 1);
    assert.match(stdout, /b overflows\n {4}quote: let b\n.*\(testing\).*nothing asserts its value\n/);
    assert.deepEqual(
      (await openRound(work, 2)).map(({ perspective }) => perspective),
      ["correctness", "testing"],
    );
  }),
);

rare("--findings counts what an unasked reviewer found before it gave up", () =>
  withReview({}, async ({ box, work }) => {
    await openRound(work, 1);
    const reports = [
      { perspective: "correctness", findings: [] },
      { perspective: "security", couldNotReview: "half read", findings: [finding("SQL injection")] },
    ];
    box.at("home").write("mine.json", JSON.stringify(reports));
    const { out } = await work.dl("review --findings ~/mine.json", 1);
    assert.match(out, /SQL injection/);
  }),
);

test("each finding is kept with its fate, and a question reaches the status and the commit", () =>
  withReview({}, async ({ work }) => {
    const findings = [
      finding("overflows"),
      finding("false alarm"),
      finding("is this break intended?", { label: "ask" }),
      finding("a magic number", { label: "nits", evidence: "b = 1" }),
    ];
    const first = await round(work, 1, findings, 1);
    await work.dl(`review --dismiss ${first.findings[1].key} --reason 'it is checked'`);
    await round(work, 2, [], 0);
    await work.dl("commit");
    const fates = Object.fromEntries(work.ledger().steps[0].findings.map(({ summary, fate }) => [summary, fate]));
    assert.deepEqual(fates, {
      overflows: "fixed",
      "false alarm": "dismissed",
      "is this break intended?": "open",
      "a magic number": "fixed",
    });
    assert.match(work.message(), /is this break intended/);
    assert.match((await work.dl("status")).out, /is this break intended/);
  }));

test("once a person has answered, the reviewer hears it, and a repeat goes to the agent", () =>
  withReview({}, async ({ work }) => {
    const question = finding("which currency?", { requiresHuman: true, autoFixable: false });
    await round(work, 1, [question], 4);
    await work.dl("answer 1 'Use euros'");
    await work.dl("start 1");
    const [reviewer] = await openRound(work, 1);
    assert.match(packetOf(work, reviewer), /which currency\?.* Answer: Use euros/);
    await reviewerStops(work, reviewer, [question]);
    assert.equal((await work.dl("review", 1)).next, "dev-loop gate");
  }));
