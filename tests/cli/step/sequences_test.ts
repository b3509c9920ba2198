// Over random sequences of verbs, edits and stray commits, no step is done with an unverified tree,
// and every `Next:` command is accepted. `npm run test:long` tries many more.
import assert from "node:assert/strict";
import fc from "fast-check";
import { LONG, test } from "../../support/harness.ts";
import { assertDoneStepsVerified, WITNESS } from "../../support/invariants.ts";
import { planOf, withPlan } from "../../support/plan.ts";

const VERBS = [
  "start",
  "start 1",
  "start 2",
  "start 3",
  "gate",
  "commit",
  "block --reason x",
  "defer 1 --reason x",
  "reopen 1 --reason x",
  "recover",
  "recover --adopt",
  "sync",
  "resume",
  "finish",
];
const MEDDLING = [
  "touch broken",
  "rm -f broken",
  "git add -A && git commit -qm stray",
  "git add -A && git commit -qm 'Step 1: Part 1'",
  "git commit -q --amend --allow-empty -m amended",
  "git reset -q --hard HEAD~",
  "git clean -qfdx",
  "git switch -q --detach",
  "cd ../.. && mktemp base.XXXXXX && git add -A && git commit -qm base",
];
const move = fc.oneof(
  { weight: 8, arbitrary: fc.constant("next") },
  { weight: 3, arbitrary: fc.constant("mktemp edit.XXXXXX") },
  { weight: 4, arbitrary: fc.constantFrom(...VERBS.map((verb) => `dev-loop ${verb}`)) },
  { weight: 3, arbitrary: fc.constantFrom(...MEDDLING) },
);

test("no sequence completes a step unverified, or suggests a command that is refused", async () => {
  let completed = 0;
  const play = (moves) =>
    withPlan({ plan: planOf("", "Depends on: 1", ""), flags: `--no-review ${WITNESS}` }, async ({ box, work }) => {
      const story = [];
      let next;
      for (const chosen of moves) {
        next ??= (await work.sh("dev-loop status")).next;
        const line = chosen === "next" ? next : chosen;
        if (line === "dev-loop finish merge") break;
        const result = await work.sh(line);
        story.push(`$ ${line}\n${result.out}`);
        const isOurs = line.startsWith("dev-loop");
        if (isOurs) assert.ok(result.next && result.code !== 70, story.join(""));
        // A gate may say no, and a person may be needed. Neither is a refusal.
        if (chosen === "next") assert.ok((isOurs ? [0, 1, 4] : [0]).includes(result.code), story.join(""));
        const implementing = chosen === "next" && result.out.includes("implement it");
        if (implementing) await work.sh("mktemp edit.XXXXXX", 0);
        next = isOurs ? result.next : undefined;
        if (isOurs && work.has(".claude/dev-state.json")) await assertDoneStepsVerified(box, work);
      }
      completed += Number(story.join("").includes("Committed"));
    });
  const options = { seed: Number(process.env.TEST_SEED ?? 1), numRuns: LONG ? 100 : 2, endOnFailure: true };
  await fc.assert(fc.asyncProperty(fc.array(move, { minLength: 25, maxLength: 25 }), play), options);
  assert.ok(completed > 0, "no sequence got as far as a commit");
});
