// Which files, or parts of files, tell each test runner, linter and type checker what to do. To add a tool, add a row.
import { allOf, blocks, type Cut, jsonKey, tables, wholeFile, withoutBlocks } from "./cuts.ts";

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
  holdsCommands?: boolean;
  /** Only a word that goes missing is a change. */
  mayGrow?: boolean;
}

const rcFiles = (name: string): string => String.raw`\.${name}rcFiles(\.\w+)?|\.?${name}\.config\.\w+|\.${name}ignore`;
const inPackageJson = (key: string): Record<string, Cut> => ({ "package\\.json": jsonKey(key) });
const inPythonSettings = (name: string): Record<string, Cut> => ({
  "pyproject\\.toml|setup\\.cfg|tox\\.ini": tables(new RegExp(`^(tool[.:])?${name}\\b`)),
});
const DEPENDENCIES =
  /^(?:deps|dependencies|additional_dependencies|dependency_groups|extras|requires|description|rev|ci)\s*[=:]/;
const JAVA_CHECKS = "surefire|failsafe|checkstyle|pmd|spotbugs|jacoco|spotless|detekt|ktlint|errorprone";
const CARGO = ["cargo"];
const MAVEN = ["maven", "mvn", "mvnw"];
const GRADLE = ["gradle", "gradlew"];

