// Whatever a gate may lead to is suspected when it changes. The trigger is coarse, since a run decides.
import { test } from "../../support/harness.ts";
import { expectStops, json } from "./projects.ts";

const GATE = "gate-change";
const scripts = (lines, rest = {}) => json({ scripts: lines, ...rest });
const INNER = "eslint --quiet src";
const member = { "packages/a/package.json": scripts({ unit: INNER }, { name: "@shop/a" }) };
const workspace = { ...member, "package.json": scripts({}, { workspaces: ["packages/*"] }) };
const plain = { "package.json": scripts({ "unit:a": INNER }) };

/** Each is a command, and a project in which it leads to INNER. */
const ROUTES = [
  ["npm t", { "package.json": scripts({ test: INNER }) }],
  ["npm test", { "package.json": scripts({ pretest: INNER, test: "ava" }) }],
  ["npm test", { "package.json": `{ // why\n "scripts": { "test": "ava", "test": "${INNER}", } }` }],
  ...["npm run-script -s unit:a", "yarn unit:a", "bun run unit:a", "node --run unit:a"].map((line) => [line, plain]),
  ...["run-s 'unit:*'", "npm-run-all2 '*:a'", "pnpm run /^unit:/", "concurrently npm:unit:a"].map((line) => [
    line,
    plain,
  ]),
  ...["dotenv -e .env -- npm run unit:a", "concurrently 'npm run unit:a'", "bash -c 'npm run unit:a'"].map((line) => [
    line,
    plain,
  ]),
  ...["cd packages/a && npm run unit", "npm --prefix packages/a run unit", "pnpm -C packages/a/ unit"].map((line) => [
    line,
    member,
  ]),
  ...["npm run unit -w packages/a", "npm run unit -ws", "yarn workspace @shop/a unit"].map((line) => [line, workspace]),
  ...["yarn workspaces foreach -A run unit", "bun run --filter '*' unit", "lerna run unit"].map((line) => [
    line,
    workspace,
  ]),
  ...["pnpm turbo run lint unit", "npx turbo run @shop/a#unit"].map((line) => [line, workspace]),
  ["nx run-many --targets=lint,unit", member],
  ["pnpm -r unit", { ...member, "pnpm-workspace.yaml": "packages:\n  - 'packages/**'\n  - '!**/old'" }],
  ["deno task test", { "deno.json": json({ tasks: { test: INNER } }) }],
  ["deno task test", { "deno.jsonc": `// why\n${json({ tasks: { test: { command: INNER } } })}` }],
  ["deno task test", { "deno.json": json({ tasks: { test: { dependencies: ["unit"] }, unit: INNER } }) }],
  ["make", { Makefile: `all: test\ntest:\n\t@${INNER}\n` }],
  ["make -j 4 -C web test", { "web/Makefile": `test: ; ${INNER}\n` }],
  ["make -f ci.mk test", { "ci.mk": "include more.mk\ntest:\n\t$(RUN)\n", "more.mk": `RUN := ${INNER}\n` }],
  ["make test", { Makefile: `define run\n\tcd .\n\t${INNER}\nendef\ntest:\n\t$(call run,a)\n` }],
  [
    "make test",
    { Makefile: `test:\n\tfor d in $(shell ls); do \\\n\t  $(MAKE) one D=$$d; \\\n\tdone\none:\n\t${INNER}\n` },
  ],
  ["just test", { justfile: `run := "${INNER}"\ntest: (unit "a")\nunit name:\n  {{ run }}\n` }],
  ["rake", { Rakefile: `task default: :unit\ntask :unit do\n  system("${INNER}")\nend\n` }],
  ["./ci/test.sh", { "ci/test.sh": '#!/bin/sh\ncd "$(dirname "$0")/.."\n"$ROOT/ci/lint.sh"\n', "ci/lint.sh": INNER }],
  ["bash run.sh unit", { "run.sh": 'unit() { npm run unit:a; }\n"$@"\n', ...plain }],
];

for (const [line, files] of ROUTES) {
  const [file] = Object.entries(files).find(([, text]) => text.includes(INNER));
  test(`\`${line}\` leads to ${file}`, () => {
    expectStops(files, line, [
      [{ [file]: [INNER, "true"] }, GATE],
      [{ ".eslintignore": "src\n" }, GATE],
    ]);
  });
}

test("a script or a task file that no gate names is not suspected", () => {
  const files = { "package.json": scripts({ test: "ava", docs: "typedoc" }), Makefile: "all:\n\tcc a.c\n" };
  expectStops(files, "npm test", [[{ "package.json": ["typedoc", "true"], Makefile: ["cc", "gcc"] }, ""]]);
  expectStops(files, "pytest", [[{ "package.json": ["ava", "true"] }, ""]]);
});

