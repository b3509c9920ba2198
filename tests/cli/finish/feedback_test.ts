// After `finish pr`, nothing reaches the pull request unchecked, and nothing that others pushed is lost.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, reviewedPlanOf, withPlan } from "../../support/plan.ts";
import { finding, reviewerStops } from "../../support/review.ts";

const BRANCH = "dev-loop/demo";
const TEST = 'test("it adds", () => {\n  assert.equal(add(1, 2), 3);\n});\n';

/** A plan of one step, pushed by `finish pr`. `pushed(...)` asks git about the remote. */
function afterPullRequest(flags, body) {
  return withPlan({ plan: planOf(""), before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ "a.test.js": TEST, b: "one\n" });
    await work.dl(`finish pr ${flags}`);
    const origin = box.at("origin.git");
    const pushedSubjects = () => origin.git("log", "--topo-order", "--format=%s", `main..${BRANCH}`).split("\n");
    const reviewer = () =>
      clone(box, "reviewer", "-b", BRANCH, "-c", "user.name=Reviewer", "-c", "user.email=r@example.invalid");
    await body({ repo, work, origin, pushedSubjects, reviewer });
  });
}

test("reopen opens the plan again, and a commit made meanwhile is no stray", () =>
  afterPullRequest("", async ({ repo, work, pushedSubjects }) => {
    repo.write(".dev-loop.yml", "signoff: true\n"); // Settings count before they are committed.
    commitFiles(work, { typo: "x" }, "Fix a typo");
    assert.equal((await work.dl("reopen 1 --reason feedback")).next, "dev-loop start 1");
    await work.doStep({ b: "two\n" });
    assert.match((await work.dl("finish pr")).out, /outside the steps.*\n {2}\w{7} Fix a typo\n/);
    assert.deepEqual(pushedSubjects(), ["Step 1: Part 1", "Fix a typo", "Step 1: Part 1"]);
    assert.match(work.read(".dev-loop/pull-request.txt"), /not signed off[^]*no automated review: Fix a typo/);
  }));

test("amend opens the plan again, and a dry run does not", () =>
  afterPullRequest("", async ({ work }) => {
    await work.dl("amend --plan - --dry-run", 0, { input: planOf("", "") });
    assert.equal(work.ledger().closed.how, "pr");
    assert.equal((await work.dl("amend --plan -", 0, { input: planOf("", "") })).next, "dev-loop start 2");
  }));

test("a plain commit that skips a test is not pushed until the test runs again, whatever steps follow it", () =>
  afterPullRequest("", async ({ work, pushedSubjects }) => {
    commitFiles(work, { "a.test.js": TEST.replace("test(", "test.skip(") }, "Quiet the test");
    await work.dl("add 'Something else'");
    await work.doStep({ c: "x" });
    const refused = await work.dl("finish pr", 4);
    assert.match(refused.out, /"it adds" is skipped/);
    assert.deepEqual(pushedSubjects(), ["Step 1: Part 1"]);

    const [need] = (await work.dl("report --json")).json.needsYou;
    assert.match(need.command, /^dev-loop waive skip:\w+ --plan-wide/);

    await work.sh(refused.next, 0);
    await work.doStep({ "a.test.js": TEST });
    await work.dl("finish pr");
    assert.equal(pushedSubjects().length, 4);
  }));

test("a secret that one plain commit adds and the next removes is not pushed, unless a squash leaves it behind", () =>
  afterPullRequest("", async ({ work, origin, pushedSubjects }) => {
    commitFiles(work, { ".env": "TOKEN=x\n" }, "Try it out");
    await work.sh("git rm -q .env && git commit -qm 'Tidy up'", 0);
    assert.match((await work.dl("finish pr", 4)).out, /\.env looks like a secret, in commit \w{7}\n.*--squash/);
    assert.deepEqual(pushedSubjects(), ["Step 1: Part 1"]);
    await work.dl("finish pr --squash");
    assert.equal(origin.git("log", "--all", "--", ".env"), "");
  }));

rare("trailers that were copied from the log exempt no commit, from the checks or from verify", () =>
  afterPullRequest("", async ({ work }) => {
    commitFiles(work, { ".env": "TOKEN=x\n" }, `Step 2: Feedback\n\nDev-Loop-Plan: ${work.planDoc}`);
    const { objections } = (await work.dl("finish merge --json", 4)).json;
    assert.match(objections[0].message, /\.env/);
    assert.equal((await work.dl("verify --json", 1)).json.commits.at(-1).state, "changed");
  }),
);

