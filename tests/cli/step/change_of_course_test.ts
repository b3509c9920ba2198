// A plan changes course and follows its base, and no edit is lost on the way.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { addOrigin, clone, commitFiles, planOf, withPlan } from "../../support/plan.ts";

const amend = (work, input, code = 0, flags = "") => work.dl(`amend --plan - ${flags}`, code, { input });

test("with three steps done, reopen 2, insert one and drop 5; ids, reasons and commits hold", () =>
  withPlan({ plan: planOf("", "", "Depends on: 2", "", "") }, async ({ work }) => {
    for (const name of ["x", "y", "z"]) await work.doStep({ [name]: name });
    const plan = work.read(work.planDoc);
    assert.match((await amend(work, plan.replace("do 2", "do it better"), 3)).next, /^dev-loop reopen 2/);
    assert.match((await amend(work, plan.replace(/### Step 1[^#]*/, ""), 3)).out, /Cannot drop step 1: it is done/);
    assert.match((await amend(work, plan.replace("Step 5", "Step 6"), 2)).out, /was step 5 and would become step 6/);

    assert.deepEqual((await work.dl("reopen 2 --reason 'wrong unit' --json")).json.flagged, [3]);
    const revised = plan
      .replace("do 2", "do it better")
      .replace("### Step 4", "### Step 6 — New\nGoal: more\n\n### Step 4")
      .replace(/### Step 5[^]*/, "");
    assert.match(
      (await amend(work, revised, 0, "--reason obsolete")).out,
      /Dropped step 5[^]*Changed step 2[^]*> .*do it better[^]*Added step 6/,
    );
    assert.match((await amend(work, plan, 2)).out, /id 5 belonged to a dropped step/);
    await work.doStep({ y: "again" });
    assert.deepEqual(
      work.ledger().steps.map(({ id, status }) => `${id} ${status}`),
      ["1 done", "2 done", "3 done", "6 pending", "4 pending"],
    );
    assert.equal(work.git("log", "--format=%s").replace(/: .*/g, ""), "Step 2\nStep 3\nStep 2\nStep 1\nBegin");
    assert.match(
      (await work.dl("status")).out,
      /step 2: wrong unit[^]*step 3: it was built on step 2[^]*step 5: Part 5; obsolete/,
    );
  }));

test("reformatting the plan changes nothing; a hand edit leads to amend, and makes the evidence stale", () =>
  withPlan({ plan: planOf("- [ ] a *criterion*\n- **Check**: `test -e b`", "") }, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 0);
    const plan = work.read(work.planDoc);
    work.write(
      work.planDoc,
      `${plan.replace("[ ] a *criterion*", "[x] a\n  _criterion_").replaceAll("- **", "* **")}`.replaceAll(
        "\n",
        "\r\n",
      ),
    );
    assert.equal((await work.dl("status")).next, "dev-loop commit");
    work.write(work.planDoc, plan.replace("`test -e b`", "`true`").replace("gates:", "gates:\n  lint: true"));
    const refused = await work.dl("commit", 3);
    assert.match(refused.out, /edited by hand \(step 1, gates\)/);
    assert.equal((await work.sh(refused.next, 0)).next, "dev-loop gate");
    assert.equal(work.ledger().gateCommands.lint, "true");
  }));

test("deferring a step, or leaving a blocked one, parks its edits; start brings them back; dropping it keeps them", () =>
  withPlan({ plan: planOf("", "", "") }, async ({ work }) => {
    await work.sh("dev-loop start && echo one > a.txt && echo KEY > .env && dev-loop defer 1 --reason later", 0);
    await work.sh("dev-loop start && echo two > two && dev-loop block --reason ask", 0);
    assert.deepEqual(
      [work.read("a.txt"), work.has(".env"), (await work.dl("status")).next],
      ["a\n", false, "dev-loop start 3"],
    );
    await work.doStep({ "a.txt": "three\n" }, "3");
    assert.equal(work.git("show", "--format=", "--name-only", "HEAD", "--", ":!.claude"), "a.txt");

    await work.dl("start 2");
    assert.equal(work.read("two"), "two\n");
    const { stdout } = await amend(work, work.read(work.planDoc).replace(/### Step 2[^#]*/, ""));
    assert.equal(work.git("show", `${/its edits are under (\S+)/.exec(stdout)[1]}:two`), "two");
    assert.match((await work.dl("start 1")).out, /conflicts to resolve in a\.txt/);
    assert.match(work.read("a.txt"), /<<<<<<<[^]*three[^]*one/);
    await work.dl("gate", 3);
    work.write("a.txt", "both\n");
    assert.match((await work.dl("gate", 4)).out, /\.env looks like a secret/);
  }));

test("start warns, offline, when the base has moved in a file that a step names; sync makes evidence stale", () =>
  withPlan({ plan: planOf("Files: `src/auth.js`"), before: addOrigin }, async ({ box, repo, work }) => {
    const mate = clone(box, "mate");
    commitFiles(mate, { "src/auth.js": "theirs", unrelated: "x" });
    mate.git("push", "-q");
    assert.doesNotMatch((await work.dl("start")).out, /Warning/);
    repo.git("fetch", "-q");
    assert.match(
      (await work.dl("start 1")).out,
      /origin\/main has moved in files that the plan touches: src\/auth\.js\./,
    );
    await work.sh("echo mine > b && dev-loop gate", 0);
    assert.equal((await work.dl("sync")).next, "dev-loop gate");
    assert.deepEqual(
      [work.read("b"), work.read("src/auth.js"), work.git("ls-tree", "HEAD", "b")],
      ["mine\n", "theirs", ""],
    );
  }));

test("a conflicted merge stays pending and is no stray, whether it is aborted, or resolved and committed by hand", () =>
  withPlan({}, async ({ repo, work }) => {
    await work.doStep({ "a.txt": "ours\n" });
    commitFiles(repo, { "a.txt": "theirs\n" });
    assert.match((await work.dl("sync", 3)).out, /conflicts in a\.txt[^]*Next: dev-loop sync/);
    work.git("merge", "--abort");
    await work.dl("sync", 3);
    work.git("add", "a.txt");
    await work.dl("sync", 3);
    assert.equal((await work.dl("start", 3)).next, "dev-loop sync");
    commitFiles(work, { "a.txt": "both\n", broken: "" }, "Merge by hand");
    await work.dl("sync", 1);
    work.remove("broken");
    assert.equal((await work.dl("sync")).next, "dev-loop start 2");
    assert.deepEqual(
      [work.git("rev-parse", "HEAD^2"), work.git("status", "--porcelain")],
      [repo.git("rev-parse", "main"), ""],
    );
  }));
