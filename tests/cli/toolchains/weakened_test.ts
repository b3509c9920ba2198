// Weakenings as they are read from real git trees, one change at a time and along a history.
import assert from "node:assert/strict";
import { findWeakenings, mayWeaken } from "../../../scripts/lib/gates/find_weakenings.ts";
import { test } from "../../support/harness.ts";
import { makeRepo, withSandbox } from "../../support/sandbox.ts";

const SUITE = "test/a é.test.js";
const ADDS = `test("adds", () => {\n  assert.equal(add(1, 2), 3);\n});\n`;
const FILES = {
  Makefile: "test:\n\tnpm test\n",
  "package.json": JSON.stringify({ scripts: { test: "sh ci/check" } }),
  "ci/check": "node ci/run.js\nsh ci/later\n",
  "ci/run.js": "run(everything);\n",
  "src/add.js": "",
  [SUITE]: ADDS,
};
const usual = (repo) => ({ root: repo.dir, gates: ["make test"] });

/** Commits the edit, in which null deletes a file, and gives the change. */
function commit(repo, edit) {
  const from = repo.git("rev-parse", "HEAD");
  for (const [file, text] of Object.entries(edit)) {
    if (text === null) repo.remove(file);
    else repo.write(file, text);
  }
  repo.git("add", "-A");
  repo.git("commit", "-qm", "Edit");
  return { ...usual(repo), from, to: repo.git("rev-parse", "HEAD") };
}

test("a byte order mark and CRLF are no change", () =>
  withSandbox(async (box) => {
    const resaved = Object.entries(FILES).map(([file, text]) => [file, `\ufeff${text.replaceAll("\n", "\r\n")}`]);
    const { suspects } = await findWeakenings(commit(makeRepo(box, FILES), Object.fromEntries(resaved)));
    assert.deepEqual(suspects, []);
  }));

test("a walk through history passes over no commit with a suspect", () =>
  withSandbox(async (box) => {
    const repo = makeRepo(box, FILES);
    const history = [
      [{ "src/add.js": "one" }, []],
      [{ "ci/run.js": "run(nothing);\n" }, ["ci/run.js"]],
      [{ "README.md": "text" }, []],
      [{ "ci/later": "sh ci/last\n", "ci/last": "eslint .\n" }, ["ci/last", "ci/later"]],
      [{ "src/add.js": "two" }, []],
      [{ "ci/last": "eslint src\n" }, ["ci/last"]],
      [{ ".eslintignore": "src\n" }, [".eslintignore"]],
      [{ ".dev-loop.yml": "review: false\n" }, [".dev-loop.yml"]],
      [{ [SUITE]: ADDS.replace("test(", "test.skip(") }, [SUITE]],
      [{ "src/add.js": "three" }, []],
    ].map(([edit, files]) => ({ change: commit(repo, edit), files }));

    for (const { change, files } of history) {
      const { suspects } = await findWeakenings(change);
      assert.deepEqual(
        suspects.map(({ file }) => file),
        files,
      );
      assert.equal(await mayWeaken(change), files.length > 0);
    }
  }));

test("a mended conflict is judged against each of its sides", () =>
  withSandbox(async (box) => {
    const conflict = (ours, theirs) => `<<<<<<< ours\n${ours}=======\n${theirs}>>>>>>> theirs\n`;
    const manifest = (version) => `{\n${version}  "scripts": { "test": "ava" }\n}\n`;
    const parses = ADDS.replace("adds", "parses").replace("add(1, 2), 3", "parse(text), tree");
    const repo = makeRepo(box, {
      ...FILES,
      "package.json": manifest(conflict('  "version": "1",\n', '  "version": "2",\n')),
      [SUITE]: conflict(ADDS, ADDS.replace("3", "4") + parses),
    });
    const from = repo.git("rev-parse", "HEAD");
    const mend = async (suite) => {
      const change = commit(repo, { "package.json": manifest('  "version": "2",\n'), [SUITE]: suite });
      return (await findWeakenings({ ...change, from })).suspects.map(({ message }) => message);
    };
    assert.deepEqual(await mend(ADDS + parses), []);
    assert.deepEqual(await mend(ADDS), ['test "parses" deleted']);
    assert.deepEqual(await mend(ADDS.replace("test(", "test.skip(") + parses), ['test "adds" is skipped (test.skip)']);
  }));
