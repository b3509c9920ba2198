// The report's page in a real Chromium: what it shows, that text stays text, and that it fits a phone.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHROMIUM, withPage } from "../../support/browser.ts";
import { skip, test } from "../../support/harness.ts";
import { withPlan } from "../../support/plan.ts";
import { withMorning } from "./morning.ts";

const browserTest = CHROMIUM ? test : (title) => skip(title, "no chromium on the PATH");
const ATTACK = `"'></title></style><img src=x onerror=document.title=1><script>document.title=1</script>`;

async function writePage(box, where) {
  const file = box.at().path("report.html");
  await where.dl(`report --html '${file}'`);
  return file;
}

const textsOf = (selector) => `[...document.querySelectorAll(${JSON.stringify(selector)})].map((e) => e.textContent)`;

browserTest("the page leads with what needs you, and puts a finding under its line", () =>
  withMorning(async ({ box, work }) =>
    withPage(box, await writePage(box, work), async ({ evaluate }) => {
      const headings = [
        "Needs you",
        "Decided without you",
        "Success criteria",
        "The plan",
        "Timeline",
        "Steps",
        "Notes",
      ];
      assert.deepEqual(await evaluate(textsOf("h2")), headings);
      assert.equal((await evaluate(textsOf(".need code")))[0], "dev-loop answer 3 '<your answer>'");
      const line = "document.querySelector('.diff .finding.dismissed').previousElementSibling.textContent";
      assert.match(await evaluate(line), /x-forwarded-for/);
      assert.equal(await evaluate("document.querySelectorAll('.plan circle').length"), 6);
      assert.equal(await evaluate("document.querySelectorAll('.timeline a .waiting').length"), 1);

      const isOpen = "document.getElementById('step-1').parentElement.open";
      assert.equal(await evaluate(isOpen), false);
      await evaluate("document.querySelector('.plan a').click()");
      assert.equal(await evaluate(isOpen), true, "a link to a step unfolds it");
    }),
  ),
);

// SCREENSHOTS=FOLDER keeps a picture of each view. docs/images/report.png is the wide, light one.
browserTest("the page follows the colour scheme, and nothing is wider than a phone", () =>
  withMorning(async ({ box, work }) =>
    withPage(box, await writePage(box, work), async ({ evaluate, view, screenshot }) => {
      const backgrounds = new Set();
      for (const scheme of ["light", "dark"]) {
        for (const width of [1000, 360]) {
          await view({ width, scheme, height: 1195 });
          const folder = process.env.SCREENSHOTS;
          if (folder) writeFileSync(join(folder, `${scheme}-${width}.png`), await screenshot());
          assert.ok((await evaluate("document.documentElement.scrollWidth")) <= width, `it fits ${width} pixels`);
          backgrounds.add(await evaluate("getComputedStyle(document.body).backgroundColor"));
        }
      }
      assert.equal(backgrounds.size, 2);
    }),
  ),
);

browserTest("markup in a plan, a diff, a file's name or a model's words stays text, and nothing is fetched", () =>
  withPlan({}, async ({ box, work }) => {
    await work.doStep({ "<img src=x>.html": `${ATTACK}\n${"w".repeat(3000)}\n` });
    await work.dl("start");
    await work.dl("block --reason x");
    work.editLedger((ledger) => {
      const [done, blocked] = ledger.steps;
      ledger.title = ATTACK;
      ledger.globalLearnings = [ATTACK];
      done.dismissed = [{ key: "f-1", reason: ATTACK, about: ATTACK }];
      Object.assign(done, { title: ATTACK, goal: ATTACK });
      blocked.blocked.tasks = [ATTACK];
      const session = {
        step: 1,
        began: done.startedAt,
        ended: done.completedAt,
        id: ATTACK,
        log: "x",
        message: ATTACK,
      };
      ledger.runs = [{ began: done.startedAt, sessions: [session] }];
    });
    await withPage(box, await writePage(box, work), async ({ evaluate, requests, view }) => {
      assert.equal(await evaluate("document.querySelectorAll('img, script, [onerror]').length"), 0);
      for (const selector of ["h1", ".need p", "blockquote", ".diff .added", "li"]) {
        assert.ok((await evaluate(textsOf(selector))).includes(ATTACK), `${selector} shows it as written`);
      }
      assert.equal(requests().length, 1, `only the page was loaded: ${requests().join(", ")}`);
      await view({ width: 360 });
      await evaluate("document.querySelectorAll('details').forEach((fold) => (fold.open = true))");
      assert.ok((await evaluate("document.documentElement.scrollWidth")) <= 360, "long words wrap");
    });
  }),
);
