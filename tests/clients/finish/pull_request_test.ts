// A plan lives through its pull request. The real `gh` talks to a stand-in for GitHub.
import assert from "node:assert/strict";
import { testWithGitHub } from "../../support/github.ts";
import { commitFiles, planOf, startPlan } from "../../support/plan.ts";
import { makeRepo } from "../../support/sandbox.ts";

const SETTINGS = `gates:
  test: "! test -e broken"
review: false
commitSubject: "feat: {title}"
signoff: true
`;

const CART = `# Keep the cart

Shoppers lose their cart when they sign in.

### Step 1 — Store the cart
- **Goal**: the cart survives a sign-in
`;

async function donePlan(box, github, plan = planOf("")) {
  const repo = makeRepo(box);
  github.addRemote(repo, "origin", "team");
  const work = await startPlan(repo, plan);
  await work.doStep({ b: "one\n" });
  return { repo, work };
}

testWithGitHub(
  "two plans share one settings file, and one goes from pull request through feedback to cleanup",
  async ({ box, github }) => {
    const repo = makeRepo(box, { "a.txt": "a\n", ".dev-loop.yml": SETTINGS });
    github.addRemote(repo, "origin", "team");
    const cart = await startPlan(repo, CART, "");
    const other = await startPlan(repo, planOf(""), "");
    assert.deepEqual(other.ledger().gateCommands, { test: "! test -e broken" });
    await cart.doStep({ "cart.js": "store\n" });
    await other.doStep({ "other.js": "x\n" });

    assert.match((await cart.dl("finish pr --draft")).out, /Pull request: .*pull\/1\n[^]*`dev-loop add`/);
    const [pull] = github.pulls;
    assert.equal(pull.title, "feat: Keep the cart");
    assert.equal(pull.draft, true);
    assert.match(pull.body, /## Why\n\nShoppers lose their cart[^]*the cart survives a sign-in[^]*## Checks/);

    pull.body = `Screenshots follow.\r\n\r\n${pull.body.replaceAll("\n", "\r\n")}\r\n\r\nCloses #7`;
    cart.write("cart.js", "store and expire\n");
    await cart.sh("dev-loop add 'Expire old carts' --now && dev-loop gate && dev-loop commit", 0);
    await cart.dl("finish pr");
    assert.equal(github.pulls.length, 1);
    assert.match(pull.body, /^Screenshots follow\.\n[^]*Expire old carts[^]*\nCloses #7$/);
    assert.equal(pull.body.match(/## Why/g).length, 1);

    const maintainer = github.clone("team", "maintainer");
    const branch = cart.ledger().branch;
    commitFiles(maintainer, { "news.txt": "x\n" });
    maintainer.git("merge", "-q", "--squash", `origin/${branch}`);
    maintainer.git("commit", "-qm", "feat: keep the cart (#1)");
    commitFiles(maintainer, { "cart.js": "rewritten since\n" });
    maintainer.git("push", "-q", "origin", "main", `:${branch}`);
    repo.git("pull", "-q", "--prune", "origin", "main");

    assert.match((await cart.dl("status")).out, /has landed on origin\/main/);
    assert.match((await cart.dl("finish merge")).out, /has landed[^]*Removed the worktree/);
    assert.equal(repo.git("rev-parse", "main"), repo.git("rev-parse", "origin/main"));

    await repo.dl("finish merge --squash --no-plan");
    assert.match(repo.git("log", "-1", "--format=%B"), /^feat: Demo\n[^]*^Signed-off-by: Test/m);
    assert.equal(repo.git("diff", "--name-only", "origin/main", "main"), "other.js");
    await repo.dl("verify origin/main..main");
  },
);

testWithGitHub(
  "from a fork, the pull request names the fork's branch, and holds the upstream's base",
  async ({ box, github }) => {
    const repo = makeRepo(box);
    github.addRemote(repo, "origin", "me");
    github.addRemote(repo, "upstream", "them");
    const work = await startPlan(repo, planOf(""));
    await work.doStep({ b: "x" });
    const maintainer = github.clone("them", "maintainer");
    commitFiles(maintainer, { theirs: "x" });
    maintainer.git("push", "-q");

    await work.dl("finish pr");
    assert.equal(github.pulls[0].repositoryId, "them");
    assert.equal(github.pulls[0].headRefName, "me:dev-loop/demo");
    assert.ok(work.has("theirs"), "the upstream's base is merged in");

    maintainer.git("pull", "-q", "git@github.localhost:me/r.git", "dev-loop/demo");
    maintainer.git("push", "-q");
    assert.match((await work.dl("finish merge")).out, /upstream\/main holds the branch already/);
  },
);

testWithGitHub("a title that looks like a flag or a command stays text", async ({ box, github }) => {
  const title = "--web $(id) `x` @file";
  const { work } = await donePlan(box, github, planOf("").replace("Demo", title));
  await work.dl("finish pr");
  assert.equal(github.pulls[0].title, title);
});

testWithGitHub(
  "a pull request that the ledger does not know of is refreshed, not opened twice",
  async ({ box, github }) => {
    const { work } = await donePlan(box, github);
    await work.dl("finish pr");
    work.editLedger((ledger) => delete ledger.pullRequest);
    github.pulls[0].body = "Written by hand.";
    assert.match((await work.dl("finish pr")).out, /Pull request: .*pull\/1/);
    assert.equal(github.pulls.length, 1);
    assert.match(github.pulls[0].body, /^Written by hand\.\n[^]*## What changed/);
  },
);

testWithGitHub("a step that is open when the pull request is squashed gets a new one", async ({ box, github }) => {
  const { work } = await donePlan(box, github);
  await work.dl("finish pr");
  await work.dl("add 'One more thing'");
  const maintainer = github.clone("team", "maintainer");
  maintainer.git("merge", "-q", "--squash", "origin/dev-loop/demo");
  maintainer.git("commit", "-qm", "Demo (#1)");
  maintainer.git("push", "-q");
  github.pulls[0].state = "MERGED";

  await work.doStep({ c: "x" });
  assert.match((await work.dl("finish pr")).out, /Pull request: .*pull\/2/);
  assert.match(work.git("show", `HEAD:${work.planDoc}`), /One more thing/);
});

testWithGitHub(
  "GitHub's word counts where the pull request was edited and squashed under a new message",
  async ({ box, github }) => {
    const { repo, work } = await donePlan(box, github);
    await work.dl("finish pr");
    const maintainer = github.clone("team", "maintainer");
    commitFiles(maintainer, { b: "one, reworded\n" }, "Demo (#1)");
    maintainer.git("push", "-q");
    github.pulls[0].state = "MERGED";
    const before = repo.git("rev-parse", "main");
    assert.match((await work.dl("finish merge")).out, /pull\/1 was merged[^]*Removed the worktree/);
    assert.equal(repo.git("rev-parse", "main"), before);
  },
);

testWithGitHub(
  "where gh is not logged in, the branch is pushed and a person is told what to do",
  async ({ box, github }) => {
    const { work } = await donePlan(box, github);
    const refused = await work.dl("finish pr", 4, { env: { GH_TOKEN: undefined, GH_HOST: undefined } });
    assert.match(refused.stdout, /Pushed/);
    assert.match(refused.stderr, /Cannot open the pull request[^]*pull-request\.txt/);
    assert.equal(refused.next, "gh auth status");
  },
);