rare("a squash keeps the record of a commit that no step made", () =>
  afterPullRequest("", async ({ work }) => {
    commitFiles(work, { b: "unreviewed\n" }, "Quick fix");
    await work.dl("finish pr --squash");
    const [squash, ...others] = (await work.dl("verify --json", 1)).json.commits;
    assert.deepEqual([squash.state, squash.unreviewed, others], ["unverified", ["Quick fix"], []]);
  }),
);

test("finish merge takes in a suggestion that was applied on the remote", () =>
  afterPullRequest("", async ({ repo, reviewer }) => {
    const theirs = reviewer();
    commitFiles(theirs, { b: "mended\n" }, "Apply suggestion");
    theirs.git("push", "-q");
    await repo.dl("finish merge");
    assert.equal(repo.read("b"), "mended\n");
  }));

for (const how of ["pulled", "fetched by finish, beside a step of ours"]) {
  rare(`a colleague's reopen stops the merge: ${how}`, () =>
    withPlan({ before: addOrigin }, async ({ box, work }) => {
      await work.doStep({ b: "one\n" });
      work.git("push", "-qu", "origin", "HEAD");
      const theirs = clone(box, "colleague", "-b", BRANCH);
      await theirs.sh(
        "dev-loop resume --trust && dev-loop reopen 1 --reason twice && dev-loop handover && git push",
        0,
      );
      if (how === "pulled") {
        work.git("pull", "-q");
        assert.equal((await work.dl("start 2", 3)).next, "dev-loop resume");
        await work.dl("resume --trust");
      }
      await work.doStep({ c: "two\n" }, 2);
      assert.equal((await work.dl("finish merge", 3)).next, "dev-loop start 1");
      assert.equal(work.ledger().steps[0].reopened, "twice");
    }),
  );
}

rare("a step that a colleague has added is not lost in the merge of the two branches", () =>
  withPlan({ before: addOrigin }, async ({ box, work }) => {
    await work.doStep({ b: "one\n" });
    work.git("push", "-qu", "origin", "HEAD");
    const theirs = clone(box, "colleague", "-b", BRANCH);
    await theirs.sh(
      `dev-loop resume --trust && dev-loop add "Mind the user's cart" && dev-loop handover && git push`,
      0,
    );
    await work.doStep({ c: "two\n" });
    await work.sh((await work.dl("finish merge", 3)).next, 0);
    assert.equal(work.ledger().steps[2].title, "Mind the user's cart");
    await work.doStep({ d: "three\n" });
    await work.dl("finish merge");
  }),
);

rare("a squash records the commits from before the plan, and not a rebased commit of the plan file", () =>
  withPlan(
    {
      plan: planOf(""),
      before: (repo, box) => {
        addOrigin(repo, box);
        commitFiles(repo, { early: "" }, "Unpushed");
      },
    },
    async ({ box, work }) => {
      await work.doStep({ b: "one\n" });
      await work.sh("dev-loop note seen && dev-loop handover && dev-loop finish keep", 0);
      const theirs = clone(box, "colleague");
      commitFiles(theirs, { other: "" });
      theirs.git("push", "-q");
      work.git("pull", "-q", "--rebase", "origin", "main");
      await work.dl("finish pr --squash");
      assert.deepEqual((await work.dl("verify --json", 1)).json.commits[0].unreviewed, ["Unpushed"]);
    },
  ),
);

test("a step's commit that was amended is judged like a plain commit", () =>
  afterPullRequest("", async ({ work }) => {
    work.write("a.test.js", TEST.replace("test(", "test.only("));
    work.git("commit", "-qa", "--amend", "--no-edit");
    assert.match((await work.dl("finish pr", 4)).out, /"it adds" runs alone/);
  }));

rare("steps that someone has squashed by hand stay done", () =>
  afterPullRequest("", async ({ work, pushedSubjects }) => {
    work.git("commit", "-q", "--amend", "-m", "All in one");
    await work.dl("finish pr");
    assert.deepEqual(work.statuses(), ["done"]);
    assert.deepEqual(pushedSubjects(), ["All in one"]);
  }),
);

test("a reviewer's commit on the remote is taken in and checked", () =>
  afterPullRequest("", async ({ work, reviewer }) => {
    const mate = reviewer();
    commitFiles(mate, { broken: "" }, "Apply suggestion");
    mate.git("push", "-q");
    assert.match((await work.dl("finish pr", 1)).out, /the gates failed[^]*Apply suggestion/);
    assert.equal(work.ledger().closed.how, "pr");
  }));

