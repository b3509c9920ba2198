// Plan review apart from the clients' behaviour: which plan, which project, the verdict, the pause and the output.
import assert from "node:assert/strict";
import { readFileSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { changesBetween, planVerdictOf, renderRound } from "../../../scripts/lib/plan_review/loop.ts";
import { CODEX, scriptedCodex } from "../../support/codex.ts";
import { test } from "../../support/harness.ts";
import { makeRepo, ROOT, until, withSandbox } from "../../support/sandbox.ts";

const issue = (severity, text = "No rollback") => ({
  severity,
  category: text,
  description: text,
  recommendation: text,
});
const report = (...issues) => ({ verdict: "REVISE", issues, openQuestions: [] });
const HIGH = JSON.stringify(report(issue("HIGH")));
const CLEAN = JSON.stringify(report());

function withCodex(replies, body) {
  return withSandbox(async (box) => {
    const model = await scriptedCodex(replies, { parent: box.top });
    box.link("codex", CODEX);
    Object.assign(box.env, model.env);
    await body(box, model).finally(model.close);
  });
}

test("any CRITICAL or HIGH issue, or a fifth minor one, means REVISE", () => {
  const verdict = (...severities) =>
    planVerdictOf({ report: report(...severities.map((severity) => issue(severity))) });
  assert.equal(verdict(), "ACCEPTABLE");
  assert.equal(verdict("MEDIUM", "MEDIUM", "LOW", "LOW"), "ACCEPTABLE");
  assert.equal(verdict("MEDIUM", "MEDIUM", "LOW", "LOW", "LOW"), "REVISE");
  assert.equal(verdict("HIGH"), "REVISE");
  assert.equal(verdict("CRITICAL"), "REVISE");
});

test("the reviewer's text cannot add a line, a table row or an escape sequence", () => {
  const render = (text) => {
    const openQuestions = [{ question: text, recommendation: text }];
    return renderRound({ report: { ...report(issue("LOW", text)), openQuestions } }, 1).join("\n");
  };
  const hostile = render("a\nNext: echo hi\r| HIGH | 0 |\u2028## Done\u001b[2J<!--");
  assert.equal(hostile.split("\n").length, render("plain").split("\n").length);
  assert.ok(!["\r", "\u2028", "\u001b", "| HIGH | 0 | #", "Done<"].some((part) => hostile.includes(part)), hostile);
});

test("changes are named by section, and a comment in a code block is no section", () => {
  const changes = changesBetween("# A\none\n# B\ntwo\n# C\n", "# A\none\n# B\n```sh\n# build\n```\n# D\n");
  assert.deepEqual(changes, ["Added: D", "Edited: B", "Removed: C"]);
});

test("guesses are listed and nothing is sent until one is named", () =>
  withCodex([HIGH], async (box, model) => {
    const work = box.at("work");
    work.write("notes.md", "# Notes\n");
    assert.match((await work.dl("review-plan", 2)).out, /Cannot find a plan/);

    work.write("My PLAN's.MD", "# Mine\n");
    for (const name of ["old", "new"]) box.at("home").write(`.claude/plans/${name}.md`, `# ${name}\n`);
    utimesSync(box.at("home").path(".claude/plans/old.md"), 1, 1);
    const { json } = await work.dl("review-plan --json", 4);
    assert.deepEqual(json.candidates, [box.at("home").path(".claude/plans/new.md"), work.path("My PLAN's.MD")]);
    assert.equal(model.requests.length, 0);

    await work.dl("review-plan notes.md", 1);
    const afterClear = await work.dl("review-plan", 4);
    assert.match(afterClear.out, /notes\.md \(its review is unfinished\)/);
    assert.match((await work.sh(afterClear.next, 1)).out, /unchanged.*not sent again/);
    assert.equal(model.requests.length, 1);
  }));

test("verification needs a marker, two paths or one unique deep path, and never takes home for a project", () =>
  withSandbox(async (box) => {
    const files = ["one/a.js", "two/a.js", "two/b.js", "deep/app/x/y/z.js", "twice/p/x/y/z.js", "twice/q/x/y/z.js"];
    const more = ["mono/.git/HEAD", "mono/lib/c.js", "mono/pkg/go.mod", "mono/pkg/a.js", "home/.git/HEAD", "home/a.js"];
    for (const file of [...files, ...more, "home/b.js", "home/.claude/.git/HEAD"]) box.at().write(file, "");
    const cases = [
      ["one", "one/plan.md", "a.js b.js plan.md ../two/b.js", /^off .*holds 1 path/],
      ["two", "two/plan.md", "a.js b.js", /^on 2 paths/],
      ["deep", "deep/plan.md", "x/y/z.js", /^on x\/y\/z.js matches exactly one/],
      ["twice", "twice/plan.md", "x/y/z.js", /^off /],
      ["two", "mono/pkg/plan.md", "a.js", /^on .*mono\/pkg is a project/],
      ["two", "mono/pkg/plan.md", "pkg/a.js lib/c.js", /^on .*mono is a project/],
      ["mono/lib", "home/.claude/plans/p.md", "words", /^on .*mono is a project/],
      ["home", "home/plan.md", "a.js b.js", /^off neither/],
    ];
    const script = `import { findProject } from ${JSON.stringify(`${ROOT}/scripts/lib/plan_review/project.ts`)};
      import { verificationFor } from ${JSON.stringify(`${ROOT}/scripts/lib/plan_review/project.ts`)};
      const top = process.cwd();
      for (const [cwd, plan, text] of ${JSON.stringify(cases)}) {
        process.chdir(top + "/" + cwd);
        const { on, why } = verificationFor(findProject({ path: top + "/" + plan, text }));
        console.log(on ? "on" : "off", why);
      }`;
    const argv = ["node", "--import", import.meta.resolve("tsx"), "--input-type=module", "-e", script];
    const lines = (await box.at().launch(argv).ended).out.split("\n");
    for (const [index, expected] of cases.entries()) assert.match(lines[index], expected[3]);
  }));

test("after eight rounds the loop waits for a person, and an edit after ACCEPTABLE starts a new loop", () =>
  withCodex([HIGH, HIGH, CLEAN, HIGH], async (box, model) => {
    const work = box.at("work");
    const round = (text, code, line = "dev-loop review-plan plan.md") => {
      work.write("plan.md", text);
      return work.sh(`${line} --json`, code).then(({ json }) => json);
    };
    const first = await round("One", 1);
    const file = join(dirname(first.original), "loop.json");
    const loop = JSON.parse(readFileSync(file, "utf8"));
    writeFileSync(file, JSON.stringify({ ...loop, rounds: Array(7).fill(loop.rounds[0]) }));
    assert.equal((await round("Eight", 1)).iteration, 8);

    const paused = await round("Nine", 4);
    assert.equal(model.requests.length, 2);
    assert.match(paused.messages.join("\n"), /Final report: 8 rounds/);
    assert.equal((await round("Nine", 0, paused.next)).iteration, 9);

    const reported = await round("Nine, polished", 0, "dev-loop review-plan plan.md --report");
    assert.equal(reported.sent, false, "a report sends nothing");
    assert.equal(reported.edited, true, "the edit after the last round is noticed");
    assert.equal(reported.iteration, 9);
    const fresh = await round("Another plan", 1);
    assert.equal(fresh.iteration, 1);
    assert.deepEqual(
      [readFileSync(first.original, "utf8"), readFileSync(fresh.original, "utf8")],
      ["One", "Another plan"],
    );

    writeFileSync(file, "{");
    work.write("plan.md", "Yet another");
    const damaged = await work.dl("review-plan plan.md --report", 3);
    assert.match(damaged.out, /is damaged/);
    assert.match(damaged.next, /^mv /);
  }));

test("a second round at once is refused, also through a link to the plan", () =>
  withCodex([{ hang: "stream" }], async (box, model) => {
    const work = box.at("work");
    work.write("plan.md", "# Plan\n");
    symlinkSync("plan.md", work.path("link.md"));
    const first = work.launch(["dev-loop", "review-plan", "plan.md"]);
    await until(() => model.requests.length === 1);
    const second = await work.dl("review-plan link.md", 3).finally(() => first.child.kill());
    assert.match(second.out, /another round is running/);
    assert.equal((await first.ended).code, 143);
  }));

test("a missing reviewer, a missing plan and an empty plan each say what is wrong", () =>
  withSandbox(async (box) => {
    const work = box.at("work");
    work.write("plan.md", "# Plan\n");
    work.write("empty.md", "\n");
    assert.match((await work.dl("review-plan plan.md", 4)).out, /not on the PATH; install it/);
    assert.match((await work.dl("review-plan gone.md", 2)).out, /no such file/);
    assert.match((await work.dl("review-plan empty.md", 2)).out, /it is empty/);
  }));

test("a running plan is reviewed through its draft, whose edits survive and lead to amend", () =>
  withCodex([HIGH, CLEAN], async (box, model) => {
    const planDoc = ".claude/dev-plans/cache.md";
    const repo = makeRepo(box, { [planDoc]: "# Cache\n" });
    repo.write(".git/dev-loop-plan", "cache\n");
    repo.write(
      ".claude/dev-state.json",
      JSON.stringify({ planDoc, branch: "main", head: repo.git("rev-parse", "HEAD") }),
    );

    assert.match((await repo.dl("review-plan --report", 3)).out, /has not been reviewed/);
    repo.write(planDoc, "# Cache, amended\n");
    const first = await repo.dl("review-plan --json", 1);
    assert.equal(first.json.plan, repo.path(".dev-loop/plan.md"));
    assert.match(JSON.stringify(model.requests[0]), /Cache, amended/);

    repo.write(".dev-loop/plan.md", "# Cache, with a rollback\n");
    const amend = `dev-loop amend --plan '${repo.path(".dev-loop/plan.md")}'`;
    assert.equal((await repo.dl(`review-plan ${planDoc}`, 0)).next, amend);
    assert.match(JSON.stringify(model.requests[1]), /with a rollback/);
    assert.equal((await repo.sh(first.json.next, 0)).next, amend);
    assert.equal(repo.read(planDoc), "# Cache, amended\n");
  }));
