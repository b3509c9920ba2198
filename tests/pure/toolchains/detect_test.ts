// `detect` must propose commands that check and then end, whatever their names suggest, and change nothing.
import assert from "node:assert/strict";
import { collectorWarnings } from "../../../scripts/lib/toolchains/detect/collectors.ts";
import { propose } from "../../../scripts/lib/toolchains/detect/propose.ts";
import { test } from "../../support/harness.ts";
import { projectOf } from "./projects.ts";

const pkg = (scripts, rest = {}) => ({ "package.json": JSON.stringify({ scripts, ...rest }) });
const uses = (...names) => ({ devDependencies: Object.fromEntries(names.map((name) => [name, "1"])) });

const inProject = (files, read = propose) => read(projectOf(files));

function check(cases, read) {
  for (const [files, expected] of cases) {
    assert.deepEqual({ files, got: inProject(files, read) }, { files, got: expected });
  }
}

const gatesOf = (project) => propose(project).gates;
const commandsOf = (project) => [...Object.values(gatesOf(project)), propose(project).setup];

test("the package manager comes from the manifest or the lockfile, and setup writes no lockfile", () => {
  const app = (rest = {}) => pkg({ test: "ava" }, { ...uses("ava"), ...rest });
  const cases = [
    [{ ...app(), "package-lock.json": "" }, ["npm test", "npm ci"]],
    [
      { ...app(), "package-lock.json": "", ".gitignore": "package-lock.json" },
      ["npm test", "npm install --no-package-lock"],
    ],
    [{ ...app(), "pnpm-lock.yaml": "" }, ["pnpm test", "pnpm install --frozen-lockfile"]],
    [{ ...app({ packageManager: "pnpm@10.0.0" }), "yarn.lock": "" }, ["pnpm test", "pnpm install --no-lockfile"]],
    [{ ...app(), "yarn.lock": "" }, ["yarn test", "yarn install --frozen-lockfile"]],
    [{ ...app({ packageManager: "yarn@4.0.0" }), "yarn.lock": "" }, ["yarn test", "yarn install --immutable"]],
    [app({ packageManager: "yarn@4.0.0" }), ["yarn test", "yarn install"]],
    [{ ...app(), "bun.lock": "" }, ["bun run test", "bun install --frozen-lockfile"]],
    [pkg({ test: "node --test" }), ["npm test", null]],
  ];
  check(cases, commandsOf);
});

test("a script that watches, fixes, publishes or checks nothing is left out, with the reason", () => {
  const cases = [
    [{ test: 'echo "Error: no test specified" && exit 1' }, /placeholder/],
    [{ lint: "echo later" }, /placeholder/],
    [{ test: "cross-env A=1 jest --watchAll" }, /never exits/],
    [{ typecheck: "npx tsc -w" }, /never exits/],
    [{ test: "npm run unit", unit: "vitest watch" }, /never exits/],
    [{ test: "run-p unit:*", "unit:a": "nodemon a.js" }, /never exits/],
    [{ lint: "npm run es -- --fix", es: "lintall ." }, /rewrites files/],
    [{ lint: "eslint .", prelint: "gofmt -w ." }, /rewrites files/],
    [{ test: "jest -u" }, /rewrites files/],
    [{ build: "tsc && npm publish" }, /publishes/],
    [{ test: "nx affected -t test" }, /may run nothing/],
  ];
  for (const [scripts, reason] of cases) {
    const { gates, warnings } = inProject(pkg(scripts));
    assert.deepEqual(gates, {}, JSON.stringify(scripts));
    assert.match(warnings.join("\n"), reason);
  }
});

test("a lint script that only fixes becomes the fix of its checking form", () => {
  const web = { "web/package.json": pkg({ lint: "biome check --write --unsafe ./" })["package.json"] };
  const cases = [
    [pkg({ lint: "eslint --fix 'src/**'" }), [{ lint: "npx eslint 'src/**'" }, { lint: "npm run lint" }]],
    [
      { ...pkg({ lint: "xo --fix && pnpm fmt", fmt: "prettier -w ." }), "pnpm-lock.yaml": "" },
      [{ lint: "pnpm exec xo && pnpm exec prettier --check ." }, { lint: "pnpm run lint" }],
    ],
    [web, [{ "lint-web": "cd web && npx biome check ./" }, { "lint-web": "cd web && npm run lint" }]],
    [pkg({ lint: "eslint --fix .", "lint:ci": "eslint ." }), [{ lint: "npm run lint:ci" }, {}]],
    ...["eslint --fix . && git commit -a", "eslint --fix $DIRS", "eslint --fix --watch ."].map((lint) => [
      pkg({ lint }),
      [{}, {}],
    ]),
  ];
  check(cases, (project) => [propose(project).gates, propose(project).fixes]);
});

