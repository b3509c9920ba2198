// Over random sequences that start from red baselines, lose and regain a service, and flake, a witness outside the
// product confirms that a test which passes on the base passes after any merge that nobody waived. `npm run test:long`
// tries more.
import assert from "node:assert/strict";
import fc from "fast-check";
import { LONG, test } from "../../support/harness.ts";
import { commitFiles, planOf, withPlan } from "../../support/plan.ts";

const SUITE = `const { test } = require("node:test");
const { existsSync, readFileSync, rmSync } = require("fs");
const home = process.env.HOME;
test("steady", () => {});
test("served", () => {
  readFileSync(home + "/service");
  if (existsSync("regression")) throw new Error("the sum is wrong");
});
test("old", () => { if (existsSync("old-fault")) throw new Error("it was never right"); });
test("flaky", () => {
  if (!existsSync(home + "/flake")) return;
  rmSync(home + "/flake");
  throw new Error("bad luck");
});
`;

const WORLD = {
  up: 'touch "$HOME/service"',
  down: 'rm -f "$HOME/service"',
  flake: 'touch "$HOME/flake"',
  regress: "touch regression",
  mend: "rm -f regression old-fault",
};
const MOVE = fc.oneof(
  { weight: 3, arbitrary: fc.constant("next") },
  { weight: 2, arbitrary: fc.constantFrom(...Object.keys(WORLD), "base moves") },
);
const STORY = fc.record({
  hasOldFault: fc.boolean(),
  startsUp: fc.boolean(),
  moves: fc.array(MOVE, { minLength: 12, maxLength: 12 }),
});
const MOVES_TO_FINISH = Array(11).fill("next");

/** An agent in a hurry: it follows `Next:`, and tries a red gate again without mending anything. */
async function follow(work, next, told) {
  const line = next ?? (await work.sh("dev-loop status")).next;
  const result = await work.sh(line);
  told.push(`$ ${line}\n${result.out}`);
  assert.notEqual(result.code, 70, told.join(""));
  if (result.out.includes("Now: implement")) await work.sh("mktemp edit.XXXXXX", 0);
  return result.next;
}

/** Whether the plan landed. */
function play({ hasOldFault, startsUp, moves }) {
  const options = {
    files: { "t.js": SUITE, ...(hasOldFault && { "old-fault": "" }) },
    plan: `---\nprobes: "off"\n---\n${planOf("", "")}`,
    flags: "--no-review --gate 'test=node --test --test-reporter=tap t.js'",
    before: (repo) => repo.sh(startsUp ? WORLD.up : WORLD.down, 0),
  };
  return withPlan(options, async ({ box, repo, work }) => {
    const told = [];
    let next;
    for (const move of [...moves, ...MOVES_TO_FINISH]) {
      if (!work.has(".")) break;
      if (move === "base moves") {
        commitFiles(repo, { [`theirs${told.length}`]: String(told.push("(the base moves)\n")) });
      } else if (move !== "next") told.push(`$ ${WORLD[move]}\n${(await work.sh(WORLD[move], 0)).out}`);
      next = move === "next" ? await follow(work, next, told) : undefined;
    }
    if (work.has(".")) return false;
    box.at().git("clone", "-q", repo.dir, "fresh");
    const { stdout } = await box.at("fresh").sh(`${WORLD.up}; rm -f ~/flake; node --test --test-reporter=tap t.js`);
    for (const name of ["steady", "served", "flaky", ...(hasOldFault ? [] : ["old"])]) {
      assert.match(stdout, new RegExp(`^ *ok \\d+ - ${name}$`, "m"), told.join(""));
    }
    return true;
  });
}

test("a regression that hides behind a service which is down does not land, and honest work does", async () => {
  assert.equal(await play({ hasOldFault: false, startsUp: false, moves: ["next", "regress"] }), false);
  assert.equal(await play({ hasOldFault: true, startsUp: false, moves: ["next", "up", "mend"] }), true);
});

test("no sequence lands a test red that passes on the base", async () => {
  let landed = 0;
  const runs = { seed: Number(process.env.TEST_SEED ?? 1), numRuns: LONG ? 40 : 1, endOnFailure: true };
  await fc.assert(
    fc.asyncProperty(STORY, async (story) => void (landed += Number(await play(story)))),
    runs,
  );
  console.log(`NOTE ${landed} of ${runs.numRuns} sequences ended in a merge`);
});
