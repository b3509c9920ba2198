// Trailers vouch only for the files that they were written for: here, and in a clone.
import assert from "node:assert/strict";
import { mkdtempSync } from "node:fs";
import { join } from "node:path";
import { rare, test } from "../../support/harness.ts";
import { commitFiles, GATE, reviewedPlanOf, reviewWith, withPlan, workAt } from "../../support/plan.ts";

const CODE = "if admin:\n    log()\n    grant()\n";
const DEDENTED = "if admin:\n    log()\ngrant()\n";

async function inClone(box, work) {
  const copy = workAt(mkdtempSync(join(box.top, "clone-")), box.env);
  copy.git("clone", "-q", work.dir, ".");
  await copy.dl("resume --trust");
  return copy;
}

test("an amend of white space alone is a stray, and stays marked once a person has adopted it", () =>
  withPlan({}, async ({ box, work }) => {
    await work.doStep({ "a.py": CODE });
    work.write("a.py", DEDENTED);
    work.git("commit", "-qa", "--amend", "--no-edit");
    assert.equal((await work.dl("resume")).next, "dev-loop recover --adopt");

    const copy = await inClone(box, work);
    assert.deepEqual(copy.statuses(), ["pending", "pending"]);
    assert.match((await copy.dl("status")).out, /amended after it was checked[^]*Next: dev-loop recover --adopt/);

    await work.dl("recover --adopt");
    await work.doStep({ b: "b\n" });
    assert.match((await work.dl("status")).out, /\| 1 \| amended/);
    assert.match((await (await inClone(box, work)).dl("status")).out, /\| 1 \| amended[^]*Next: dev-loop finish/);
  }));

test("a rebased step shows as rebased, here and in a clone, until the gates have passed on the new tip", () =>
  withPlan({ files: { "a.py": `${"#\n".repeat(9)}` } }, async ({ box, repo, work }) => {
    await work.doStep({ "a.py": `${"#\n".repeat(9)}${CODE}` });
    commitFiles(repo, { "a.py": `import os\n${"#\n".repeat(9)}` });
    work.git("rebase", "-q", "main");
    await work.dl("resume");
    assert.match((await work.dl("status")).out, /\| 1 \| rebased/);
    assert.match((await (await inClone(box, work)).dl("status")).out, /\| 1 \| rebased/);

    await work.doStep({ b: "b\n" });
    assert.match((await work.dl("status")).out, /\| 1 \| done/);
    assert.match((await (await inClone(box, work)).dl("status")).out, /\| 1 \| done/);
  }));

rare("a new message on the same files leaves the step plainly done", () =>
  withPlan({}, async ({ work }) => {
    await work.doStep({ "a.py": CODE });
    work.git("commit", "-q", "--amend", "-m", work.message().replace("Part 1", "The first part"));
    await work.dl("resume");
    assert.match((await work.dl("status")).out, /\| 1 \| done/);
  }),
);

rare("a hook that reformats the plan file leaves trailers that name the committed files", () =>
  withPlan({}, async ({ repo, work }) => {
    const reformat = `git diff --cached --name-only | grep -q dev-plans || exit 0\necho >> ${work.planDoc} && git add ${work.planDoc}`;
    repo.write(".git/hooks/pre-commit", `#!/bin/sh\n${reformat}\n`, 0o755);
    await work.doStep({ b: "b\n" });
    assert.ok(work.read(work.planDoc).endsWith("\n\n"));
    assert.match(work.message(), new RegExp(`^Dev-Loop-Tree: ${work.git("rev-parse", "HEAD^{tree}")}$`, "m"));
  }),
);

test("a clone has a blocked step with its task, and a step that was redone as done", () =>
  withPlan({}, async ({ box, work }) => {
    await work.sh("dev-loop start 1 && dev-loop block --reason 'legal must approve'", 0);
    await work.doStep({ b: "b\n" }, 2);
    await work.dl("reopen 2 --reason again");
    await work.doStep({ b: "c\n" }, 2);
    const copy = await inClone(box, work);
    assert.deepEqual(copy.statuses(), ["blocked", "done"]);
    assert.deepEqual(copy.ledger().steps[0].blocked.tasks, ["legal must approve"]);
  }));

rare("reviewTail and signoff shape the message, and the review stays in a trailer", () => {
  const plan = reviewedPlanOf("").replace("---\n", "---\nreviewTail: false\nsignoff: true\n");
  return withPlan({ plan, flags: GATE }, async ({ work }) => {
    await work.sh("dev-loop start && touch b && dev-loop gate", 0);
    await reviewWith(work);
    await work.dl("commit");
    assert.equal(work.git("log", "-1", "--format=%s"), "Step 1: Part 1");
    const trailers = work.git("log", "-1", "--format=%(trailers)");
    assert.match(trailers, /^Dev-Loop-Review: clean, 1r$[^]*^Signed-off-by: Test <test@example.invalid>$/m);
  });
});
