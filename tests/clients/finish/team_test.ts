// One pull request of a team with commitlint, a linear history and a template, from the plan to the squash upstream.
import assert from "node:assert/strict";
import { parse } from "yaml";
import { readOwn } from "../../support/docs.ts";
import { testWithGitHub } from "../../support/github.ts";
import { commitFiles, startPlan } from "../../support/plan.ts";
import { makeRepo, ROOT } from "../../support/sandbox.ts";

const COMMITLINT = `'${ROOT}/tests/clients/node_modules/.bin/commitlint' --cwd '${ROOT}/tests/clients' --extends @commitlint/config-conventional`;
const BRANCH = "feature/keep-the-cart";

const FILES = {
  ".dev-loop.yml": `gates: { test: "! test -e broken" }
review: false
history: linear
branch: "feature/{slug}"
commitSubject: "feat: {title}"
`,
  ".github/PULL_REQUEST_TEMPLATE.md": "## Risk\r\n\r\n- [ ] Tests pass\r\n- [ ] Tried on staging\r\n",
};

const PLAN = `---
closes: 412
---
# Keep the cart

Shoppers lose their cart when they sign in.

### Step 1 — Store the cart
- **Goal**: The cart survives a sign-in, also where the shopper has put it together in another browser and on another day.
- **Commit**: feat(cart): store the cart

### Step 2 — Expire old carts
- **Goal**: A cart is gone after 30 days.

### Step 3 — Explain it
- **Commit**: docs: explain the cart
`;

/** The documented workflow's scripts on a pull request, but for the install. Undefined where it passes the commits over. */
async function runWorkflow(ci, revision) {
  const { steps } = parse(/```yaml\n([^]*?)```/.exec(readOwn("docs/landing.md"))[1]).jobs.verify;
  const env = { BASE: "origin/main", GITHUB_OUTPUT: ci.path(".git/output") };
  ci.write(".git/output", "");
  await ci.sh(`git fetch -q && git checkout -q --detach ${revision} && ${steps[1].run}`, 0, { env });
  if (ci.read(".git/output") === "commit=\n") return undefined;
  return (await ci.sh(steps.at(-1).run.replace(/\$\{\{.*\}\}/, "--json"), 0, { env })).json.commits.map(
    ({ state }) => state,
  );
}

testWithGitHub(
  "a team's pull request, through feedback and a required check to its squash",
  async ({ box, github }) => {
    const repo = makeRepo(box, FILES);
    github.addRemote(repo, "origin", "team");
    repo.write(".git/hooks/commit-msg", `#!/bin/sh\n${COMMITLINT} < "$1"\n`, 0o755);
    const [mate, ci] = [github.clone("team", "mate"), github.clone("team", "ci")];
    const moveBase = (name) => {
      mate.git("switch", "-q", "main");
      commitFiles(mate, { [name]: "x" }, `fix: ${name}`);
      mate.git("push", "-q");
    };
    const pushed = () => repo.git("log", "--reverse", "--format=%s", `origin/main..origin/${BRANCH}`).split("\n");

    const work = await startPlan(repo, PLAN, "");
    assert.deepEqual(work.said.match(/^ {2}step \d: .*/gm), ["  step 2: feat: Expire old carts"]);
    await work.doStep({ "cart.js": "store\n" });
    await work.sh(
      "dev-loop start && echo 30 > days && dev-loop gate && dev-loop commit --subject 'feat: expire carts'",
      0,
    );
    await work.dl("defer 3 --reason 'The manual is moving'");

    moveBase("prices");
    const { template } = (await work.dl("finish --json")).json;
    await work.sh(`sed -i 's/\\[ \\] Tests/[x] Tests/' '${template}' && dev-loop finish pr`, 0);
    const line = ["feat(cart): store the cart", "feat: expire carts", "chore: update the plan"];
    assert.deepEqual(pushed(), line);
    const [pull] = github.pulls;
    assert.deepEqual([pull.title, pull.headRefName], ["feat: keep the cart", BRANCH]);
    assert.match(
      pull.body,
      /^## Risk\n\n- \[x\] Tests pass\n- \[ \] Tried on staging\n\n<!-- dev-loop: begin[^]*^Closes #412$/m,
    );

    pull.headRefOid = work.git("rev-parse", "HEAD");
    pull.threads = ["Name the 30", "Why 30?", "Handle an empty cart"].map((body, id) => {
      const comments = [{ author: { login: "lead" }, body, url: "" }];
      return { id: `t${id}`, path: "days", line: 1, isResolved: false, isOutdated: false, comments };
    });
    const workflowRun = { databaseId: 1, event: "pull_request", workflow: { name: "CI" } };
    pull.checks = {
      [pull.headRefOid]: [{ name: "e2e", conclusion: "FAILURE", databaseId: 7, checkSuite: { workflowRun } }],
    };
    github.logs[7] = "an empty cart throws\n";
    const { threads, checks } = (await work.dl("feedback --json")).json;
    assert.deepEqual([threads.length, checks[0].log], [3, "an empty cart throws"]);

    pull.body = pull.body.replace("[ ] Tried", "[x] Tried");
    await work.dl("add 'handle an empty cart' --goal 'An empty cart is stored like any other.'");
    await work.doStep({ "cart.js": "store, even if empty\n" });
    await work.dl("finish pr --title 'feat(cart): keep the cart'");
    assert.deepEqual(pushed(), [...line, "feat: handle an empty cart"]);
    assert.equal(pull.title, "feat(cart): keep the cart");
    assert.match(pull.body, /^## Risk[^]*\[x\] Tried on staging[^]*handle an empty cart/);
    assert.equal(pull.body.match(/## Risk/g).length, 1);
    await repo.sh(
      `git rev-list origin/main..${BRANCH} | while read c; do git log -1 --format=%B $c | ${COMMITLINT} --strict || exit; done`,
      0,
    );

    // Someone presses "Update branch".
    moveBase("taxes");
    await mate.sh(`git fetch -q && git switch -q ${BRANCH} && git merge -q --no-edit main && git push -q`, 0);
    assert.deepEqual(await runWorkflow(ci, `origin/${BRANCH}`), [
      "accepted",
      "accepted",
      "accepted",
      "verified",
      "accepted",
    ]);
    await mate.sh(
      "git switch -qc by-hand main && touch x && git add x && git commit -qm x && git push -q origin by-hand",
      0,
    );
    assert.equal(await runWorkflow(ci, "origin/by-hand"), undefined);

    await work.dl("finish pr");
    assert.deepEqual(pushed(), [...line, "feat: handle an empty cart"]);
    assert.doesNotMatch(pull.body, /outside the steps/);

    await mate.sh(`git switch -q main && git fetch -q && git merge -q --squash origin/${BRANCH}`, 0);
    mate.git("commit", "-qm", `${pull.title} (#1)`);
    mate.git("push", "-q", "origin", "main", `:${BRANCH}`);
    assert.match((await work.dl("finish merge")).out, /has landed[^]*Removed the worktree/);
    assert.equal(repo.git("branch", "--list", BRANCH), "");
  },
);
