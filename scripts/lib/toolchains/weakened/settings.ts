// Which files, or parts of files, tell each test runner, linter and type checker what to do. To add a tool, add a row.
import { blocks, both, type Cut, jsonKey, tables, without } from "./sections.ts";

export interface ToolSettings {
  /** Words in a gate's commands that bring these settings in. The first is the tool's name. */
  tools: string[];
  /** Matches the end of the path of a file that is all settings. */
  files?: string;
  /** Files that hold other things too, and how to cut the settings out. */
  parts?: Record<string, Cut>;
  /** The tool also reads them in the folders below the one where it runs. */
  nested?: boolean;
  /** They hold commands, which bring in further tools. */
  runs?: boolean;
  /** Only a word that goes missing is a change. */
  mayGrow?: boolean;
}

const rc = (name: string): string => String.raw`\.${name}rc(\.\w+)?|\.?${name}\.config\.\w+|\.${name}ignore`;
const npm = (key: string): Record<string, Cut> => ({ "package\\.json": jsonKey(key) });
const python = (name: string): Record<string, Cut> => ({
  "pyproject\\.toml|setup\\.cfg|tox\\.ini": tables(new RegExp(`^(tool[.:])?${name}\\b`)),
});
const all: Cut = (lines) => lines;
const DEPENDENCIES =
  /^(?:deps|dependencies|additional_dependencies|dependency_groups|extras|requires|description|rev|ci)\s*[=:]/;
const JAVA_CHECKS = "surefire|failsafe|checkstyle|pmd|spotbugs|jacoco|spotless|detekt|ktlint|errorprone";
const CARGO = ["cargo"];
const MAVEN = ["maven", "mvn", "mvnw"];
const GRADLE = ["gradle", "gradlew"];