test("lookalikes and later candidates are proposed", () => {
  const cases = [
    [pkg({ test: "jest --watchAll=false -w 2 src/deploy" }), { test: "npm test" }],
    [pkg({ test: "jest --watch", "test:ci": "jest" }), { test: "npm run test:ci" }],
    [
      pkg({ lint: "eslint --fix-dry-run .", "test:types": "tsc" }),
      { typecheck: "npm run test:types", lint: "npm run lint" },
    ],
    [pkg({ format: "prettier --check ." }), { format: "npm run format" }],
    [pkg({ format: "node tidy.js" }), {}],
    [pkg({ "format:check": "npm run fmt -- --check", fmt: "oxfmt" }), { format: "npm run format:check" }],
    [pkg({ test: "npm test -- again" }), { test: "npm test" }],
  ];
  check(cases, gatesOf);
});

test("a vague name counts only where the script shows that it checks", () => {
  const cases = [
    [pkg({ types: "tsc --noEmit", test: "vitest run" }), { typecheck: "npm run types", test: "npm test" }],
    [pkg({ check: "svelte-kit sync && svelte-check" }), { typecheck: "npm run check" }],
    [pkg({ types: "wrangler types", check: "node tidy.js" }), {}],
    [pkg({ types: "tsc --noEmit --watch" }), {}],
    [pkg({ typecheck: "pnpm nuxi typecheck --noEmit" }), { typecheck: "npm run typecheck" }],
  ];
  check(cases, gatesOf);
});

test("a hazard is found on every usual route to it", () => {
  const FIXES = "lintall --fix src";
  const member = { "packages/a/package.json": JSON.stringify({ name: "@shop/a", scripts: { es: FIXES } }) };
  const via = (lint, files = {}) => ({
    ...files,
    ...pkg({ lint, "es:a": FIXES, es: "eslint ." }, { workspaces: ["packages/*"] }),
  });
  const projects = [
    ...["yarn es:a", "node --run es:a", "npm-run-all '*:a'", "concurrently npm:es:a"].map((line) => via(line)),
    ...["dotenv -- npm run es:a", "concurrently 'npm run es:a'", "bash -c 'bun run es:a'"].map((line) => via(line)),
    ...["cd packages/a && npm run es", "pnpm -C packages/a/ es", "npm run es -w packages/a"].map((line) =>
      via(line, member),
    ),
    ...["yarn workspace @shop/a es", "bun run --filter '*' es", "nx run-many --targets=x,es"].map((line) =>
      via(line, member),
    ),
    via("./ci/lint.sh", { "ci/lint.sh": `#!/bin/sh\nset -e\n${FIXES}\n` }),
    via("make -C web", { "web/Makefile": `all: ; ${FIXES}\n` }),
    { Makefile: "include more.mk\r\nlint:\r\n\t@$(RUN)\r\n", "more.mk": `RUN := ${FIXES}\n` },
    { Makefile: `define run\n\tcd .\n\t${FIXES}\nendef\nlint:\n\t$(call run,a)\n` },
    { Makefile: `lint:\n\tfor d in $(shell ls); do \\\n\t  $(MAKE) one D=$$d; \\\n\tdone\none:\n\t${FIXES}\n` },
    { justfile: `run := "${FIXES}"\nlint: (es "a")\nes name:\n  {{ run }}\n` },
    { "deno.json": JSON.stringify({ tasks: { build: { dependencies: ["es"] }, es: FIXES } }) },
  ];
  for (const files of projects) assert.match(inProject(files).warnings.join(), /rewrites files/, JSON.stringify(files));
  const branching = { "run.sh": "case $1 in\n  test) ava ;;\n  release) npm publish ;;\nesac\n" };
  assert.equal(inProject(via("sh run.sh test", branching)).gates.lint, "npm run lint");
});

test("a workspace's gate goes on after a red package", () => {
  const cases = [
    ["pnpm -r test", "pnpm --no-bail -r test"],
    ["turbo run test -- --ci", "npx turbo run test --continue -- --ci"],
    ["lerna run test", "npx lerna run test --no-bail"],
    ["turbo run test --continue", "npm test"],
    ["tsc && pnpm -r test", "npm test"],
  ];
  check(
    cases.map(([line, gate]) => [pkg({ test: line }), { test: gate }]),
    gatesOf,
  );
});

const under = (folder, files) =>
  Object.fromEntries(Object.entries(files).map(([path, text]) => [`${folder}/${path}`, text]));
const WEB = { ...pkg({ test: "vitest run" }, uses("vitest")), "package-lock.json": "" };

