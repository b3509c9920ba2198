// `resume` repairs a worktree that was moved, copied or pruned, and asks before it gives up on one.
import assert from "node:assert/strict";
import { basename } from "node:path";
import { rare, test } from "../../support/harness.ts";
import { GATE, withPlan, workAt } from "../../support/plan.ts";
import { makeRepo } from "../../support/sandbox.ts";

const WITH_SUBMODULE = {
  before(repo, box) {
    repo.git("config", "--global", "protocol.file.allow", "always");
    repo.git("submodule", "add", "-q", makeRepo(box, { f: "f" }, "lib").dir, "lib");
    repo.git("commit", "-qm", "Add lib");
  },
};
const COMMIT_IN_SUBMODULE = "dev-loop start && echo mine > lib/f && git -C lib commit -qam mine";

rare("a worktree that was moved elsewhere is taken back from inside it, and its submodule works again", () =>
  withPlan(WITH_SUBMODULE, async ({ box, repo, work }) => {
    await work.sh(`${COMMIT_IN_SUBMODULE} && mv "$PWD" '${box.top}/elsewhere'`, 0);
    const { json } = await workAt(box.at("elsewhere").dir, box.env).dl("resume --json");
    assert.equal(json.worktree, box.at("elsewhere").dir);
    assert.equal(box.at("elsewhere/lib").git("log", "-1", "--format=%s"), "mine");
    assert.doesNotMatch(repo.git("worktree", "list"), /prunable/);
  }),
);

test("unpushed submodule commits make resume ask, and come along into a recreated worktree", () =>
  withPlan(WITH_SUBMODULE, async ({ repo, work }) => {
    await work.sh(`${COMMIT_IN_SUBMODULE} && dev-loop gate && dev-loop commit`, 0);
    repo.remove(".worktrees");
    const asked = await repo.dl("resume", 4);
    assert.match(asked.out, /submodules have commits that are on no remote/);
    await repo.sh(asked.next, 0);
    assert.equal(work.read("lib/f"), "mine\n");
  }));

rare("a locked worktree that is out of reach is left on record, and works when it is back", () =>
  withPlan({}, async ({ box, repo, work }) => {
    await work.sh(`echo mine > b && git worktree lock . && mv "$PWD" '${box.top}/.unplugged'`, 0);
    assert.match((await repo.dl("resume", 4)).out, /it is locked/);
    await box.at().sh(`mv .unplugged '${work.dir}'`, 0);
    assert.match(work.git("status", "--short"), /\?\? b/);
  }),
);

test("a worktree on an absent drive is not replaced without asking", () =>
  withPlan({ flags: `${GATE} --no-review --worktree-dir ../drive/trees` }, async ({ box, repo }) => {
    await box.at().sh("mv drive .unplugged", 0);
    const asked = await repo.dl("resume", 4);
    assert.match(asked.out, /connects its drive/);
    assert.equal(asked.next, "dev-loop resume demo --recreate");
    await box.at().sh("mkdir -p drive/trees", 0); // An empty mount point.
    await repo.dl("resume", 4);
  }));

test("in a copy of the repository, verbs wait for resume, and the original stays as it is", () =>
  withPlan({}, async ({ box, repo, work }) => {
    await work.sh(`dev-loop start && echo mine > b && cp -a '${repo.dir}' '${box.top}/copy'`, 0);
    const listing = async () => (await repo.sh("find . -type f -printf '%p %s %T@\\n' | sort", 0)).stdout;
    const before = await listing();
    const copy = workAt(box.at("copy/.worktrees/demo").dir, box.env);
    await copy.sh((await copy.dl("gate", 3)).next, 0);
    await copy.sh("dev-loop gate && dev-loop commit", 0);
    assert.equal(box.at("copy").git("show", "dev-loop/demo:b"), "mine");
    assert.equal(await listing(), before);
  }));