export const SETTINGS: ToolSettings[] = [
  { tools: ["jest", "react-scripts"], files: rc("jest"), parts: npm("jest"), nested: true },
  {
    tools: ["vitest"],
    files: String.raw`vitest\.(config|workspace|projects)\.\w+`,
    parts: { "vite\\.config\\.\\w+": blocks(/\btest:/) },
    nested: true,
  },
  { tools: ["mocha"], files: `${rc("mocha")}|test/mocha\\.opts`, parts: npm("mocha") },
  ...["ava", "tap", "c8", "nyc", "xo", "standard", "tsd", "playwright", "cypress", "stylelint", "borp"].map((tool) => ({
    tools: [tool],
    files: `${rc(tool)}|\\.${tool}\\.ya?ml`,
    parts: npm(tool),
  })),
  {
    tools: ["eslint", "next"],
    files: rc("eslint"),
    parts: { "package\\.json": both(jsonKey("eslintConfig"), jsonKey("eslintIgnore")) },
    nested: true,
  },
  { tools: ["prettier"], files: rc("prettier"), parts: npm("prettier"), nested: true },
  { tools: ["oxlint"], files: `${rc("oxlint")}|\\.eslintignore`, nested: true },
  { tools: ["oxfmt"], files: rc("oxfmt") },
  { tools: ["biome"], parts: { "biome\\.jsonc?": without(/^"\$schema"/) }, nested: true },
  { tools: ["typescript", "tsc", "vue-tsc", "tsgo", "svelte-check"], files: "[tj]sconfig\\.json" },
  {
    tools: ["deno"],
    parts: { "deno\\.jsonc?": both(...["test", "lint", "exclude", "compilerOptions"].map((key) => jsonKey(key))) },
  },
  { tools: ["bun"], parts: { "bunfig\\.toml": tables(/^test\b/) } },
  { tools: ["npm", "pnpm"], parts: { "\\.npmrc": blocks(/^(?:script-shell|ignore-scripts|node-options)\b/) } },
  { tools: ["workspaces", "npm", "yarn", "bun"], parts: npm("workspaces"), mayGrow: true },
  { tools: ["workspaces", "pnpm"], parts: { "pnpm-workspace\\.yaml": blocks(/^packages:/) }, mayGrow: true },
  { tools: ["turbo"], parts: { "turbo\\.json": blocks(/^"[^"]*(?:test|lint|type|check)[^"]*":/) } },

  { tools: ["pytest"], files: "\\.?pytest\\.(ini|toml)", parts: python("pytest") },
  {
    tools: ["pytest"],
    parts: {
      "conftest\\.py": blocks(
        /^collect_ignore|^def pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)/,
      ),
    },
    nested: true,
  },
  { tools: ["ruff"], files: "\\.?ruff\\.toml", parts: python("ruff"), nested: true },
  { tools: ["mypy"], files: "\\.?mypy\\.ini", parts: python("mypy") },
  { tools: ["pyright", "basedpyright"], files: "pyrightconfig\\.json", parts: python("(based)?pyright") },
  { tools: ["coverage", "--cov"], files: "\\.coveragerc", parts: python("coverage") },
  ...["flake8", "pylint", "black", "isort", "ty"].map((tool) => ({
    tools: [tool],
    files: `\\.${tool}(\\.cfg)?|\\.?${tool}rc|${tool}\\.toml`,
    parts: python(tool),
  })),
  {
    tools: ["tox"],
    parts: {
      "tox\\.toml": without(DEPENDENCIES),
      "pyproject\\.toml|setup\\.cfg|tox\\.ini": without(
        DEPENDENCIES,
        tables(/^(?:tool\.tox|tox|testenv)\b(?!.*(?:doc|release|update))/),
      ),
    },
    runs: true,
  },
  { tools: ["nox"], files: "noxfile\\.py", runs: true },
  { tools: ["pre-commit"], parts: { "\\.pre-commit-config\\.yaml": without(DEPENDENCIES) }, runs: true },

  { tools: ["golangci-lint"], files: "\\.golangci\\.\\w+" },
  { tools: ["staticcheck"], files: "staticcheck\\.conf", nested: true },

  {
    tools: CARGO,
    parts: {
      "Cargo\\.toml": both(
        tables(/^(?:workspace\.)?lints\b|^workspace\.(?:exclude|default-members)/),
        blocks(/^(?:test|doctest|harness|autotests) ?= ?false/),
      ),
      "\\.cargo/config(\\.toml)?": both(tables(/^alias\b/), blocks(/^(?:rustflags|runner)\b/)),
    },
    nested: true,
  },
  { tools: CARGO, parts: { "Cargo\\.toml": tables(/^workspace$/) }, mayGrow: true },
  { tools: ["clippy"], files: "\\.?clippy\\.toml", nested: true },
  { tools: ["rustfmt", "fmt"], files: "\\.?rustfmt\\.toml" },
  { tools: ["nextest"], files: "\\.config/nextest\\.toml" },

  {
    tools: MAVEN,
    files: "\\.mvn/maven\\.config",
    parts: {
      "pom\\.xml": both(
        without(
          /^<(?:version|dependencies)>/,
          blocks(/^<plugin>/, new RegExp(`<artifactId>.{0,40}(?:${JAVA_CHECKS})`)),
        ),
        blocks(
          new RegExp(
            `<(?:skip(?:Tests|ITs)|maven\\.test\\.|testFailureIgnore|defaultGoal|testSourceDirectory|(?:${JAVA_CHECKS})\\.(?:skip|fail|exclude))`,
          ),
        ),
      ),
    },
    nested: true,
  },
  { tools: MAVEN, parts: { "pom\\.xml": blocks(/^<module>/) }, nested: true, mayGrow: true },
  {
    tools: GRADLE,
    parts: {
      "build\\.gradle(\\.kts)?": blocks(
        new RegExp(
          `^(?:tasks\\.)?(?:test|check|(?:${JAVA_CHECKS})\\w*) ?[{.]|^(?:tasks\\.)?(?:withType|named|getByName)\\W+(?:[Tt]est|check)\\b|excludedTaskNames`,
        ),
      ),
    },
    nested: true,
  },
  { tools: GRADLE, parts: { "settings\\.gradle(\\.kts)?": blocks(/^include\b/) }, mayGrow: true },
  {
    tools: [...MAVEN, ...GRADLE],
    files: "(checkstyle|pmd|spotbugs)[\\w-]*\\.xml|junit-platform\\.properties|testng\\.xml",
    nested: true,
  },

  {
    tools: ["rspec"],
    parts: {
      "\\.rspec": all,
      "spec/(spec|rails)_helper\\.rb": blocks(
        /^\w+\.(?:filter_run_excluding|(?:exclude_)?pattern|failure_exit_code)\b/,
      ),
    },
  },
  { tools: ["rubocop"], files: "\\.rubocop(_todo)?\\.yml", nested: true },
  { tools: ["standardrb"], files: "\\.standard(_todo)?\\.yml" },
];

const known = new Map<string, RegExp>();

/** The folder that `file` gives settings to, if its path ends as `ending` says. */
export function governedBy(file: string, ending: string): string | undefined {
  const pattern = known.get(ending) ?? new RegExp(`(?:^|/)(?:${ending})$`);
  known.set(ending, pattern);
  const match = pattern.exec(file);
  return match ? file.slice(0, match.index) || "." : undefined;
}

export function cutsOf(row: ToolSettings): { ending: string; cut: Cut; whole: boolean }[] {
  const parts = Object.entries(row.parts ?? {}).map(([ending, cut]) => ({
    ending,
    cut,
    whole: !/package|pyproject|Cargo|pom|gradle/.test(ending),
  }));
  return row.files ? [{ ending: row.files, cut: all, whole: true }, ...parts] : parts;
}