test("a project one or two folders down gets gates and a setup of its own", () => {
  const { gates, setup, uncovered } = inProject({
    ...under("backend", { "pyproject.toml": 'dependencies = ["pytest"]', "uv.lock": "" }),
    ...under("my apps/web", WEB),
  });
  assert.deepEqual(gates, {
    "test-backend": "cd backend && uv run --locked pytest",
    "test-my-apps-web": "cd 'my apps/web' && npm test",
  });
  assert.equal(setup, "(cd backend && uv sync --locked) && (cd 'my apps/web' && npm ci)");
  assert.deepEqual(uncovered, []);
});

test("a folder that a gate at the top takes in gets no second one", () => {
  const cases = [
    [{ ...under("web", WEB), Makefile: "test:\n\tcd web && npm test\n" }, ["make test", "(cd web && npm ci)"]],
    [{ ...under("web", WEB), ...pkg({ test: "npm --prefix web test" }) }, ["npm test", "(cd web && npm ci)"]],
    [{ "pom.xml": "", "core/pom.xml": "" }, ["mvn --batch-mode --fail-at-end verify", null]],
  ];
  check(cases, commandsOf);
});

test("each manifest that no gate covers is named", () => {
  const workspace = { ...under("web", WEB), ...under("api", WEB) };
  const many = Object.fromEntries([1, 2, 3, 4, 5, 6, 7].map((name) => [`${name}/go.mod`, ""]));
  const cases = [
    [
      { ...WEB, "api/composer.json": "", "docs/package.json": WEB["package.json"] },
      ["api/composer.json", "docs/package.json"],
    ],
    [{ ...WEB, ...under("api", pkg({ test: "jest --watch" })) }, ["api/package.json"]],
    [{ ...workspace, ...pkg({ test: "npm test -w web" }, { workspaces: ["web", "api"] }) }, ["api/package.json"]],
    [{ ...workspace, ...pkg({ test: "vitest run" }, { workspaces: ["*"] }) }, []],
    [{ ...WEB, ...under("node_modules/a", WEB), ...under("target", WEB), ...under(".worktrees/a", WEB) }, []],
    [many, Object.keys(many)],
  ];
  check(cases, (project) => propose(project).uncovered);
});

test("in a workspace, the packages' scripts are both offered and judged", () => {
  const member = { "packages/a/package.json": pkg({ test: "ava", lint: "lintall --fix ." })["package.json"] };
  const root = (scripts) => ({ ...member, ...pkg(scripts, { workspaces: ["packages/*"] }) });
  const cases = [
    [root({}), { test: "npm run --workspaces --if-present test" }],
    [root({ lint: "turbo run lint", test: "turbo run test" }), { test: "npx turbo run test --continue" }],
    [{ ...root({ test: "nx affected -t test" }), "nx.json": "{}" }, { test: "npx nx run-many -t test" }],
    [
      { ...member, ...pkg({}), "pnpm-workspace.yaml": "packages: ['packages/**']" },
      { test: "pnpm -r --no-bail run test" },
    ],
  ];
  check(cases, gatesOf);
});

test("Python runs in an environment of the worktree's own, and never fixes", () => {
  const pyproject = '[project]\nname = "a"\n[dependency-groups]\nqa = [\n  "pytest>=8",\n]\n[tool.ruff]\nfix = true\n';
  const pip = ".venv/bin/python -m pip install";
  const cases = [
    [
      { "pyproject.toml": pyproject, "uv.lock": "" },
      ["uv run --locked --with ruff ruff check --no-fix", "uv run --locked pytest", "uv sync --locked --group qa"],
    ],
    [
      { "pyproject.toml": '[tool.poetry.group.dev.dependencies]\nmypy = "1"\npytest-cov = "1"', "poetry.lock": "" },
      ["poetry run mypy .", "poetry install"],
    ],
    [
      { "pyproject.toml": '[project]\n[project.optional-dependencies]\ndocs = ["x"]\ndev = ["pytest"]' },
      [".venv/bin/python -m pytest", `python3 -m venv .venv && ${pip} -e '.[dev]' pytest`],
    ],
    [
      { "requirements.txt": "pytest", ".gitignore": "" },
      [
        ".venv/bin/python -m pytest",
        `python3 -m venv .venv && echo '*' > .venv/.gitignore && ${pip} -r requirements.txt pytest`,
      ],
    ],
  ];
  check(cases, commandsOf);
});

