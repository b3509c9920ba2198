// Killed verbs, concurrent writers and a disk that refuses. `npm run test:long` kills 200 times.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { LONG, rare, skip, test } from "../../support/harness.ts";
import { assertDoneStepsVerified, seeded, WITNESS } from "../../support/invariants.ts";
import { commitFiles, LEDGER, planOf, startPlan, withPlan, workAt } from "../../support/plan.ts";
import { findProgram, makeRepo, withSandbox } from "../../support/sandbox.ts";

const PLAN = `---\nreview: { perspectives: [correctness] }\n---\n${planOf("", "", "")}`;
const REVIEWED = ["gate", "review", "review --findings ~/clean.json", "commit"];

/** One plan's life, through every verb that writes. A function is a person's edit in between. */
const LIFE = [
  [`init --plan ~/plan.md ${WITNESS}`],
  ["start 1", writes("one", "1"), "note first", ...REVIEWED],
  ["start 2", writes("two", "2"), "block --reason ask", "start 3", writes("three", "3"), "defer 3 --reason later"],
  [({ repo }) => commitFiles(repo, { base: "b" }), "start 2", "sync", "amend --plan ~/amended.md"],
  [({ work }) => commitFiles(work, { two: work.read("two") }), "recover", "waive review --reason x", "gate", "commit"],
  ["reopen 1 --reason again", ({ work }) => work.remove(LEDGER), "resume", "start 3", ...REVIEWED],
  ["start 1", writes("one", "11"), ...REVIEWED, "finish merge"],
].flat();

function writes(name, content) {
  return ({ work }) => work.write(name, content);
}

/** Runs the life, and calls `delay()` before each verb for the moment at which to kill it, if at all. Returns the kills. */
function live(delay) {
  return withSandbox(async (box) => {
    const repo = makeRepo(box);
    const work = workAt(repo.path(".worktrees/demo"), box.env);
    box.at("home").write("plan.md", PLAN);
    box.at("home").write("amended.md", PLAN.replace("do 3", "do three"));
    box.at("home").write("clean.json", '[{"perspective":"correctness","findings":[]}]');
    const killed = [];
    for (const [index, move] of LIFE.entries()) {
      if (typeof move === "function") {
        move({ repo, work });
        continue;
      }
      const where = move.startsWith("init") ? repo : work;
      const wait = delay(move);
      if (wait !== undefined) {
        const { child, ended } = where.launch(["sh", "-c", `exec dev-loop ${move}`]);
        await Promise.race([ended, sleep(wait)]);
        child.kill("SIGKILL");
        if ((await ended).code === null) killed.push(move.split(" ")[0]);
        if (work.has(LEDGER)) await assertDoneStepsVerified(box, work);
      }
      if (move !== "finish merge" || work.has(LEDGER)) await goOn(where, move);
      if (move === "finish merge") break;

      assert.equal(work.ledger().globalLearnings.length, LIFE.indexOf("note first") <= index ? 1 : 0);
    }
    assert.deepEqual(["one", "two", "three", "base"].map(repo.read), ["11", "2", "3", "b"]);
    assert.deepEqual(repo.git("log", "--format=%s").match(/^Step \d/gm), ["Step 1", "Step 3", "Step 2", "Step 1"]);
    return killed;
  });
}

/** Repeats the verb. Where it is refused, its `Next:` line must lead on. */
async function goOn(where, move) {
  let result = await where.sh(`dev-loop ${move}`);
  const said = [result.out];
  for (let tries = 0; result.code !== 0 && tries < 2; tries++) {
    said.push((await where.sh(result.next)).out);
    said.push((result = await where.sh(`dev-loop ${move}`)).out);
  }
  assert.equal(result.code, 0, `${move}:\n${said.join("---\n")}`);
}

test("a verb that is killed at any moment loses nothing, and the next command goes on", async () => {
  const random = seeded(Number(process.env.TEST_SEED ?? 20_261_225));
  const killed = [];
  const momentToKill = (move) => {
    if (!LONG && random() >= 0.12) return undefined;
    const usualMs = /^(?:init|sync|finish|commit)/.test(move) ? 600 : 250;
    return 50 + random() * usualMs;
  };
  while (killed.length < (LONG ? 200 : 1)) killed.push(...(await live(momentToKill)));
  console.log(`NOTE killed ${killed.length} times: ${[...new Set(killed)].join(", ")}`);
});

test("of twenty concurrent writers one is killed, and every acknowledged note is kept", () =>
  withPlan({}, async ({ work }) => {
    const writers = Array.from({ length: 20 }, (_, index) => work.launch(["dev-loop", "note", `note ${index}`]));
    const first = await Promise.race(writers.map(({ ended }, index) => ended.then(() => index)));
    writers[(first + 10) % 20].child.kill("SIGKILL");
    const results = await Promise.all(writers.map(({ ended }) => ended));
    const acknowledged = results.flatMap(({ code }, index) => (code === 0 ? [`note ${index}`] : []));
    assert.ok(acknowledged.length >= 19);
    assert.deepEqual(
      acknowledged.filter((note) => !work.ledger().globalLearnings.includes(note)),
      [],
    );
  }));

rare("ten plans in ten worktrees of one repository do not disturb each other", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    const each = async (_, index) => {
      const work = await startPlan(repo, planOf("").replace("Demo", `Plan ${index}`));
      await work.doStep({ [`file${index}`]: "x" });
      assert.equal(work.git("diff", "--name-only", "main", "HEAD"), `${work.planDoc}\nfile${index}`);
    };
    await Promise.all(Array.from({ length: 10 }, each));
    assert.deepEqual(
      (await repo.dl("status --json")).json.plans.map(({ percent }) => percent),
      Array(10).fill(100),
    );
  }),
);

test("a write that is cut short, as on a full disk, is a clear error and leaves the ledger whole", () =>
  withPlan({}, async ({ work }) => {
    const before = work.read(LEDGER);
    assert.match((await work.sh("ulimit -f 1; dev-loop note x", 4)).out, /Cannot run note: EFBIG: file too large/);
    assert.equal(work.read(LEDGER), before);
    await work.dl("note x");
  }));

const READ_ONLY = "a read-only folder is a clear error, while status still reads";
// Root writes anywhere, unless it gives that right up.
const unprivileged = process.getuid() === 0 ? findProgram("setpriv")?.concat(" --bounding-set=-dac_override") : "";
if (unprivileged === undefined) skip(READ_ONLY, "running as root, without setpriv");
else {
  test(READ_ONLY, () =>
    withPlan({}, async ({ work }) => {
      await work.sh("chmod a-w .claude", 0);
      const refused = await work.sh(`${unprivileged} dev-loop start`);
      await work.sh(`${unprivileged} dev-loop status && chmod u+w .claude`, 0);
      assert.equal(refused.code, 4, refused.out);
      assert.equal(work.statuses()[0], "pending");
      assert.match(refused.out, /Cannot run start: EACCES: permission denied.*\.claude/);
    }),
  );
}
