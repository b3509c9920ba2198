// `review --branch` shows a reviewer all of the plan's changes and nobody else's. What it finds is a doubt.
import assert from "node:assert/strict";
import { rare, test } from "../../support/harness.ts";
import { addOrigin, commitFiles, GATE, planOf, withPlan } from "../../support/plan.ts";
import { finding, packetOf, reviewerStops } from "../../support/review.ts";

async function branchReviewer(work) {
  return (await work.dl("review --branch --json")).json.reviewers[0];
}

test("the packet has every step and all their changes, with a mended merge marked and the base's work left out", () =>
  withPlan({ plan: planOf("", "", "") }, async ({ repo, work }) => {
    await work.doStep({ "a.txt": "ours\n" });
    await work.doStep({ "b.js": "let b;\n" });
    commitFiles(repo, { "a.txt": "theirs\n", "other.js": "let other;\n" });
    await work.sh("dev-loop sync");
    work.write("a.txt", "mended\n");
    await work.dl("sync");

    const packet = packetOf(work, await branchReviewer(work));
    assert.match(packet, /do 1[^]*do 2[^]*do 3\n\(Not in the diff: this step is pending/);
    assert.match(packet, /mended by hand in: a\.txt[^]*^-<<<<<<<[^]*^\+mended[^]*## The diff[^]*\+let b;/m);
    assert.doesNotMatch(packet, /let other/);
  }));

test("a blocking finding keeps the plan from landing, until the reviewers of a later round have cleared it", () =>
  withPlan({ plan: planOf("") }, async ({ work }) => {
    assert.match((await work.dl("review --branch", 3)).out, /diff is empty/);
    await work.doStep({ "b.js": "let b;\n" });
    const waiting = (await work.dl("review --branch --json")).json;
    assert.equal(waiting.next, "dev-loop review --branch");
    await reviewerStops(work, waiting.reviewers[0], [finding("b is never set"), finding("Why b?", { label: "ask" })]);

    const { objections } = (await work.dl("finish merge --json", 4)).json;
    const shown = (await work.dl("review --branch --json", 1)).json;
    assert.deepEqual(
      objections.map(({ key }) => key),
      [shown.findings[0].key],
    );
    assert.equal(shown.next, "dev-loop finish");
    assert.match(JSON.stringify((await work.dl("report --json")).json.needsYou), new RegExp(objections[0].key));

    await work.dl("add 'Set b'");
    await work.doStep({ "b.js": "let b = 1;\n" });
    const reviewer = await branchReviewer(work);
    assert.match(packetOf(work, reviewer), /Earlier findings[^]*b is never set/);
    await work.dl("finish merge", 4);
    await reviewerStops(work, reviewer, []);
    await work.dl("finish merge");
  }));

test("its questions and grave findings reach the pull request, until another review of the whole plan", () =>
  withPlan({ plan: planOf(""), before: addOrigin }, async ({ work }) => {
    await work.doStep({ "b.js": "let b;\n" });
    const findings = [
      finding("Is b public?", { label: "ask" }),
      finding("b is never set"),
      finding("b is a poor name", { label: "nits" }),
    ];
    await reviewerStops(work, await branchReviewer(work), findings);
    const [{ key }] = (await work.dl("finish pr --json", 4)).json.objections;
    await work.dl(`waive ${key} --plan-wide --reason 'it is set later'`);
    await work.dl("finish pr");
    const body = () => work.read(".dev-loop/pull-request.txt");
    assert.match(body(), /no later one has cleared it.*Is b public/);
    assert.match(body(), /b is never set/);
    assert.doesNotMatch(body(), /poor name/);

    await work.dl("add 'Set b'");
    await work.doStep({ "b.js": "let b = 1;\n" });
    await reviewerStops(work, await branchReviewer(work), []);
    assert.match((await work.dl("finish pr")).out, /or update the one that is open/);
    assert.doesNotMatch(body(), /no later one has cleared it/);
  }));

rare("a plan that runs on the base itself is reviewed from before its first step", () =>
  withPlan({ flags: `${GATE} --no-review --current-tree` }, async ({ work }) => {
    await work.doStep({ "b.js": "let b;\n" });
    await work.doStep({ "c.js": "let c;\n" });
    const packet = packetOf(work, await branchReviewer(work));
    assert.match(packet, /\+let b;[^]*\+let c;/);
    assert.doesNotMatch(packet, /a\.txt/);
  }),
);
