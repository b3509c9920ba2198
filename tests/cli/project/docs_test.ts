// The skills and docs name only what exists, and every verb keeps the command line's common promises.
import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { jsonSchemas } from "../../../schema/json_schemas.ts";
import { PERSPECTIVES } from "../../../schema/review.ts";
import { parsePlan } from "../../../scripts/lib/plan/rules/parse.ts";
import { test } from "../../support/harness.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";

const read = (path) => readFileSync(join(ROOT, path), "utf8");
const inFolder = (folder) => readdirSync(join(ROOT, folder), { recursive: true }).map((name) => join(folder, name));
const PAGES = ["README.md", ...inFolder("docs"), ...inFolder("skills")].filter((path) => path.endsWith(".md"));
const VERBS = inFolder("scripts").flatMap((path) => /^scripts\/(\w+)\.ts$/.exec(path)?.[1].replace("_", "-") ?? []);

/** Flags of other programs that the docs mention by themselves. */
const OTHERS =
  `--add-dir --bail --bare --check --check-formatted --format --input-format --locked --max-budget-usd --max-warnings
  --maxfail --no-fail-fast --output-format --pretty --resume --safe-mode --worktree`.split(/\s+/);

test("every verb, flag, skill and npm script that a skill or a doc names exists", () =>
  withSandbox(async (box) => {
    const asked = new Map();
    const takes = async (verb, flag) => {
      const line = `dev-loop ${verb} --help ${flag} 1`;
      if (!asked.has(line)) asked.set(line, !/Unknown option|no such verb/.test((await box.at("home").sh(line)).out));
      return asked.get(line);
    };
    const usages = Object.fromEntries(
      VERBS.map((verb) => [verb, read(`scripts/${verb.replace("-", "_")}.ts`).split("\nimport")[0]]),
    );
    const { scripts } = JSON.parse(read("package.json"));

    for (const page of PAGES) {
      const text = read(page);
      const spans = [
        ...text.replace(/^```[^]*?^```/gm, "").matchAll(/`([^`]+)`/g),
        ...text.matchAll(/^(?:\$ )?((?:dev-loop|npm) .*)/gm),
      ];
      for (const [, span] of spans) {
        const [, named, bare, rest = ""] = /^(?:dev-loop ([a-z-]+)|([a-z-]+)(?= --))(.*)/s.exec(span) ?? [];
        const verb = named ?? (VERBS.includes(bare) ? bare : undefined);
        if (verb) assert.ok(VERBS.includes(verb), `${page}: ${span}`);
        for (const flag of (verb && rest.split(/ -- |'/)[0].match(/--[a-z-]+/g)) || []) {
          assert.ok(await takes(verb, flag), `${page}: ${span}`);
        }

        const [flag] = /^--[a-z-]+/.exec(span) ?? [];
        if (flag && ![...OTHERS, "--help", "--json"].includes(flag)) {
          const owner = VERBS.find((name) => usages[name].includes(flag));
          assert.ok(owner && (await takes(owner, flag)), `${page}: ${flag}`);
        }
        const [, skill] = /^\/(?:dev-loop:)?([a-z-]+)(?: |$)/.exec(span) ?? [];
        if (skill && !["clear", "project"].includes(skill)) {
          assert.ok(existsSync(join(ROOT, "skills", skill)), `${page}: ${span}`);
        }
        const [, script] = /^npm run ([\w:]+)/.exec(span) ?? [];
        if (script && /README|architecture|measurements/.test(page)) assert.ok(script in scripts, `${page}: ${span}`);
      }
    }
    assert.ok(asked.size > 20);
    assert.equal(await takes("start", "--nonsense"), false);
  }));

test("every link and source path in the docs leads somewhere, and every page and verb is listed", () => {
  for (const page of PAGES) {
    for (const [, link] of read(page).matchAll(/\]\(([^)#:]+)[#)]/g)) {
      assert.ok(existsSync(join(ROOT, dirname(page), link)), `${page}: ${link}`);
    }
    for (const [, path] of read(page).matchAll(/`((?:scripts|schema|hooks|tests)\/[\w/]+\.ts)`/g)) {
      assert.ok(existsSync(join(ROOT, path)), `${page}: ${path}`);
    }
  }
  for (const page of inFolder("docs")) assert.ok(read("README.md").includes(`(${page})`), page);
  for (const verb of VERBS.filter((name) => name !== "help")) {
    assert.ok(read("docs/commands.md").includes(`\`dev-loop ${verb}`), verb);
  }
});

test("the documented plan parses, every perspective has a checklist, and the JSON Schemas are up to date", () => {
  assert.equal(
    parsePlan(/```markdown\n([^]*?)```/.exec(read("docs/formats.md"))[1]).steps[0].check,
    "node --test test/refresh.test.js",
  );
  assert.deepEqual(
    new Set(readdirSync(join(ROOT, "skills/step/perspectives"))),
    new Set(PERSPECTIVES.map((name) => `${name}.md`)),
  );
  for (const [file, text] of jsonSchemas()) assert.equal(readFileSync(file, "utf8"), text, "run `npm run schemas`");
});

test("every verb refuses an unknown flag with exit 2, as one JSON object with a next command", () =>
  withSandbox(async (box) => {
    box.at("home").write(".keep", "");
    for (const verb of [...VERBS, "nonsense"]) {
      const { json } = await box.at("home").dl(`${verb} --json --nonsense`, 2);
      assert.match(json.next, /^dev-loop .*help$/, verb);
    }
    assert.match((await box.at("home").dl("gate --help")).stdout, /^Run the gates[^]*Usage: dev-loop gate/);
  }));
