// `detect` must propose commands that check and then end, whatever their names suggest, and change nothing.
import assert from "node:assert/strict";
import { collectorWarnings } from "../../../scripts/lib/toolchains/detect/collectors.ts";
import { propose } from "../../../scripts/lib/toolchains/detect/propose.ts";
import { chainWarnings } from "../../../scripts/lib/toolchains/detect/warnings.ts";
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
    [app({ packageManager: "yarn@4.0.0" }), ["yarn test", null]],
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
    [{ lint: "eslint .", prelint: "prettier -w ." }, /rewrites files/],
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

test("a script is known by what it runs, whatever its name", () => {
  const inMember = { "packages/a/package.json": pkg({ types: "tsc --noEmit" })["package.json"] };
  const cases = [
    [pkg({ types: "tsc --noEmit", test: "vitest run" }), { typecheck: "npm run types", test: "npm test" }],
    [{ ...pkg({ ts: "tsc" }), "tsconfig.json": '{"compilerOptions":{"noEmit":true}}' }, { typecheck: "npm run ts" }],
    [pkg({ check: "svelte-kit sync && svelte-check" }), { typecheck: "npm run check" }],
    [
      pkg({ "style:js": "eslint .", pretty: "prettier --check ." }),
      { lint: "npm run style:js", format: "npm run pretty" },
    ],
    [
      pkg({ all: "run-s es unit", es: "eslint .", unit: "c8 node --test" }),
      { lint: "npm run es", test: "npm run unit" },
    ],
    [pkg({ verify: "tsc --noEmit && jest" }), { test: "npm run verify" }],
    [pkg({ bundle: "vite build", dev: "vite build", prepack: "tsup" }), { build: "npm run bundle" }],
    [
      { ...inMember, ...pkg({}, { workspaces: ["packages/*"] }) },
      { typecheck: "npm run --workspaces --if-present types" },
    ],
    [{ Makefile: "types:\n\tuv run mypy .\n" }, { typecheck: "make types" }],
  ];
  check(cases, gatesOf);
});

test("a script under another name is left out if it is unsafe, does other work, or adds nothing", () => {
  const cases = [
    [pkg({ types: "tsc --noEmit --watch", tidy: "eslint --fix ." }), {}],
    [pkg({ ship: "jest && node upload.js", "docs:build": "vite build", "test:e2e": "jest e2e" }), {}],
    [pkg({ ready: "pnpm install && vite build" }), {}],
    [pkg({ types: "tsc --noEmit", test: "npm run types && ava && tsd" }), { test: "npm test" }],
  ];
  check(cases, gatesOf);
});

test("a test script that chains the other gates is cut down to its tests", () => {
  const lint = "npm run lint";
  const cases = [
    [pkg({ lint: "eslint .", test: "npm run lint && jest --ci" }, uses("jest")), { lint, test: "npx jest --ci" }],
    [pkg({ lint: "eslint .", test: "npm run lint && jest && tsd" }, uses("jest")), { lint, test: "npm test" }],
    [pkg({ lint: "eslint .", pretest: "tsc", test: "npm run lint && jest" }, uses("jest")), { lint, test: "npm test" }],
  ];
  check(cases, gatesOf);
});

test("in a workspace, the packages' scripts are both offered and judged", () => {
  const member = { "packages/a/package.json": pkg({ test: "ava", lint: "eslint --fix ." })["package.json"] };
  const root = (scripts) => ({ ...member, ...pkg(scripts, { workspaces: ["packages/*"] }) });
  const cases = [
    [root({}), { test: "npm run --workspaces --if-present test" }],
    [root({ lint: "turbo run lint", test: "turbo run test" }), { test: "npm test" }],
    [{ ...root({ test: "nx affected -t test" }), "nx.json": "{}" }, { test: "npx nx run-many -t test" }],
    [
      { ...member, ...pkg({}), "pnpm-workspace.yaml": "packages: ['packages/**']" },
      { test: "pnpm -r --no-bail run test" },
    ],
  ];
  check(cases, gatesOf);
});

