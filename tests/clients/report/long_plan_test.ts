// The page of a long plan: every step is there, and the diffs stay within what a browser opens at once.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { CHROMIUM, withPage } from "../../support/browser.ts";
import { skip, test } from "../../support/harness.ts";
import { planOf, withPlan } from "../../support/plan.ts";

const STEPS = 200;
const TITLE = "the page of 200 steps shows each small diff, and names each large one";

/** One commit for each step, on a branch of their own: a file of 250 lines and one of 2,000. */
function commitSteps(work) {
  const file = (name, lines) => {
    const text = Array.from({ length: lines }, (_, line) => `export const value${line} = compute("${name}");\n`).join(
      "",
    );
    return `M 644 inline ${name}\ndata ${text.length}\n${text}\n`;
  };
  const header = "commit refs/heads/steps\ncommitter Test <test@example.invalid> 0 +0000\ndata 0\n";
  const commits = Array.from(
    { length: STEPS },
    (_, id) => header + file(`large${id}.js`, 2000) + file(`small${id}.js`, 250),
  );
  execFileSync("git", ["fast-import", "--quiet"], { cwd: work.dir, env: work.env, input: commits.join("") });
  return work.git("rev-list", "--reverse", "steps").split("\n");
}

function checkLongPage() {
  return withPlan({ plan: planOf(...Array.from({ length: STEPS }, () => "")) }, async ({ box, work }) => {
    const commits = commitSteps(work);
    work.editLedger(({ steps }) =>
      steps.forEach((step, at) => Object.assign(step, { status: "done", commit: commits[at] })),
    );
    const { page } = (await work.dl("report --json --html .dev-loop/report.html")).json;

    await withPage(box, page, async ({ evaluate, screenshot, workSeconds }) => {
      const count = (selector) => evaluate(`document.querySelectorAll('${selector}').length`);
      assert.equal(await count(".step"), STEPS);
      assert.equal(await count(".diff .added"), STEPS * 250);
      assert.equal(await count("div.file"), STEPS, "each large file is named");
      await screenshot();
      console.log(
        `NOTE the page of ${STEPS} steps took ${(await workSeconds()).toFixed(2)} s of processor time to open`,
      );
    });
  });
}

if (CHROMIUM) test(TITLE, checkLongPage);
else skip(TITLE, "no chromium on the PATH");
