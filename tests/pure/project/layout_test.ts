// The source's shape: folders import one way, pure code reaches no effect, and only the transitions write a status.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "../../support/harness.ts";
import { ROOT } from "../../support/sandbox.ts";

/** Each imports only from itself and those before it. */
const FOLDERS = `system shell toolchains models ledger plan import worktree gates review plan_review step verify
  report init branch finish recover run doctor`.split(/\s+/);

const LIB = join(ROOT, "scripts", "lib");
const FILES = readdirSync(LIB, { recursive: true }).filter((path) => /\.(?:ts|cjs)$/.test(path));
const sourceOf = (path) => readFileSync(join(LIB, path), "utf8");
const rankOf = (path) => FOLDERS.indexOf(path.split("/")[0]);
const isPure = (path) => /^(?:shell|toolchains|import)\/|\/rules\//.test(path);

/** Every import inside `scripts/lib`, as `[importer, imported]`. */
const IMPORTS = FILES.flatMap((path) =>
  [...sourceOf(path).matchAll(/(?:from |import\(|require\()"(\.[^"]+)"/g)]
    .map(([, specifier]) => [path, join(dirname(path), specifier)])
    .filter(([, imported]) => !imported.startsWith("../../schema/")),
);

test("each folder imports only from those before it", () => {
  assert.ok(IMPORTS.length > FILES.length);
  const wrongWay = IMPORTS.filter(([from, to]) => rankOf(to) < 0 || rankOf(to) > rankOf(from));
  assert.deepEqual(wrongWay, []);
});

test("pure code imports only pure code", () => {
  const impure = IMPORTS.filter(([from, to]) => isPure(from) && !isPure(to));
  assert.deepEqual(impure, []);
});

test("only the named transitions write a step's status", () => {
  const writesStatus = /\.status = |\bstatus: "(?:pending|in-progress|blocked|done|deferred)"/;
  const verbs = readdirSync(join(LIB, "..")).filter((name) => name.endsWith(".ts"));
  const writers = [...FILES, ...verbs.map((name) => `../${name}`)].filter((path) => writesStatus.test(sourceOf(path)));
  assert.deepEqual(writers, ["ledger/rules/transitions.ts"]);
});
