// Which files, or parts of files, tell test runners, linters and type checkers what to do. They are known by name alone:
// a run finds out whether a change to one matters. To add a tool, add its name to a row.
import {
  asObject,
  indentedBlocks,
  joinLines,
  jsonValueLine,
  meaningfulLines,
  parseJson,
  type SourceLine,
  withTables,
} from "../formats.ts";
import type { Sides } from "./finding.ts";

/** Picks out of a file the lines that matter, so that a new dependency or a comment is no change. */
export type Cut = (text: string) => SourceLine[];

interface Row {
  /** Matches the end of the path. */
  files: string;
  cut: Cut;
  /** It lists a project's packages, so only a word that goes missing is a change. */
  mayGrow?: boolean;
}

const JS_TOOLS = "jest|vitest|mocha|ava|tap|borp|c8|nyc|playwright|cypress|xo|eslint|oxlint|oxfmt|prettier|stylelint";
const PACKAGE_KEYS = "jest mocha ava tap c8 nyc tsd xo standard eslintConfig eslintIgnore prettier stylelint".split(
  " ",
);
const PYTHON_TOOLS = "pytest|coverage|ruff|mypy|(?:based)?pyright|ty|flake8|pylint|black|isort";
const PYTHON_MANIFESTS = String.raw`pyproject\.toml|setup\.cfg|tox\.ini`;
const pythonTables = tables(new RegExp(String.raw`^(?:tool[.:])?(?:${PYTHON_TOOLS}|tox|testenv)\b`));
const JAVA_CHECKS = "surefire|failsafe|checkstyle|pmd|spotbugs|jacoco|spotless|detekt|ktlint|errorprone";

const WHOLE_FILES = [
  String.raw`\.?(?:${JS_TOOLS})(?:rc(?:\.\w+)?|\.(?:config|workspace|projects)\.[\w.]+)|\.(?:${JS_TOOLS})(?:ignore|\.ya?ml)`,
  String.raw`biome\.jsonc?|[tj]sconfig[\w.-]*\.json|test/mocha\.opts`,
  String.raw`\.?(?:${PYTHON_TOOLS})(?:rc|\.ini|\.toml|\.cfg|config\.json)|\.flake8`,
  String.raw`\.golangci\.\w+|staticcheck\.conf|\.?(?:clippy|rustfmt|nextest)\.toml|\.cargo/config(?:\.toml)?`,
  String.raw`\.mvn/maven\.config|(?:checkstyle|pmd|spotbugs|testng)[\w-]*\.xml|junit-platform\.properties`,
  String.raw`\.rspec|\.(?:rubocop|standard)(?:_todo)?\.yml`,
];

