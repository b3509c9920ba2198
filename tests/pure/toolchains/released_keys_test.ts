// A waiver is stored under its key, so a key that version 0.1.0 gave must stay the same.
import assert from "node:assert/strict";
import { test } from "../../support/harness.ts";
import { judge } from "./projects.ts";

const files = {
  "package.json":
    '{\n  "scripts": { "test": "make check && sh ci.sh && jest && tsc" },\n  "jest": { "roots": ["src"] }\n}\n',
  Makefile: "export A = 1\nFLAGS = -q\ncheck: lint ## All\n\tpytest $(FLAGS)\nlint:\n\truff check\n",
  "ci.sh": "eslint .\n",
  "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-q"\n',
  "tsconfig.json": '{ "extends": "./base.json" }\n',
  "base.json": '{ "strict": true }\n',
  "a.test.js": 'test("adds", () => {\n  add(1);\n});\ntest("parses", () => {\n  parse(text);\n});\n',
  "b.test.js": 'test("one", () => {\n  first();\n});\ntest("two", () => {\n  second();\n});\n',
};
const edit = {
  "package.json": files["package.json"].replace("jest &&", "jest a &&").replace("src", "lib"),
  Makefile: files.Makefile.replace("= 1", "= 2").replace("-q", "-x").replace("check: lint", "check:"),
  "ci.sh": "eslint src\n",
  "pyproject.toml": files["pyproject.toml"].replace("-q", "-k a"),
  "base.json": "{}\n",
  "a.test.js": 'test.skip("adds", () => {\n  add(1);\n});\n',
  "b.test.js": null,
};

/** As 0.1.0 gave them for this edit. It also had keys for single targets, variables and tools, which are gone. */
const RELEASED = "deleted-test:38a177 deleted-test:e8a68d gate-change:5d704f gate-change:b63f9a skip:19c048";

test("the keys of lost tests, marks and scripts are those of 0.1.0", () => {
  const keys = judge(files, "npm test", edit).suspects.map(({ key }) => key);
  for (const key of RELEASED.split(" ")) assert.ok(keys.includes(key), key);
});