rare("a reviewer's commit is merged with a step that was made meanwhile", () =>
  afterPullRequest("", async ({ work, reviewer, pushedSubjects }) => {
    const mate = reviewer();
    commitFiles(mate, { b: "suggested\n" }, "Apply suggestion");
    mate.git("push", "-q");
    await work.dl("add More");
    await work.doStep({ c: "x" });
    await work.dl("finish pr");
    assert.ok(pushedSubjects().includes("Apply suggestion"));
    assert.ok(pushedSubjects().includes("Step 2: More"));
  }),
);

test("a remote branch that someone else has rewritten is never overwritten", () =>
  afterPullRequest("", async ({ work, reviewer, pushedSubjects }) => {
    const mate = reviewer();
    mate.git("commit", "-q", "--amend", "-m", "Theirs now");
    mate.git("push", "-qf");
    assert.match((await work.dl("finish pr --squash", 4)).out, /was rewritten/);
    assert.deepEqual(pushedSubjects(), ["Theirs now"]);
  }));

test("pr --squash stays one commit through feedback, and credits a reviewer", () =>
  afterPullRequest("--squash", async ({ work, origin, reviewer, pushedSubjects }) => {
    assert.deepEqual(pushedSubjects(), ["Demo"]);
    const mate = reviewer();
    commitFiles(mate, { b: "suggested\n" }, "Apply suggestion");
    mate.git("push", "-q");
    await work.dl("add More");
    await work.doStep({ c: "x" });
    await work.dl("finish pr --squash");
    assert.deepEqual(pushedSubjects(), ["Demo"]);
    assert.equal(origin.git("show", `${BRANCH}:b`), "suggested");
    assert.match(work.message(), /- More\n[^]*- Apply suggestion\n[^]*^Co-authored-by: Reviewer/m);
    await work.dl("verify", 1);
    await work.dl("verify --rerun --allow-plain");
    const sizes = (await work.dl("report --json")).json.steps.map(({ change }) => change.files);
    assert.deepEqual(sizes, [2, 1]);
    await work.dl("finish pr");
    assert.match(work.read(".dev-loop/pull-request.txt"), /no automated review: Apply suggestion/);
  }));

rare("pr --squash makes the branch anew where someone has deleted it on the remote", () =>
  afterPullRequest("", async ({ work, origin, pushedSubjects }) => {
    origin.git("branch", "-D", BRANCH);
    await work.dl("finish pr --squash");
    assert.deepEqual(pushedSubjects(), ["Demo"]);
  }),
);

rare("pr --no-plan holds for later pushes too", () =>
  afterPullRequest("--no-plan", async ({ work, origin }) => {
    await work.dl("add More");
    await work.doStep({ c: "x" });
    await work.dl("finish pr");
    assert.equal(origin.git("ls-tree", "-r", "--name-only", BRANCH), "a.test.js\na.txt\nb\nc");
  }),
);

rare("sync works on a plan whose pull request is open, and leaves it closed", () =>
  afterPullRequest("", async ({ repo, work }) => {
    commitFiles(repo, { theirs: "x" });
    repo.git("push", "-q");
    assert.match((await work.dl("sync")).out, /Merged origin\/main/);
    assert.equal(work.ledger().closed.how, "pr");
  }),
);

rare("a closed plan can still be reviewed, and stays closed", () =>
  withPlan({ plan: reviewedPlanOf("") }, async ({ work }) => {
    await work.doStep({ "b.js": "let b\n" });
    await work.dl("finish keep");
    const [reviewer] = (await work.dl("review --dry-run --json")).json.reviewers;
    await reviewerStops(work, reviewer, [finding("b is never used")]);
    assert.match((await work.dl("review --dry-run", 1)).out, /b is never used/);
    assert.equal(work.ledger().closed.how, "keep");
  }),
);

rare("commits that the plan began on and the remote lacks are named, and new settings are called no weakening", () => {
  const before = (repo, box) => {
    addOrigin(repo, box);
    commitFiles(repo, { ".dev-loop.yml": "review: true\n" }, "Add the settings");
  };
  return withPlan({ plan: planOf(""), before }, async ({ work }) => {
    await work.doStep({ b: "one\n" });
    assert.match((await work.dl("finish pr")).out, /before the plan, which origin\/main lacks: Add the settings/);
    const body = work.read(".dev-loop/pull-request.txt");
    assert.match(body, /before this work began.*: Add the settings/);
    assert.match(body, /`.dev-loop.yml` is new/);
    assert.doesNotMatch(body, /loosened/);
    assert.match(body, /less than the project's own settings: the review is off/);
  });
});