test("a build that CI never runs is left out where the project expects a .env file", () => {
  const app = (step) => ({
    ...pkg({ build: "next build" }),
    ".env.example": "",
    ".github/workflows/ci.yml": `- run: ${step}`,
  });
  check(
    [
      [app("npm ci"), {}],
      [app("npm run build"), { build: "npm run build" }],
    ],
    gatesOf,
  );
});

test("Python runs in an environment of the worktree's own, and never fixes", () => {
  const pyproject = '[project]\nname = "a"\n[dependency-groups]\nqa = [\n  "pytest>=8",\n]\n[tool.ruff]\nfix = true\n';
  const tox =
    "[testenv]\ncommands = pytest\n[testenv:lint]\ncommands =\n  pre-commit run -a\n[testenv:type]\ncommands = mypy\n";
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
    [{ "tox.ini": tox }, ["tox run -e type", "tox run -e py", null]],
    [
      { "pyproject.toml": '[project]\n[project.optional-dependencies]\ndocs = ["x"]\ndev = ["pytest"]' },
      [".venv/bin/python -m pytest", `python3 -m venv .venv && ${pip} -e '.[dev]' pytest`],
    ],
    [
      { "requirements.txt": "pytest", "tox.ini": tox, ".gitignore": "" },
      [
        ".venv/bin/python -m pytest",
        `python3 -m venv .venv && echo '*' > .venv/.gitignore && ${pip} -r requirements.txt pytest`,
      ],
    ],
  ];
  check(cases, commandsOf);
});

test("each other ecosystem gets its test command and its setup", () => {
  const pom = (goals) => ({ "pom.xml": `<defaultGoal>${goals}</defaultGoal>` });
  const cases = [
    [
      { "deno.jsonc": '{ // note\n"tasks": {"test": "deno test -A", "a": "b//c",}}', "deno.lock": "" },
      ["deno task test", "deno install --frozen"],
    ],
    [{ "deno.json": '{"tasks": {"test": {"command": "deno test --watch"}}}' }, ["deno test", null]],
    [{ "Cargo.toml": "" }, ["cargo test --workspace --no-fail-fast", null]],
    [{ "go.mod": "" }, ["go test ./...", null]],
    [{ "go.work": "go 1.22\nuse (\n\t./a\n\t// ./old\n)\nuse ./b\n" }, ["go test ./a/... ./b/...", null]],
    [pom("clean verify pmd:check"), ["mvn --batch-mode --fail-at-end", null]],
    [{ ...pom("verify deploy"), mvnw: "" }, ["./mvnw --batch-mode --fail-at-end verify", null]],
    [{ "build.gradle.kts": "", gradlew: "" }, ["./gradlew build --continue", null]],
    [{ Gemfile: "", "Gemfile.lock": "", ".rspec": "" }, ["bundle exec rspec", "bundle install"]],
    [{ Gemfile: "", Rakefile: "", "test/a.rb": "" }, ["bundle exec rake test", null]],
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

test("two ecosystems keep both their gates, and what the tools would leave behind is named", () => {
  const { gates, warnings } = inProject({
    ...pkg({ test: "ava" }, uses("ava")),
    "Cargo.toml": "",
    ".gitignore": "",
  });
  assert.deepEqual([gates.test, gates["test-cargo"]], ["npm test", "cargo test --workspace --no-fail-fast"]);
  assert.match(warnings.join(" "), /node_modules\/.*Cargo\.lock.*target\//);
});

test("a chain is named in the gate or in a script behind it, but preparation is no chain", () => {
  const scripts = {
    test: "npm run all",
    all: "xo && ava",
    turn: "run-s a b",
    each: "run-s -c a b",
    one: "rm -rf x && ava",
  };
  const gates = {
    own: "tsc && ava",
    deep: "npm test",
    turn: "yarn turn",
    each: "yarn each",
    one: "cd . && pnpm one",
    text: "grep 'a && b' f",
  };
  const warnings = inProject(pkg(scripts), (project) => chainWarnings(project, gates));
  assert.deepEqual(
    warnings.map((text) => text.split(" ")[1]),
    ["own", "deep", "turn"],
  );
  assert.match(warnings[1], /"all" \(`xo && ava`\)/);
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
