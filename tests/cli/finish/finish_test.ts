// Finishing a plan loses no work: not the user's in the main checkout, not what only the worktree holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";

const one = { plan: planOf("") };

test("merge lands on a dirty main checkout without touching its edits", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    assert.match((await work.dl("finish merge", 3)).out, /step 1 open/);
    await work.doStep({ "a.txt": "ours\n" });
    const mate = clone(box, "mate");
    commitFiles(mate, { remote: "x" });
    mate.git("push", "-q");
    commitFiles(repo, { local: "x" });
    repo.write("a.txt", "precious\n");
    repo.write("local", "also precious");
    const refused = await work.dl("finish merge", 4);
    assert.match(refused.out, /nothing was changed[^]*a\.txt/);
    assert.equal(refused.next, `git -C '${repo.dir}' status`);
    assert.equal(repo.read("a.txt"), "precious\n");

    repo.git("restore", "a.txt");
    assert.equal((await work.dl("finish merge")).next, `cd '${repo.dir}'`);
    assert.deepEqual(["a.txt", "remote", "local"].map(repo.read), ["ours\n", "x", "also precious"]);
    assert.equal(repo.git("stash", "list"), "");
    assert.ok(!work.has("."), "the worktree is removed");
  }));

test("what a clean filter hides in the base's checkout is kept before the merge replaces it", () =>
  withPlan({ ...one, files: { ".gitattributes": "*.nb filter=strip\n", "a.nb": "code\n" } }, async ({ repo, work }) => {
    await work.doStep({ "a.nb": "new code\n" });
    repo.git("config", "filter.strip.clean", "grep -v output");
    repo.write("a.nb", "code\noutput\n");
    repo.git("add", "a.nb");
    const folder = /Yours are kept in (.*)/.exec((await work.dl("finish merge")).stdout)[1];
    assert.equal(readFileSync(`${folder}/a.nb`, "utf8"), "code\noutput\n");
  }));

test("gates run on the merged result, which may be red where both sides were green", () =>
  withPlan({ ...one, flags: "--no-review --gate 'test=! ls ours theirs'" }, async ({ repo, work }) => {
    await work.doStep({ ours: "x" });
    commitFiles(repo, { theirs: "x" });
    repo.git("switch", "-qc", "elsewhere");
    assert.equal((await work.dl("finish merge", 1)).next, "dev-loop sync");
    work.git("mv", "ours", "renamed");
    await work.sh("dev-loop sync && dev-loop finish merge", 0);
    assert.equal(repo.git("ls-tree", "--name-only", "main"), ".claude\na.txt\nrenamed\ntheirs");
    assert.equal(repo.has("renamed"), false);
  }));

test("an untracked file, an unverified commit or a detached HEAD stops the removal", () =>
  withPlan(one, async ({ work }) => {
    await work.doStep({ b: "x" });
    work.write("notes.txt", "mine");
    assert.match((await work.dl("finish merge", 3)).out, /notes\.txt/);
    work.git("switch", "-q", "--detach");
    commitFiles(work, { "notes.txt": "mine" });
    assert.match((await work.dl("finish merge", 3)).out, /detached HEAD/);
    work.git("switch", "-qC", "dev-loop/demo");
    assert.match((await work.dl("finish merge", 3)).out, /stray commit/);
  }));

test("an ignored file and the ledger outlive the worktree", () =>
  withPlan({ ...one, files: { ".gitignore": ".env\n" } }, async ({ work }) => {
    await work.doStep({ b: "x" });
    work.write(".env", "TOKEN=changed");
    const { stdout } = await work.dl("finish merge");
    assert.equal(
      readFileSync(`${/Saved files that no commit holds in (.*): \.env$/m.exec(stdout)[1]}/.env`, "utf8"),
      "TOKEN=changed",
    );
    assert.equal(
      JSON.parse(readFileSync(`${/Archived .* in (.*)/.exec(stdout)[1]}/ledger.json`, "utf8")).steps[0].status,
      "done",
    );
  }));

