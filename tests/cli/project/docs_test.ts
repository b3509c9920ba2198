// The skills and docs name only what exists, and every verb keeps the command line's common promises.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { PAGES, readOwn, VERBS } from "../../support/docs.ts";
import { test } from "../../support/harness.ts";
import { ROOT, withSandbox } from "../../support/sandbox.ts";

const FENCE = /^```[^]*?^```/gm;

test("every verb, flag, skill and npm script that a skill or a doc names exists", () =>
  withSandbox(async (box) => {
    const asked = new Map();
    const takes = async (verb, flag) => {
      const line = `dev-loop ${verb} --help ${flag} 1`;
      if (!asked.has(line)) asked.set(line, !/Unknown option|no such verb/.test((await box.at("home").sh(line)).out));
      return asked.get(line);
    };
    const usages = Object.fromEntries(
      VERBS.map((verb) => [verb, readOwn(`scripts/${verb.replace("-", "_")}.ts`).split("\nimport")[0]]),
    );
    const { scripts } = JSON.parse(readOwn("package.json"));

    for (const page of PAGES) {
      const text = readOwn(page);
      const fenced = (text.match(FENCE) ?? []).join("\n");
      const spans = [
        ...text.replace(FENCE, "").matchAll(/`([^`]+)`/g),
        ...fenced.matchAll(/^(?:\$ )?((?:dev-loop|npm) .*)/gm),
      ];
      for (const [, span] of spans) {
        const [, named, bare, rest = ""] = /^(?:dev-loop ([a-z-]+)|([a-z-]+)(?= --))(.*)/s.exec(span) ?? [];
        const verb = named ?? (VERBS.includes(bare) ? bare : undefined);
        if (verb) assert.ok(VERBS.includes(verb), `${page}: ${span}`);
        for (const flag of (verb && rest.split(/ -- |'/)[0].match(/--[a-z-]+/g)) || []) {
          assert.ok(await takes(verb, flag), `${page}: ${span}`);
        }

        const [flag] = /^--[a-z-]+/.exec(span) ?? [];
        if (flag && !["--help", "--json"].includes(flag)) {
          const owner = VERBS.find((name) => new RegExp(`${flag}(?![\\w-])`).test(usages[name]));
          assert.ok(owner && (await takes(owner, flag)), `${page}: ${flag}`);
        }
        const [, skill] = /^\/(?:dev-loop:)?([a-z-]+)(?: |$)/.exec(span) ?? [];
        if (skill && !["clear", "project", "goal", "code-review"].includes(skill)) {
          assert.ok(existsSync(join(ROOT, "skills", skill)), `${page}: ${span}`);
        }
        const [, script] = /^npm run ([\w:]+)/.exec(span) ?? [];
        if (script && /README|CONTRIBUTING|measurements/.test(page)) assert.ok(script in scripts, `${page}: ${span}`);
      }
    }
    assert.ok(asked.size > 20);
    assert.equal(await takes("start", "--nonsense"), false);
  }));

test("every verb refuses an unknown flag with exit 2, as one JSON object with a next command", () =>
  withSandbox(async (box) => {
    box.at("home").write(".keep", "");
    for (const verb of [...VERBS, "nonsense"]) {
      const { json } = await box.at("home").dl(`${verb} --json --nonsense`, 2);
      assert.match(json.next, /^dev-loop .*help$/, verb);
    }
    assert.match((await box.at("home").dl("gate --help")).stdout, /^Run the gates[^]*Usage: dev-loop gate/);
  }));