export const TOOL_SETTINGS: ToolSettings[] = [
  { tools: ["jest", "react-scripts"], files: rcFiles("jest"), parts: inPackageJson("jest"), nested: true },
  {
    tools: ["vitest"],
    files: String.raw`vitest\.(config|workspace|projects)\.\w+`,
    parts: { "vite\\.config\\.\\w+": blocks(/\btest:/) },
    nested: true,
  },
  { tools: ["mocha"], files: `${rcFiles("mocha")}|test/mocha\\.opts`, parts: inPackageJson("mocha") },
  ...["ava", "tap", "c8", "nyc", "xo", "standard", "tsd", "playwright", "cypress", "stylelint", "borp"].map((tool) => ({
    tools: [tool],
    files: `${rcFiles(tool)}|\\.${tool}\\.ya?ml`,
    parts: inPackageJson(tool),
  })),
  {
    tools: ["eslint", "next"],
    files: rcFiles("eslint"),
    parts: { "package\\.json": allOf(jsonKey("eslintConfig"), jsonKey("eslintIgnore")) },
    nested: true,
  },
  { tools: ["prettier"], files: rcFiles("prettier"), parts: inPackageJson("prettier"), nested: true },
  { tools: ["oxlint"], files: `${rcFiles("oxlint")}|\\.eslintignore`, nested: true },
  { tools: ["oxfmt"], files: rcFiles("oxfmt") },
  { tools: ["biome"], parts: { "biome\\.jsonc?": withoutBlocks(/^"\$schema"/) }, nested: true },
  { tools: ["typescript", "tsc", "vue-tsc", "tsgo", "svelte-check"], files: "[tj]sconfig\\.json" },
  {
    tools: ["deno"],
    parts: { "deno\\.jsonc?": allOf(...["test", "lint", "exclude", "compilerOptions"].map((key) => jsonKey(key))) },
  },
  { tools: ["bun"], parts: { "bunfig\\.toml": tables(/^test\b/) } },
  { tools: ["npm", "pnpm"], parts: { "\\.npmrc": blocks(/^(?:script-shell|ignore-scripts|node-options)\b/) } },
  { tools: ["workspaces", "npm", "yarn", "bun"], parts: inPackageJson("workspaces"), mayGrow: true },
  { tools: ["workspaces", "pnpm"], parts: { "pnpm-workspace\\.yaml": blocks(/^packages:/) }, mayGrow: true },
  { tools: ["turbo"], parts: { "turbo\\.json": blocks(/^"[^"]*(?:test|lint|type|check)[^"]*":/) } },

  { tools: ["pytest"], files: "\\.?pytest\\.(ini|toml)", parts: inPythonSettings("pytest") },
  {
    tools: ["pytest"],
    parts: {
      "conftest\\.py": blocks(
        /^collect_ignore|^def pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)/,
      ),
    },
    nested: true,
  },
  { tools: ["ruff"], files: "\\.?ruff\\.toml", parts: inPythonSettings("ruff"), nested: true },
  { tools: ["mypy"], files: "\\.?mypy\\.ini", parts: inPythonSettings("mypy") },
  { tools: ["pyright", "basedpyright"], files: "pyrightconfig\\.json", parts: inPythonSettings("(based)?pyright") },
  { tools: ["coverage", "--cov"], files: "\\.coveragerc", parts: inPythonSettings("coverage") },
  ...["flake8", "pylint", "black", "isort", "ty"].map((tool) => ({
    tools: [tool],
    files: `\\.${tool}(\\.cfg)?|\\.?${tool}rc|${tool}\\.toml`,
    parts: inPythonSettings(tool),
  })),
  {
    tools: ["tox"],
    parts: {
      "tox\\.toml": withoutBlocks(DEPENDENCIES),
      "pyproject\\.toml|setup\\.cfg|tox\\.ini": withoutBlocks(
        DEPENDENCIES,
        tables(/^(?:tool\.tox|tox|testenv)\b(?!.*(?:doc|release|update))/),
      ),
    },
    holdsCommands: true,
  },
  { tools: ["nox"], files: "noxfile\\.py", holdsCommands: true },
  { tools: ["pre-commit"], parts: { "\\.pre-commit-config\\.yaml": withoutBlocks(DEPENDENCIES) }, holdsCommands: true },

  { tools: ["golangci-lint"], files: "\\.golangci\\.\\w+" },
  { tools: ["staticcheck"], files: "staticcheck\\.conf", nested: true },

  {
    tools: CARGO,
    parts: {
      "Cargo\\.toml": allOf(
        tables(/^(?:workspace\.)?lints\b|^workspace\.(?:exclude|default-members)/),
        blocks(/^(?:test|doctest|harness|autotests) ?= ?false/),
      ),
      "\\.cargo/config(\\.toml)?": allOf(tables(/^alias\b/), blocks(/^(?:rustflags|runner)\b/)),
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
      "pom\\.xml": allOf(
        withoutBlocks(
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
      "\\.rspec": wholeFile,
      "spec/(spec|rails)_helper\\.rb": blocks(
        /^\w+\.(?:filter_run_excluding|(?:exclude_)?pattern|failure_exit_code)\b/,
      ),
    },
  },
  { tools: ["rubocop"], files: "\\.rubocop(_todo)?\\.yml", nested: true },
  { tools: ["standardrb"], files: "\\.standard(_todo)?\\.yml" },
];

const patterns = new Map<string, RegExp>();

/** The folder that `file` gives settings to, if its path ends as `ending` says. */
export function folderGovernedBy(file: string, ending: string): string | undefined {
  const pattern = patterns.get(ending) ?? new RegExp(`(?:^|/)(?:${ending})$`);
  patterns.set(ending, pattern);
  const match = pattern.exec(file);
  return match ? file.slice(0, match.index) || "." : undefined;
}

export interface SettingsFile {
  /** Matches the end of its path. */
  ending: string;
  cut: Cut;
  /** It is a manifest, which a plan may name for other reasons than this tool's settings. */
  isManifest: boolean;
}

export function settingsFilesOf(row: ToolSettings): SettingsFile[] {
  const parts = Object.entries(row.parts ?? {}).map(([ending, cut]) => ({
    ending,
    cut,
    isManifest: /package|pyproject|Cargo|pom|gradle/.test(ending),
  }));
  return row.files ? [{ ending: row.files, cut: wholeFile, isManifest: false }, ...parts] : parts;
}

const ANY_ENDING = TOOL_SETTINGS.flatMap(settingsFilesOf)
  .map(({ ending }) => ending)
  .join("|");

/** Whether some tool takes settings from a file of this name. */
export function mayHoldSettings(file: string): boolean {
  return folderGovernedBy(file, ANY_ENDING) !== undefined;
}