test("a tool counts behind a wrapper, an unknown prefix, and in a script of another language", () => {
  const change = [{ "pytest.ini": "[pytest]\naddopts = -k fast\n" }, GATE];
  expectStops({ "test.sh": "${PREFIX}pytest" }, "sh test.sh", [change]);
  expectStops({ "test.sh": "${PYTEST:-pytest} -q" }, "sh test.sh", [change]);
  expectStops({ "ci.py": 'run(["pytest"])' }, "python ci.py", [change]);
  expectStops({}, "pnpm exec jest", [[{ ".npmrc": "script-shell=true\n" }, GATE]]);
});

test("any change to .dev-loop.yml but a comment is suspected", () => {
  const files = { ".dev-loop.yml": "gates:\n  test: npm test\n  lint: npm run lint\n" };
  const dropLint = { ".dev-loop.yml": ["  lint: npm run lint\n", ""] };
  expectStops(files, "true", [
    [dropLint, GATE],
    [{ ".dev-loop.yml": ["gates:", "review: false\ngates:"] }, GATE],
    [{ ".dev-loop.yml": null }, GATE],
    [{ ".dev-loop.yml": ["gates:", "# Ours\ngates:"] }, ""],
  ]);
  expectStops({}, "true", [[files, GATE]]);
});

test("a gate is followed through scripts, workspaces and script files to its tools' settings", () => {
  const lines = { test: "run-s check:* && pnpm --filter a unit", "check:all": "sh ci/check.sh", docs: "typedoc" };
  const named = (name) => json({ name, scripts: { unit: "jest" } });
  const files = {
    "package.json": json({ version: "1.0.0", scripts: lines, devDependencies: { jest: "29" } }),
    "packages/a/package.json": named("a"),
    "packages/b/package.json": named("b"),
    "ci/check.sh": "# Checks\neslint . && tsc\n",
    "tsconfig.json": json({ extends: "./base" }),
    "base.json": json({ compilerOptions: { strict: true } }),
  };
  expectStops(files, "pnpm test", [
    [
      {
        "package.json": json({ version: "2.0.0", scripts: { ...lines, docs: "x" }, devDependencies: { jest: "30" } }),
      },
      "",
    ],
    [{ "ci/check.sh": ["# Checks", "# All checks"], "base.json": '{"compilerOptions":{"strict":true}}' }, ""],
    [{ "packages/c/package.json": named("c"), "packages/c/jest.config.js": "export default {};" }, ""],
    [{ "package.json": ["sh ci/check.sh", "true"] }, GATE],
    [{ "package.json": ['"docs"', '"pretest"'] }, GATE],
    [{ "package.json": "{" }, `${GATE} ${GATE}`],
    [{ "packages/a/package.json": ["jest", "jest one"] }, GATE],
    [{ "packages/a/jest.config.js": "export default { testMatch: [] };" }, GATE],
    [{ "ci/check.sh": ["tsc", "tsc || true"] }, GATE],
    [{ ".eslintignore": "src\n" }, GATE],
    [{ "base.json": ["true", "false"] }, GATE],
  ]);
});

test("a gate is followed through make and just, with prerequisites and variables", () => {
  const Makefile =
    "include vars.mk\n.PHONY: test\ntest: lint ## Tests\n\tgo test $(PKGS)\nlint:\n\tjust vet\ndocs:\n\tgo doc $(DOCS)\n";
  const justfile = 'flags := "-all"\nvet: fmt\n  go vet {{flags}}\nfmt:\n  gofmt -l .\nrelease:\n  goreleaser\n';
  expectStops({ Makefile, justfile, "vars.mk": "ROOT = .\nPKGS = $(ROOT)/...\nDOCS = a\n" }, "make test", [
    [{ Makefile: ["## Tests", "## Runs the tests"] }, ""],
    [{ Makefile: ["test: lint", "test:"] }, GATE],
    [{ Makefile: ["\tgo test", "\t-go test"] }, GATE],
    [{ Makefile: [".PHONY", ".IGNORE:\n.PHONY"] }, GATE],
    [{ "vars.mk": ["ROOT = .", "ROOT = ./one"] }, GATE],
    [{ justfile: ["-all", "-atomic"] }, GATE],
    [{ justfile: ["gofmt -l .", "true"] }, GATE],
  ]);
});

test("a repository's first manifest is suspected only where there was code before it", () => {
  const first = { "pyproject.toml": '[tool.pytest.ini_options]\naddopts = "-k fast"\n' };
  expectStops({ "README.md": "" }, "pytest", [[first, ""]]);
  expectStops({ "tests/test_a.py": "" }, "pytest", [[first, GATE]]);
});