test("each other ecosystem gets its test command and its setup", () => {
  const cases = [
    [
      { "deno.jsonc": '{ // note\n"tasks": {"test": "deno test -A", "a": "b//c",}}', "deno.lock": "" },
      ["deno task test", "deno install --frozen"],
    ],
    [{ "deno.json": '{"tasks": {"test": {"command": "deno test --watch"}}}' }, ["deno test", null]],
    [{ "Cargo.toml": "" }, ["cargo test --workspace --no-fail-fast", null]],
    [{ "go.mod": "" }, ["go test ./...", null]],
    [{ "go.work": "go 1.22\nuse (\n\t./a\n\t// ./old\n)\nuse ./b\n" }, ["go test ./a/... ./b/...", null]],
    [{ "pom.xml": "", mvnw: "" }, ["./mvnw --batch-mode --fail-at-end verify", null]],
    [{ "build.gradle.kts": "", gradlew: "" }, ["./gradlew build --continue", null]],
    [{ Gemfile: "", "Gemfile.lock": "", ".rspec": "" }, ["bundle exec rspec", "bundle install"]],
    [{ Gemfile: "", Rakefile: "", "test/a.rb": "" }, ["bundle exec rake test", "bundle install"]],
    [{ "mix.exs": "" }, ["mix test", "mix deps.get"]],
    [{ "My App.sln": "" }, ["dotnet test 'My App.sln'", "dotnet restore 'My App.sln'"]],
  ];
  check(cases, (project) => [gatesOf(project).test, propose(project).setup]);
});

test("make and just fill the gaps, and are judged through their prerequisites", () => {
  const cases = [
    [{ Makefile: "test := x\nall: app\napp: a.c\n\t$(CC) a.c\n" }, { build: "make all" }],
    [
      { Makefile: "check:\n\t./run\nlint: tidy\n\tvet\ntidy:\n\t@$(MAKE) w\nw: ; gofmt -w .\n" },
      { test: "make check" },
    ],
    [
      { justfile: "watch +a='x':\n  cargo watch\n\n[group: 'a']\ntest: (watch 'y')\n\nlint:\n  vale .\n" },
      { lint: "just lint" },
    ],
    [{ Makefile: "lint:\n\truff check .\n", "ruff.toml": "fix = true" }, {}],
    [
      { ...pkg({ test: "ava" }), Makefile: "test lint all:\n\t./run $@\n" },
      { test: "npm test", lint: "make lint" },
    ],
  ];
  check(cases, gatesOf);
});

test("two ecosystems keep both their gates", () => {
  const { gates } = inProject({
    ...pkg({ test: "ava" }, uses("ava")),
    "Cargo.toml": "",
    ".gitignore": "",
  });
  assert.deepEqual([gates.test, gates["test-cargo"]], ["npm test", "cargo test --workspace --no-fail-fast"]);
});

test("tools that would collect the worktrees are named with a folder that avoids them, unless their settings prevent it", () => {
  const app = {
    ...pkg({ test: "node --import tsx --test", lint: "eslint . && prettier --check ." }, uses("jest", "vitest")),
    "eslint.config.js": "export default []",
    "biome.json": "{}",
  };
  const warnings = inProject(app, (project) => collectorWarnings(project, ".worktrees"));
  assert.equal(warnings.length, 1);
  assert.match(warnings[0], /Jest, Vitest, ESLint, Prettier, node --test, Biome/);
  assert.match(warnings[0], /dev-loop detect --save --worktree-dir \.\.\/shop-worktrees$/);
  assert.deepEqual(
    inProject(app, (project) => collectorWarnings(project, "../trees")),
    [],
  );

  const silent = [
    pkg({ test: "jest" }, { jest: { modulePathIgnorePatterns: ["<rootDir>/.worktrees/"] } }),
    { ...pkg({ test: "jest" }), "jest.config.js": 'module.exports = { roots: ["<rootDir>/src"] }' },
    { ...pkg({ test: "vitest" }), "vite.config.ts": "export default { test: { include: ['src/**/*.test.ts'] } }" },
    { ...pkg({ lint: "eslint ." }), "eslint.config.js": 'export default [{ ignores: [".worktrees/"] }]' },
    { ...pkg({ lint: "eslint --max-warnings 0 src" }), "eslint.config.js": "" },
    { ...pkg({ lint: "eslint ." }), ".eslintrc.json": "{}" },
    { ...pkg({ lint: "prettier --check ." }), ".gitignore": ".worktrees/" },
    pkg({ test: "node --test test/" }),
    { ...pkg({}, { devDependencies: { "@biomejs/biome": "^1.9.4" } }), "biome.json": "{}" },
    { "biome.jsonc": '{ "files": { "includes": ["**", "!.worktrees"] } }' },
    { "biome.json": '{ "vcs": { "useIgnoreFile": true } }', ".gitignore": ".worktrees/" },
  ];
  check(
    silent.map((files) => [files, []]),
    (project) => collectorWarnings(project, ".worktrees"),
  );
});