const ROWS: Row[] = [
  { files: WHOLE_FILES.join("|"), cut: meaningfulLines },
  { files: String.raw`vite\.config\.\w+`, cut: (text) => (/\btest\b/.test(text) ? meaningfulLines(text) : []) },
  { files: String.raw`package\.json`, cut: jsonKeys(...PACKAGE_KEYS) },
  { files: String.raw`package\.json`, cut: jsonKeys("workspaces"), mayGrow: true },
  { files: String.raw`pnpm-workspace\.yaml`, cut: blocks(/^packages:/), mayGrow: true },
  { files: String.raw`\.npmrc`, cut: blocks(/^(?:script-shell|ignore-scripts|node-options)\b/) },
  { files: String.raw`(?:base|[\w-]*(?:ts|typescript)-?config/[\w.-]+)\.json`, cut: jsonKeys("compilerOptions") },
  { files: String.raw`deno\.jsonc?`, cut: jsonKeys("tasks", "test", "lint", "exclude", "compilerOptions") },
  { files: String.raw`bunfig\.toml`, cut: tables(/^test\b/) },
  { files: PYTHON_MANIFESTS, cut: pythonTables },
  {
    files: String.raw`conftest\.py`,
    cut: blocks(
      /^collect_ignore|^def pytest_(?:ignore_collect|collection_modifyitems|runtest_makereport|sessionfinish)/,
    ),
  },
  { files: String.raw`Cargo\.toml`, cut: tables(/^(?:workspace\.)?lints\b|^workspace\.(?:exclude|default-members)/) },
  { files: String.raw`Cargo\.toml`, cut: blocks(/^(?:test|doctest|harness|autotests) ?= ?false/) },
  { files: String.raw`Cargo\.toml`, cut: blocks(/^members\b/), mayGrow: true },
  { files: String.raw`pom\.xml`, cut: blocks(/^<plugin>/, new RegExp(JAVA_CHECKS)) },
  { files: String.raw`pom\.xml`, cut: blocks(/^<[\w.]*(?:skip|maven\.test\.|testFailureIgnore|testSourceDirectory)/) },
  {
    files: String.raw`build\.gradle(?:\.kts)?`,
    cut: blocks(new RegExp(String.raw`^(?:tasks\.(?:\w+\W+)?)?(?:[Tt]est\b|check\b|${JAVA_CHECKS})|excludedTaskNames`)),
  },
  { files: String.raw`pom\.xml|settings\.gradle(?:\.kts)?`, cut: blocks(/^(?:<module>|include\b)/), mayGrow: true },
  {
    files: String.raw`spec/(?:spec|rails)_helper\.rb`,
    cut: blocks(/^\w+\.(?:filter_run_excluding|(?:exclude_)?pattern|failure_exit_code)\b/),
  },
];

const endsIn = (files: string): RegExp => new RegExp(`(?:^|/)(?:${files})$`);
const PATTERNS = new Map(ROWS.map((row) => [row, endsIn(row.files)]));

export function settingsIn(file: string): Omit<Row, "files">[] {
  return ROWS.filter((row) => PATTERNS.get(row)!.test(file));
}

/** It holds settings beside the dependencies and entry points that new code needs, so it cannot go back whole. */
export function isSharedManifest(file: string): boolean {
  return endsIn(String.raw`package\.json|${PYTHON_MANIFESTS}`).test(file);
}

/** A shared manifest as it is `after` a change, with the settings from `before`. Undefined if it cannot be read. */
export function withOldSettings(file: string, { before, after }: Sides<string>): string | undefined {
  if (!file.endsWith(".json")) {
    const replaced = new Set(pythonTables(after).map(({ line }) => line));
    const kept = after.split("\n").filter((_, index) => !replaced.has(index + 1));
    return `${kept.join("\n")}\n${joinLines(pythonTables(before))}\n`;
  }
  const manifest = parseJson(after);
  if (!manifest) return undefined;
  const old = asObject(parseJson(before));
  for (const key of ["scripts", "workspaces", ...PACKAGE_KEYS]) manifest[key] = old[key];
  // A formatter's gate reads this file too.
  return `${JSON.stringify(manifest, null, /^[ \t]+/m.exec(after)?.[0])}\n`;
}

/** The indented blocks whose first line matches `opening`, and of which some line matches `holding`. */
function blocks(opening: RegExp, holding = /^/): Cut {
  return (text) =>
    indentedBlocks(meaningfulLines(text), opening)
      .filter((block) => block.some((line) => holding.test(line.text)))
      .flat();
}

/** The TOML or INI tables whose heading matches. A dotted key counts as if it were in the table that it names. */
function tables(heading: RegExp): Cut {
  return (text) =>
    withTables(meaningfulLines(text)).filter((line) => {
      const dottedKey = [line.table, line.text.slice(0, 200)].filter(Boolean).join(".");
      return heading.test(line.table) || (!line.isHeading && heading.test(dottedKey));
    });
}

function jsonKeys(...keys: string[]): Cut {
  return (text) => keys.flatMap((key) => jsonValueLine(text, [key]));
}