rare("a copy of the repository gets a worktree of its own where the original's lies outside", () =>
  withPlan({ flags: `${GATE} --no-review --worktree-dir ../trees` }, async ({ box, repo, work }) => {
    await box.at().sh(`cp -a '${repo.dir}' copy`, 0);
    const { json } = await box.at("copy").dl("resume --json");
    assert.equal(json.worktree, box.at("copy/.worktrees/demo").dir);
    assert.equal(work.git("rev-parse", "--git-common-dir"), repo.path(".git"));
  }),
);

test("a pruned worktree is named and left with its edits, and the plan gets a new one", () =>
  withPlan({}, async ({ box, repo, work }) => {
    await work.sh(`dev-loop start && echo mine >> a.txt && mv '${repo.dir}' '${box.top}/moved'`, 0);
    box.at("moved").git("worktree", "prune");
    const pruned = workAt(box.at("moved/.worktrees/demo").dir, box.env);
    const resumed = await pruned.sh((await pruned.dl("status", 3)).next, 0);
    assert.ok(resumed.out.includes(`pruned the worktree ${pruned.dir}.`), resumed.out);
    assert.equal(pruned.read("a.txt"), "a\nmine\n");
    await box.at("moved/.worktrees/demo-2").sh("touch b && dev-loop gate && dev-loop commit", 0);
  }));

rare("a repository that is reached through a symlink has one plan, which finishes", () =>
  withPlan({}, async ({ box, repo, work }) => {
    await box.at().sh(`mv '${repo.dir}' real && ln -s real '${repo.dir}'`, 0);
    await work.doStep({ b: "x" });
    await work.doStep({ c: "x" });
    await repo.dl("finish merge");
    assert.equal(box.at("real").read("c"), "x");
    assert.equal(repo.git("worktree", "list").split("\n").length, 1);
  }),
);

test("edits made on another branch that block the way back are a person's task", () =>
  withPlan({}, async ({ work }) => {
    await work.doStep({ "a.txt": "step\n" });
    await work.sh("git switch -qc other main && echo mine > a.txt", 0);
    const stopped = await work.sh((await work.dl("status")).next, 4);
    assert.match(stopped.out, /Cannot go back to branch dev-loop\/demo[^]*a\.txt/);
    assert.equal(work.read("a.txt"), "mine\n");
  }));

test("a commit made on a detached HEAD is kept on the way back", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("git switch -q --detach && echo mine > a.txt && git commit -qam mine", 0);
    await work.sh((await work.dl("status")).next, 0);
    assert.equal(work.git("branch", "--show-current"), "dev-loop/demo");
    assert.match(work.git("log", "--all", "--format=%s"), /^mine$/m);
  }));

rare("in a spare copy of the worktree alone, resume asks, and leaves the original linked", () =>
  withPlan({}, async ({ box, work }) => {
    await work.sh(`dev-loop start && cp -a "$PWD" '${box.top}/spare'`, 0);
    const asked = await workAt(box.at("spare").dir, box.env).dl("resume", 4);
    assert.match(asked.out, /this is a copy of the worktree/);
    await box.at("spare").sh(asked.next, 0);
    await work.sh("touch b && dev-loop gate && dev-loop commit", 0);
  }),
);

for (const verb of ["mv", "cp -a"]) {
  rare(`a worktree beside the repository comes along with ${verb} of the folder around both`, () =>
    withPlan({ flags: `${GATE} --no-review --worktree-dir ../trees` }, async ({ box, repo, work }) => {
      await work.sh("dev-loop start && echo mine > b", 0);
      await box.at().sh(`mkdir -p there/too && ${verb} '${repo.dir}' trees there/too`, 0);
      const moved = box.at(`there/too/${basename(repo.dir)}`);
      assert.equal((await moved.dl("resume --json")).json.worktree, box.at("there/too/trees/demo").dir);
      await box.at("there/too/trees/demo").sh("dev-loop gate && dev-loop commit", 0);
      assert.equal(moved.git("show", "dev-loop/demo:b"), "mine");
    }),
  );
}

rare("from a branch that has no commit yet, Next: leads back to the plan's", () =>
  withPlan({}, async ({ work }) => {
    await work.sh("git switch -q --orphan pages", 0);
    await work.sh((await work.dl("status")).next, 0);
    await work.doStep({ b: "x" });
  }),
);
