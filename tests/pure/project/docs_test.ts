// The docs lead somewhere, leave nothing out, and quote what the product really says.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { jsonSchemas } from "../../../schema/json_schemas.ts";
import { PERSPECTIVES } from "../../../schema/review.ts";
import { parseNewPlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { inFolder, PAGES, readOwn, VERBS } from "../../support/docs.ts";
import { test } from "../../support/harness.ts";
import { ROOT } from "../../support/sandbox.ts";

/** As GitHub makes them from the headings. */
function anchorsIn(page) {
  const headings = [...readOwn(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) => heading.toLowerCase());
  return headings.map((heading) => heading.replace(/[^\w -]/g, "").replaceAll(" ", "-"));
}

test("every link leads to a file, and to a heading in it", () => {
  const broken = PAGES.flatMap((page) =>
    [...readOwn(page).matchAll(/\]\(([^)#:]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      const isSound = existsSync(join(ROOT, target)) && (!anchor || anchorsIn(target).includes(anchor));
      return isSound ? [] : `${page}: ${link}`;
    }),
  );
  assert.deepEqual(broken, []);
});

test("every source path that a page names exists", () => {
  const paths = PAGES.flatMap(
    (page) => readOwn(page).match(/(?<=`)(?:scripts|schema|hooks|tests)\/[\w/]+(?:\.ts|\.cjs|\/)(?=`)/g) ?? [],
  );
  assert.ok(paths.length > 10);
  assert.deepEqual(
    paths.filter((path) => !existsSync(join(ROOT, path))),
    [],
  );
});

test("the README lists every page, and the commands page every verb", () => {
  const pages = inFolder("docs").filter((path) => path.endsWith(".md"));
  assert.deepEqual(
    pages.filter((page) => !readOwn("README.md").includes(`(${page})`)),
    [],
  );
  assert.deepEqual(
    VERBS.filter((verb) => !readOwn("docs/commands.md").includes(`\`dev-loop ${verb}`)),
    ["help"],
  );
});

test("every message under troubleshooting is one that the source holds", () => {
  const files = [...inFolder("scripts"), ...inFolder("hooks")].filter((path) => /\.(?:ts|cjs)$/.test(path));
  const source = files.map(readOwn).join("\n");
  const messages = readOwn("docs/troubleshooting.md").match(/(?<=^\| ")[^"]+/gm);
  assert.deepEqual(
    messages.filter((message) => !source.includes(message)),
    [],
  );
});

test("the documented plan parses", () => {
  const [, plan] = /```markdown\n([^]*?)```/.exec(readOwn("docs/plans.md"));
  assert.equal(parseNewPlan(plan).steps[0].check, "node --test test/refresh.test.js");
});

test("every perspective has a checklist", () => {
  assert.deepEqual(
    new Set(readdirSync(join(ROOT, "skills/step/perspectives"))),
    new Set(PERSPECTIVES.map((name) => `${name}.md`)),
  );
});

test("the JSON Schemas are up to date", () => {
  for (const [file, text] of jsonSchemas()) assert.equal(readFileSync(file, "utf8"), text, "run `npm run schemas`");
});