test("discard lists what is at risk, and once confirmed leaves a ref with the uncommitted work", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    work.git("switch", "-q", "--detach");
    commitFiles(work, { c: "x" }, "On a detached HEAD");
    work.write(".env.local", "half done");
    const asked = await work.dl("finish discard", 4);
    assert.match(asked.out, /On a detached HEAD[^]*Step 1[^]*\.env\.local/);
    const { recoveryRef } = (await work.sh(`${asked.next} --json`, 0)).json;
    repo.git("gc", "-q", "--prune=now");
    assert.equal(repo.git("show", `${recoveryRef}:.env.local`), "half done");
    assert.match(repo.git("log", "--format=%s", recoveryRef), /On a detached HEAD\nStep 1/);
    assert.ok(!work.has("."), "the worktree is removed");
    assert.equal(repo.git("branch"), "* main");
  }));

test("after keep, commits are ordinary work, and a later merge gates them", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.sh("dev-loop defer 2 --reason 'next quarter' && dev-loop finish keep", 0);
    commitFiles(work, { broken: "" });
    assert.match((await work.dl("finish merge", 1)).next, /^dev-loop add /);
    assert.equal(work.ledger().closed.how, "keep");
    work.git("revert", "--no-edit", "HEAD");
    await work.dl("finish merge");
    assert.match(repo.read(work.planDoc), /deferred:\n +"2": next quarter/);
  }));

test("without gh, pr pushes the plan alone and says what to do", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { private: "x" });
    assert.match((await work.dl("finish pr")).out, /gh is not installed.*pull-request\.txt/);
    const mate = clone(box, "mate");
    mate.git("merge", "-q", "--no-ff", "origin/dev-loop/demo");
    assert.ok(mate.has("b"), "the step is pushed");
    assert.ok(!mate.has("private"), "the local base's own commit is not");
    mate.git("push", "-q");
    assert.match((await work.dl("finish merge")).out, /holds the branch already[^]*Removed the worktree/);
  }));

for (const closing of ["true", "dev-loop finish keep"]) {
  rare(`a note that is made after the last step and \`${closing}\` reaches the base`, () =>
    withPlan(one, async ({ repo, work }) => {
      await work.doStep({ b: "x" });
      await work.sh(`${closing} && dev-loop note 'late lesson' && dev-loop finish merge`, 0);
      assert.match(repo.git("log", "-1", "--format=%B"), /^Dev-Loop-Learning: late lesson$/m);
    }),
  );
}

rare("merge refuses where the base was renamed, and --base lands on the new name", () =>
  withPlan({ ...one, before: addOrigin }, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    repo.git("branch", "-m", "main", "trunk");
    assert.match((await work.dl("finish merge", 4)).out, /finish merge --base BRANCH/);
    await work.dl("finish merge --base trunk");
    assert.equal(repo.git("branch"), "* trunk");
    assert.equal(repo.read("b"), "x");
  }),
);

rare("merge asks a person where the base was deleted", () =>
  withPlan(one, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    repo.git("switch", "-qc", "other");
    repo.git("branch", "-D", "main");
    assert.match((await work.dl("finish merge", 4)).out, /no such branch here.*--base BRANCH/);
    assert.match((await work.dl("finish merge --base nowhere", 2)).out, /no other branch of that name/);
    assert.doesNotMatch(repo.git("branch"), /main/);
  }),
);

test("finish works from the main checkout, and leaves nothing to do there", () =>
  withPlan(one, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    const { next } = await repo.dl("finish");
    assert.equal(next, "dev-loop finish merge");
    assert.equal((await repo.sh(`${next} --json`, 0)).json.next, null);
    assert.equal(repo.read("b"), "x");
  }));

rare("a push that the remote refuses goes to a person, with git's words", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, work }) => {
    await work.doStep({ b: "x" });
    box.at("origin.git").write("hooks/pre-receive", "#!/bin/sh\necho 'not on a Friday'; exit 1\n", 0o755);
    const refused = await work.dl("finish pr", 4);
    assert.match(refused.out, /Cannot push[^]*not on a Friday/);
    assert.doesNotMatch(refused.next, /finish/);
  }),
);
