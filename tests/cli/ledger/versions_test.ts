// Files that earlier releases, and the original dev-loop plugin, have written still open whole.
// The samples are frozen: a new format version adds one, and never edits the others.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { settingsFrom } from "../../../scripts/lib/ledger/rules/settings.ts";
import { identifyLedger } from "../../../scripts/lib/ledger/rules/versions.ts";
import { parsePlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { newLedger, replay } from "../../../scripts/lib/step/rules/progress.ts";
import { test } from "../../support/harness.ts";
import { bash, LEDGER, withPlan, workAt } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const sample = (name) => readFileSync(`${ROOT}/tests/samples/formats/${name}`, "utf8");
const ORIGINAL = sample("original-ledger.json");
const PLAN = { ".claude/dev-plans/2026-05-01-search.md": sample("original-plan.md") };

test("a version 1 ledger opens with nothing dropped", () => {
  const opened = identifyLedger(sample("v1-ledger.json")).ledger;
  const assertHolds = (now, before, path) => {
    if (before === null || typeof before !== "object") return assert.equal(now, before, path);
    for (const [key, value] of Object.entries(before)) assertHolds(now[key], value, `${path}.${key}`);
  };
  assertHolds(opened, JSON.parse(sample("v1-ledger.json")), "ledger");
});

test("a ledger that names findings only in words gets them as fields", () => {
  const old = JSON.parse(sample("v1-ledger.json"));
  Object.assign(old.steps[1], {
    goal: "Resolve review finding f-0a1b2c of step 1: name it",
    blocked: { by: "review", tasks: ["[f-111aaa] a.js:1: why? (to fix)"] },
    answers: [
      { question: "[f-222bbb] which?; [f-333ccc] when?", answer: "euros" },
      { question: "see [f-444ddd]", answer: "no", findings: [] },
    ],
  });
  const { followsUp, blocked, answers } = identifyLedger(JSON.stringify(old)).ledger.steps[1];
  assert.deepEqual(followsUp, { finding: "f-0a1b2c", step: 1 });
  assert.deepEqual(blocked.findings, ["f-111aaa"]);
  assert.deepEqual(
    answers.map(({ findings }) => findings),
    [["f-222bbb", "f-333ccc"], []],
  );
});

test("a version 1 plan and its trailers give back the ledger's settings and progress", () => {
  const written = JSON.parse(sample("v1-ledger.json"));
  const plan = parsePlan(sample("v1-plan.md"));
  const rebuilt = newLedger(plan, settingsFrom(plan.frontMatter), { ...written, globalLearnings: [], waivers: [] });
  replay(rebuilt, plan, [
    { hash: written.head, date: "", parents: [], binding: "unbound", message: sample("v1-commit.txt") },
  ]);
  const facts = ({ gateCommands, gateOptions, review, globalLearnings, waivers, steps: [first, , third] }) =>
    JSON.stringify([
      gateCommands,
      gateOptions,
      review,
      globalLearnings,
      waivers,
      first.status,
      first.dismissed,
      first.verification.review.verdict,
      third.deferred,
    ]);
  assert.equal(facts(rebuilt), facts(written));
});

test("the original plugin's files are read as they are; the first write migrates the ledger whole, with a backup", () =>
  withSandbox(async (box) => {
    const work = workAt(makeRepo(box, PLAN).dir, box.env);
    work.write(LEDGER, `\uFEFF${ORIGINAL}`);
    work.write("src/search.js", "half done");
    const { json } = await work.dl("status --json");
    assert.deepEqual(
      [json.currentStep, json.percent, json.steps[0].verdict, json.next],
      [2, 33, "out-of-scope-followups", "dev-loop gate"],
    );
    assert.deepEqual([work.read(LEDGER), work.has(".git/dev-loop")], [`\uFEFF${ORIGINAL}`, false]);

    const { out } = await work.dl("start");
    assert.match(out, /検索が索引を使う[^]*全角に注意/);
    assert.equal(readFileSync(/kept at (.*)/.exec(out)[1], "utf8"), ORIGINAL);
    await work.sh("dev-loop gate && dev-loop commit", 0);
    const { version, somethingNew, review, baseline, steps, gateCommands, original } = work.ledger();
    assert.deepEqual(
      [version, somethingNew, review.tone, baseline.test, steps[0].phase, steps[2].reviewIds],
      [1, { kept: true }, "短く", "12 件成功", "基盤", ["R-4"]],
    );
    assert.deepEqual(
      [Object.keys(gateCommands), original.gateCommands.lint, review.perspectives.length],
      [["test"], "（なし）", 13],
    );
    assert.equal(work.git("log", "-1", "--format=%s"), "Step 2: 索引で探す");
    assert.equal((await bash(work, "git commit -m x")).decision, "deny");
  }));

test("a ledger that came with a clone runs nothing until it is trusted", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, { ...PLAN, [LEDGER]: ORIGINAL });
    const refused = await repo.dl("gate", 4);
    assert.match(refused.out, /gate test: ! test -e broken/);
    await repo.dl("resume", 4);
    await repo.sh(`${refused.next} && touch b && dev-loop gate && dev-loop commit`, 0);
  }));

test("a ledger from a newer version is refused, and not even resume replaces it", () =>
  withPlan({}, async ({ work }) => {
    work.editLedger((ledger) => (ledger.version = 2));
    for (const verb of ["status", "note x", "resume"]) {
      assert.match((await work.dl(verb, 3)).out, /version 2, from a newer dev-loop/);
    }
    assert.equal(work.ledger().version, 2);
  }));
