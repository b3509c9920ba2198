// A plan that a release left in mid-step goes on to its merge. Each sample is what that release really wrote:
// `history.txt` is `git fast-export --all`, and `files.json` holds all that git does not, with {{TOP}} for the sandbox.
// Step 1 is done, with a deleted test and a dismissed finding. Step 2 is blocked, and its edits are parked.
// Step 3 has passed its gates and its second review round. One test is red since the baseline, and `lint` is waived.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "../../support/harness.ts";
import { reviewWith, workAt } from "../../support/plan.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";

async function leftBy(release, box) {
  const sample = (name) => readFileSync(`${ROOT}/tests/samples/formats/${release}/${name}`, "utf8");
  box.at().git("init", "-q", "shop");
  const repo = box.at("shop");
  await repo.sh("git fast-import --quiet && git reset -q --hard", 0, { input: sample("history.txt") });
  repo.git("worktree", "add", "-q", ".worktrees/checkout", "dev-loop/checkout");
  for (const [path, text] of Object.entries(JSON.parse(sample("files.json")))) {
    repo.write(path, String(text).replaceAll("{{TOP}}", box.top));
  }
  return { repo, work: workAt(repo.path(".worktrees/checkout"), box.env) };
}

for (const release of ["0.1.0", "0.2.0"]) {
  test(`a plan that ${release} left in mid-step shows whole, merges and verifies`, () =>
    withSandbox(async (box) => {
      const { repo, work } = await leftBy(release, box);
      const begin = repo.git("rev-parse", "main");
      const { json } = await work.dl("report --json");
      assert.deepEqual(
        json.steps.map(({ status, verdict }) => `${status} ${verdict}`),
        ["done clean", "blocked null", "in-progress clean"],
      );
      assert.equal(json.decidedAlone[0].kind, "dismissed-finding");
      assert.deepEqual(json.notes.Learnings, ["prices are whole cents"]);
      assert.deepEqual(json.notes.Waivers, ["whole plan: gate:lint: no linter here"]);

      // The stored gates and review still count, since no file has changed.
      await work.dl("commit");
      assert.match(work.message(), /^Dev-Loop-Review: clean, 2r$/m);

      await work.sh("dev-loop answer 2 'the standard rate' && dev-loop start 2 && dev-loop gate", 0);
      assert.deepEqual([work.read("tax.js"), work.read("rates.txt")], ["exports.tax = 0.2;\n", "standard: 20%\n"]);
      await reviewWith(work);
      await work.dl("commit");
      await repo.dl("finish merge");

      assert.deepEqual([repo.has("cart.js"), repo.has("rates.txt"), repo.has("coupon.js")], [true, true, false]);
      const { commits } = (await repo.dl(`verify ${begin}..main --json`)).json;
      const first = release === "0.1.0" ? "unbound" : "verified";
      assert.deepEqual(commits.map(({ state }) => state).slice(0, 3), [first, "verified", "verified"]);
    }));
}
