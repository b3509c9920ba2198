// `report` finds its plan from anywhere, in every state of a plan's life, and its commands run from where it was asked.
import assert from "node:assert/strict";
import { readFileSync, rmSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { GATE, LEDGER, planOf, startPlan, withPlan } from "../../support/plan.ts";
import { makeRepo, ROOT, withSandbox } from "../../support/sandbox.ts";

const reportAt = async (where, slug = "") => (await where.dl(`report ${slug} --json`)).json;

async function blockNextStep(work, reason) {
  await work.dl("start");
  work.write("draft.txt", "one\ntwo\n");
  await work.dl(`block --reason '${reason}'`);
}

test("a plan worked by hand has its sizes and its needs, whose commands run from the main checkout", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ "a.txt": "changed\n", "b.txt": "new\n" });
    await blockNextStep(work, "Which port?");
    const before = work.read(LEDGER);
    const { steps, needsYou } = await reportAt(repo);
    assert.equal(work.read(LEDGER), before, "a report changes nothing");
    assert.deepEqual(steps[0].change, { files: 2, added: 2, removed: 1 });
    assert.deepEqual(steps[1].change, { files: 1, added: 2, removed: 0 });
    assert.match(
      (await repo.dl("report")).stdout,
      /^# Demo\n\n1 of 2 steps done\. 1 thing needs you\.\n\n1 criterion: 1 unchecked\.\n\n## Needs you\n/,
    );

    await repo.sh(needsYou[0].command.replace("<your answer>", "8080"), 0);
    const answered = await reportAt(work);
    assert.deepEqual(answered.needsYou, []);
    assert.deepEqual(answered.steps[1].change, steps[1].change, "parked edits have a size too");
  }));

test("a step in progress needs a person for as long as an objection stands", () =>
  withPlan({ files: { "a.test.js": 'test("adds", () => ok(add()));\n' } }, async ({ repo, work }) => {
    await work.dl("start");
    work.write("a.test.js", 'test.skip("adds", () => ok(add()));\n');
    await work.dl("gate", 4);
    assert.match((await repo.dl("status")).out, /^- demo .*: 1 thing needs you$/m);
    const [{ command }] = (await reportAt(work)).needsYou;
    await work.sh(command.replace("<why>", "obsolete"), 0);
    assert.deepEqual((await reportAt(work)).needsYou, []);
  }));

test("status counts what needs a person from the main checkout and from another plan's worktree", () =>
  withPlan({}, async ({ repo, work }) => {
    const other = await startPlan(repo, planOf(""), `${GATE} --no-review --slug other`);
    await blockNextStep(other, "Which port?");
    const fromMain = await repo.dl("status");
    assert.match(fromMain.out, /^- other .*: 1 thing needs you$/m);
    assert.equal(fromMain.next, "dev-loop report other");
    assert.match((await work.dl("status")).out, /^Also: other .*: 1 thing needs you$/m);
    assert.match((await other.dl("status")).out, /0%\. 1 thing needs you\n[^]*To answer: dev-loop answer 1 /);

    assert.match((await repo.dl("report", 3)).stderr, /name one of demo, other/);
    assert.equal((await reportAt(work, "other")).slug, "other");
    assert.match((await repo.dl("report otter", 2)).stderr, /plans are demo, other/);
  }));

test("a plan that has lost its worktree is reported from its backup", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ "b.txt": "b\n" });
    rmSync(work.dir, { recursive: true });
    const { steps, needsYou, next } = await reportAt(repo);
    assert.equal(steps[0].change.added, 1);
    assert.equal(needsYou[0].command, "dev-loop resume demo");
    assert.equal(next, "dev-loop resume demo");
  }));

test("a finished plan is reported from the archive, also once git has dropped its commits", () =>
  withPlan({ plan: planOf("") }, async ({ repo, work }) => {
    await work.doStep({ "b.txt": "b\n" });
    await work.dl("finish discard --yes");
    assert.equal((await reportAt(repo)).steps[0].change.added, 1);

    for (const ref of repo.git("for-each-ref", "--format=%(refname)", "refs/dev-loop").split("\n")) {
      repo.git("update-ref", "-d", ref);
    }
    repo.git("reflog", "expire", "--expire=now", "--all");
    repo.git("gc", "-q", "--prune=now");
    const { closed, steps, next } = await reportAt(repo, "demo --html report.html");
    assert.equal(closed, "discard");
    assert.equal(steps[0].change, null);
    assert.equal(next, null);
  }));

test("the ledger of version 0.1.0 is reported whole", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box);
    assert.match((await repo.dl("report", 3)).stderr, /there is no plan/);
    const sample = readFileSync(`${ROOT}/tests/samples/formats/v1-ledger.json`, "utf8");
    const old = JSON.parse(sample);
    repo.write(`.git/dev-loop/plans/${old.slug}/ledger.json`, sample);
    const { steps, runs } = await reportAt(repo, "--html report.html");
    const summary = ({ id, title, status, commit, dismissed }) => ({ id, title, status, commit, dismissed });
    assert.deepEqual(steps.map(summary), old.steps.map(summary));
    assert.deepEqual(runs, []);
  }));

test("the page names a secret, a lockfile, a binary and a huge file without their contents", () =>
  withPlan({ plan: planOf("", "- **Depends on**: none") }, async ({ work }) => {
    await work.dl("start");
    work.write(".env", "TOKEN=hunter2\n");
    work.write("package-lock.json", "lockfile line\n");
    work.write("image.bin", "\0binary line");
    work.write("huge.txt", "huge line\n".repeat(50_000));
    work.write("minified.txt", "one line ".repeat(100_000));
    work.git("mv", "a.txt", 'ä "b".txt');
    work.write("z.txt", "the last file\r\n");
    await work.dl("block --reason Wait");
    await work.dl("start 2");

    assert.doesNotMatch((await work.dl("report --html .dev-loop/report.html")).out, /Warning/);
    const page = work.read(".dev-loop/report.html");
    for (const text of [
      ".env",
      "package-lock.json",
      "image.bin",
      "huge.txt",
      "minified.txt",
      "a.txt → ä",
      "the last file<",
    ]) {
      assert.ok(page.includes(text), `the page has ${text}`);
    }
    assert.doesNotMatch(page, /hunter2|(?:lockfile|binary|huge|one) line/);

    assert.match((await work.dl("report --html report.html")).out, /could enter a commit/);
    assert.match((await work.dl("report --html .", 2)).stderr, /it is not a file/);
  }));
