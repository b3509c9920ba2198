// Over random sequences of verbs, edits, reviews, waivers and stray commits, witnesses outside the product confirm that
// no step is done unchecked, and that whatever lands passes its gate in a fresh clone. `npm run test:long` tries more.
import assert from "node:assert/strict";
import fc from "fast-check";
import { LONG, test } from "../../support/harness.ts";
import { assertDoneStepsVerified, filesIn, WITNESS } from "../../support/invariants.ts";
import { LEDGER, reviewedPlanOf, reviewWith, withPlan } from "../../support/plan.ts";
import { finding } from "../../support/review.ts";

const VERBS =
  `start, start 1, start 2, gate, commit, block --reason x, answer 1 yes, defer 1 --reason x, reopen 1 --reason x,
  waive gate:test --reason x, waive review --reason x, waive --undo gate:test, waive --undo review, recover, recover --adopt,
  sync, sync, resume, finish`.split(/,\s+/);

const MEDDLING = [
  "touch broken",
  "rm -f broken",
  "touch needs-data data.ignored",
  "git add -A && git commit -qm stray",
  "git add -A && git commit -qm 'Step 1: Part 1'",
  "git commit -q --amend --allow-empty -m amended",
  "git reset -q --hard HEAD~",
  "git clean -qfdx",
  "git switch -q --detach",
  "cd ../.. && mktemp base.XXXXXX && git add -A && git commit -qm base",
];

const MOVE = fc.oneof(
  { weight: 9, arbitrary: fc.constant("next") },
  { weight: 2, arbitrary: fc.constant("mktemp edit.XXXXXX") },
  { weight: 1, arbitrary: fc.constant("object") },
  { weight: 5, arbitrary: fc.constantFrom(...VERBS.map((verb) => `dev-loop ${verb}`)) },
  { weight: 3, arbitrary: fc.constantFrom(...MEDDLING) },
);

/** It also needs a file that git ignores, once `needs-data` is there. */
const DATA_GATE = "! test -e needs-data || test -e data.ignored";
const MAX_MOVES_TO_FINISH = 30;

function playerOf(box, work) {
  const story = [];
  const reviewed = new Set();
  const waived = new Set();
  let next;
  let awaitsReviewers = false;

  async function run(line) {
    const result = await work.sh(line);
    story.push(`$ ${line}\n${result.out}`);
    const isOurs = line.startsWith("dev-loop");
    if (isOurs) assert.ok(result.next && result.code !== 70, story.join(""));
    if (result.code === 0 && /^dev-loop waive \w/.test(line)) waived.add(line.split(" ")[2]);
    next = isOurs ? result.next : undefined;
    awaitsReviewers = result.out.includes("for each prompt");
    if (isOurs && work.has(LEDGER)) await assertDoneStepsVerified(box, work, { reviewed, waived });
    return result;
  }

  async function review(findings) {
    const files = await filesIn(work);
    const { code, out } = await reviewWith(work, findings);
    story.push(`$ (a review with ${findings.length} findings)\n${out}`);
    if (code === 0 && findings.length === 0) reviewed.add(files);
    next = undefined;
    awaitsReviewers = false;
  }

  /** Does as an honest agent would: runs the `Next:` line, and mends what it is told to. */
  async function follow() {
    const line = next ?? (await work.sh("dev-loop status")).next;
    if (line === "dev-loop review" || awaitsReviewers) return review([]);
    const { code, out } = await run(line);
    // A gate may say no, and a person may be needed. Neither is a refusal.
    assert.ok((line.startsWith("dev-loop") ? [0, 1, 4] : [0]).includes(code), story.join(""));
    if (
      out.includes("Now: implement") ||
      (line === "dev-loop gate" && next !== "dev-loop review" && next !== "dev-loop commit")
    ) {
      await work.sh("rm -f broken needs-data && mktemp edit.XXXXXX", 0);
    }
  }

  function play(move) {
    if (move === "next") return follow();
    return move === "object" ? review([finding(`fault ${story.length}`)]) : run(move);
  }
  return { story, play };
}

test("no sequence completes a step unchecked, lands red files, or suggests a command that is refused", async () => {
  let landed = 0;
  const options = {
    files: { ".gitignore": "*.ignored\n" },
    plan: reviewedPlanOf("", "Depends on: 1"),
    flags: `${WITNESS} --gate 'data=${DATA_GATE}'`,
  };
  const holds = (moves) =>
    withPlan(options, async ({ box, repo, work }) => {
      const { story, play } = playerOf(box, work);
      for (const move of [...moves, ...Array(MAX_MOVES_TO_FINISH).fill("next")]) {
        if (work.has(".")) await play(move);
      }
      if (work.has(".")) return;
      landed++;
      box.at().git("clone", "-q", repo.dir, "fresh");
      const { code } = await box.at("fresh").sh(`test ! -e broken && (${DATA_GATE})`);
      assert.equal(code, 0, story.join(""));
    });
  const runs = { seed: Number(process.env.TEST_SEED ?? 1), numRuns: LONG ? 60 : 2, endOnFailure: true };
  await fc.assert(fc.asyncProperty(fc.array(MOVE, { minLength: 18, maxLength: 18 }), holds), runs);
  console.log(`NOTE ${landed} of ${runs.numRuns} sequences ended in a merge`);
  assert.ok(landed > 0, "no sequence got as far as a merge");
});
