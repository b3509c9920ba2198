// Work that has landed upstream is not landed a second time, and work that has not is never taken for landed.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, bash, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";

const BRANCH = "origin/dev-loop/demo";

function linesOf(changes = {}) {
  return Array.from({ length: 30 }, (_, index) => `${changes[index] ?? `line ${index}`}\n`).join("");
}

/** Two steps are pushed. Meanwhile the base has changed a line close to one of theirs. */
function withOpenPullRequest(body) {
  return withPlan(
    { plan: planOf("", ""), files: { text: linesOf() }, before: addOrigin },
    async ({ box, repo, work }) => {
      await work.doStep({ text: linesOf({ 5: "ours" }) });
      await work.doStep({ text: linesOf({ 5: "ours", 20: "ours too" }), b: "x\n" });
      await work.dl("finish pr");
      const mate = clone(box, "mate");
      commitFiles(mate, { text: linesOf({ 7: "theirs" }) });
      await body({ repo, work, mate });
    },
  );
}

const SQUASH = `git merge -q --squash ${BRANCH}`;
const LANDINGS = {
  "a merge": `git merge -q --no-edit ${BRANCH}`,
  "a rebase": `git cherry-pick main..${BRANCH}`,
  "a squash under a new message, without the plan file": `${SQUASH} && git rm -qrf .claude && git commit -qm Squashed`,
  "a squash with the steps' messages and a reviewer's edit": `${SQUASH} && echo y > b && git commit -qa --no-edit`,
};

for (const [how, line] of Object.entries(LANDINGS)) {
  test(`after ${how}, status says that the work has landed, and merge only cleans up`, () =>
    withOpenPullRequest(async ({ repo, work, mate }) => {
      await mate.sh(line, 0);
      commitFiles(mate, { text: "all rewritten since\n" });
      mate.git("push", "-q");
      repo.git("fetch", "-q");
      const status = await work.dl("status");
      assert.match(status.out, /has landed on origin\/main/);
      const before = repo.git("rev-parse", "main");
      assert.match((await work.sh(status.next, 0)).out, /Removed the worktree/);
      assert.equal(repo.git("rev-parse", "main"), before);
    }));
}

rare("a maintainer's commit on the branch is no landing, and its squash is one", () =>
  withOpenPullRequest(async ({ repo, work, mate }) => {
    await mate.sh("git switch -q dev-loop/demo && echo y > b && git commit -qam Suggestion && git push -q", 0);
    repo.git("fetch", "-q");
    assert.doesNotMatch((await work.dl("status")).out, /has landed/);
    await mate.sh("echo z > b && git commit -qam Another && git push -q && git switch -q main", 0);
    await mate.sh(`${SQUASH} && git commit -qm Squashed && git push -q`, 0);
    assert.equal((await work.dl("finish --json")).json.landed, true);
  }),
);

test("one step of two on the base is no landing", () =>
  withOpenPullRequest(async ({ work, mate }) => {
    await mate.sh(`git cherry-pick ${BRANCH} && git push -q`, 0);
    assert.equal((await work.dl("finish --json")).json.landed, false);
  }));

rare("a commit that undoes part of the work after the squash has not landed", () =>
  withOpenPullRequest(async ({ repo, work, mate }) => {
    await mate.sh(`${SQUASH} && git commit -q --no-edit && git push -q`, 0);
    repo.git("fetch", "-q");
    work.git("rm", "-q", "b");
    work.git("commit", "-qm", "Drop b");
    assert.doesNotMatch((await work.dl("status")).out, /has landed/);
  }),
);

test("once the work has landed, nothing opens the plan again and pr pushes nothing", () =>
  withOpenPullRequest(async ({ work, mate }) => {
    await mate.sh(`${SQUASH} && git commit -qm Squashed && git push -q origin main :dev-loop/demo`, 0);
    assert.equal((await work.dl("add More", 3)).next, "dev-loop finish merge");
    assert.match((await bash(work, "dev-loop finish merge")).text, /landed on origin\/main, so it only cleans up/);
    assert.match((await work.dl("report")).out, /has landed on origin\/main[^]*Next: dev-loop finish merge/);
    work.write("loose", "x");
    assert.match((await work.dl("add More --now", 4)).out, /has landed.*uncommitted changes/);
    work.remove("loose");
    assert.deepEqual(work.statuses(), ["done", "done"]);
    assert.equal((await work.dl("finish pr")).next, "dev-loop finish merge");
    assert.equal(mate.git("ls-remote", "origin", "dev-loop/demo"), "");
  }));
