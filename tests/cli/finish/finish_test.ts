// Finishing a plan loses no work: not the user's in the main checkout, not what only the worktree holds.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { skip, test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";
import { findProgram } from "../../support/sandbox.ts";

const one = { plan: planOf("") };

test("merge brings in the remote and the local base, and lands on a dirty main checkout without touching its edits", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    assert.match((await work.dl("finish merge", 3)).out, /step 1 open/);
    await work.doStep({ "a.txt": "ours\n" });
    const mate = clone(box, "mate");
    commitFiles(mate, { remote: "x" });
    mate.git("push", "-q");
    commitFiles(repo, { local: "x" });
    repo.write("a.txt", "precious\n");
    repo.write("local", "also precious");
    assert.match((await work.dl("finish merge", 3)).out, /nothing was changed[^]*a\.txt/);
    assert.equal(repo.read("a.txt"), "precious\n");

    repo.git("restore", "a.txt");
    assert.equal((await work.dl("finish merge")).next, `cd '${repo.dir}'`);
    assert.deepEqual(["a.txt", "remote", "local"].map(repo.read), ["ours\n", "x", "also precious"]);
    assert.deepEqual([repo.git("stash", "list"), work.has(".")], ["", false]);
  }));

test("gates run on the merged result, which may be red where both sides were green; the base may be checked out nowhere", () =>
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

test("scenario 16: an untracked file, an unverified commit or a detached HEAD stops the removal; a changed .env is saved", () =>
  withPlan({ ...one, files: { ".gitignore": ".env\nnode_modules\n" } }, async ({ work }) => {
    await work.doStep({ b: "x" });
    work.write("notes.txt", "mine");
    assert.match((await work.dl("finish merge", 3)).out, /notes\.txt/);
    work.git("switch", "-q", "--detach");
    commitFiles(work, { "notes.txt": "mine" });
    assert.match((await work.dl("finish merge", 3)).out, /detached HEAD/);
    work.git("switch", "-qC", "dev-loop/demo");
    assert.match((await work.dl("finish merge", 3)).out, /stray commit/);
    await work.dl("recover --adopt");

    work.write(".env", "TOKEN=changed");
    work.write("node_modules/x/index.js", "");
    const { stdout } = await work.dl("finish merge");
    assert.equal(
      readFileSync(`${/Saved ignored files in (.*): \.env$/m.exec(stdout)[1]}/.env`, "utf8"),
      "TOKEN=changed",
    );
    assert.equal(
      JSON.parse(readFileSync(`${/Archived .* in (.*)/.exec(stdout)[1]}/ledger.json`, "utf8")).steps[0].status,
      "done",
    );
  }));

test("scenario 16: discard lists what is at risk, and once confirmed leaves a ref with the uncommitted work", () =>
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
    assert.deepEqual([work.has("."), repo.git("branch")], [false, "* main"]);
  }));

test("after keep, commits are ordinary work, and a later merge gates them; a late deferral reaches the base", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ b: "x" });
    await work.sh("dev-loop defer 2 --reason 'next quarter' && dev-loop finish keep", 0);
    commitFiles(work, { broken: "" });
    await work.dl("finish merge", 1);
    assert.equal(work.ledger().closed.how, "keep");
    work.git("revert", "--no-edit", "HEAD");
    await work.dl("finish merge");
    assert.match(repo.read(work.planDoc), /deferred:\n +"2": next quarter/);
  }));

test("without gh, pr pushes and says what to do; once that is merged elsewhere, finish cleans up", () =>
  withPlan({ ...one, before: addOrigin }, async ({ box, repo, work }) => {
    await work.doStep({ b: "x" });
    commitFiles(repo, { private: "x" });
    assert.match((await work.dl("finish pr")).out, /gh is not installed.*pull-request\.txt/);
    const mate = clone(box, "mate");
    mate.git("merge", "-q", "--no-ff", "origin/dev-loop/demo");
    assert.deepEqual([mate.has("b"), mate.has("private")], [true, false]);
    mate.git("push", "-q");
    assert.match((await work.dl("finish merge")).out, /holds the branch already[^]*Removed the worktree/);
  }));

/** Answers the three GraphQL calls of `gh pr create`, as the proxy for github.localhost. */
async function mockGitHub() {
  const created = [];
  const server = createServer(async (request, response) => {
    const { query, variables } = await json(request);
    const url = "http://github.localhost/o/r/pull/7";
    const nodes = created.map(({ headRefName }) => ({ url, state: "OPEN", baseRefName: "main", headRefName }));
    const repository = {
      id: "R",
      name: "r",
      owner: { login: "o" },
      defaultBranchRef: { name: "main" },
      viewerPermission: "WRITE",
    };
    let data = { repository: query.includes("PullRequestForBranch") ? { pullRequests: { nodes } } : repository };
    if (query.includes("PullRequestCreate")) {
      data = { createPullRequest: { pullRequest: { id: String(created.push(variables.input)), url } } };
    }
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ data }));
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const env = { GH_HOST: "github.localhost", GH_TOKEN: "dummy", GH_NO_UPDATE_NOTIFIER: "1" };
  return {
    created,
    env: { ...env, HTTP_PROXY: `http://127.0.0.1:${server.address().port}` },
    close: () => server.close(),
  };
}

const PR = "the real gh opens one pull request, whose title and body stay text";
const title = "--web $(id) `x` @file";
if (!findProgram("gh")) skip(PR, "gh is not installed");
else {
  test(PR, () =>
    withPlan(
      { plan: planOf("", "").replace("Demo", title).replace("Part 1", 'a | b"] --> <img>'), before: addOrigin },
      async ({ box, work }) => {
        box.link("gh", findProgram("gh"));
        work.git("remote", "add", "github", "http://github.localhost/o/r.git");
        await work.sh("dev-loop start && dev-loop note 'a\n## Forged' && dev-loop waive empty-diff --reason docs", 0);
        await work.sh("dev-loop gate && dev-loop commit && dev-loop defer 2 --reason later", 0);
        const github = await mockGitHub();
        try {
          assert.match((await work.dl("finish pr", 0, github)).out, /Pull request: .*pull\/7/);
          await work.dl("finish pr", 0, github);
          work.editLedger((ledger) => delete ledger.pullRequest);
          assert.match((await work.dl("finish pr", 0, github)).out, /Pull request: .*pull\/7/);
        } finally {
          github.close();
        }
        assert.deepEqual(
          github.created.map((request) => [request.title, request.baseRefName]),
          [[title, "main"]],
        );
        const { body } = github.created[0];
        assert.deepEqual(body.match(/(?<=^## ).*/gm), [
          "Steps",
          "Gates, on the merged result",
          "Waivers",
          "Deferred",
          "Learnings",
          "Graph",
        ]);
        assert.ok(body.includes('| a \\| b"\\] --\\> \\<img\\> |'));
        assert.ok(body.includes((await work.dl("status --graph --json")).json.graph));
        assert.match(body, /^ {2}s1\["Step 1: a #124; b#34;#93; --#62; #60;img#62; \(done\)"\]:::done$/m);
      },
    ),
  );
}
