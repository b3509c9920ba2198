// Two things that make gates mislead: chained commands, and tools in the main checkout that collect the worktrees.
import { posix } from "node:path";
import { parse } from "unbash";
import { splitArgs } from "../../shell/args.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { isChore } from "./hazards.ts";
import { dependenciesOf, jsonAt, scriptsAt } from "./manifests.ts";
import { named, type Project, readAll } from "./project.ts";
import { commandsIn, scriptsBehind } from "./scripts_behind.ts";

/** The parts of a line that is one `a && b && c`, or nothing. */
export function chainIn(line: string): string[] {
  const [first, ...others] = parse(line).commands;
  const list = first?.command;
  if (others.length > 0 || list?.type !== "AndOr" || list.operators.includes("||")) return [];
  return list.commands.map(({ pos, end }) => line.slice(pos, end));
}

/** The steps of a line, of which each runs only if those before it passed. Preparations such as `cd` do not count. */
function stepsIn(line: string): string[] {
  const parts = chainIn(line).filter((part) => !commandsIn(part).every(isChore));
  const [program = "", ...args] = commandsIn(line)[0] ?? [];
  const inTurn =
    ["run-s", "npm-run-all"].includes(program) &&
    !args.some((word) => /^(?:-[cp]|--continue-on-error|--parallel)$/.test(word));
  return parts.length === 0 && inTurn ? splitArgs(args).operands : parts;
}

export function chainWarnings(project: Project, gates: Record<string, string>): string[] {
  return Object.entries(gates).flatMap(([gate, line]) => {
    const chained = scriptsBehind(project, line).find(
      (script) => script.folder === "." && stepsIn(script.line).length > 1,
    );
    if (!chained) return [];
    const where = chained.name && ` in "${oneLine(chained.name)}"`;
    const shown = clip(oneLine(chained.line), 100);
    return `Gate ${gate} chains commands${where} (\`${shown}\`), so an early failure hides the rest. Give each its own --gate.`;
  });
}

interface Collector {
  name: string;
  /** The package, and the command in scripts. */
  command: string;
  /** Files that hold its settings. */
  files?: RegExp;
  /** Settings that keep it to some folders. */
  narrowed?: RegExp;
  /** For a tool that searches only the paths it is given, the flags that take a value. Others' operands are filters. */
  valued?: string;
  remedy: (folder: string) => string;
}

const COLLECTORS: Collector[] = [
  {
    name: "Jest",
    command: "jest",
    files: /^jest\.config\./,
    narrowed: /\b(?:roots|rootDir)["']?: ?\[?\s*["'](?:<rootDir>\/|\.\/)?\w|testMatch["']?: ?\[\s*["']<rootDir>\/\w/,
    remedy: (folder) => `add "<rootDir>/${folder}/" to modulePathIgnorePatterns`,
  },
  {
    name: "Vitest",
    command: "vitest",
    files: /^vite(?:st)?\.config\./,
    narrowed:
      /\b(?:dir|root|projects): ?\[?\s*["'](?:\.\/)?\w|\btest: ?\{[^{}]{0,500}\binclude: ?\[\s*["'](?:\.\/)?\w|--dir\b/,
    remedy: (folder) => `set test.exclude to [...configDefaults.exclude, "${folder}/**"]`,
  },
  {
    name: "ESLint",
    command: "eslint",
    files: /^(?:eslint\.config\.|\.eslintignore$)/,
    valued: "-c --config --ext -f --format --max-warnings --cache-location --ignore-path --ignore-pattern --flag",
    remedy: (folder) => `add { ignores: ["${folder}/"] } to its configuration`,
  },
  {
    name: "Prettier",
    command: "prettier",
    files: /^\.(?:prettier|git)ignore$/,
    valued: "--config --ignore-path --cache-location --log-level --plugin",
    remedy: (folder) => `add ${folder}/ to .prettierignore`,
  },
  {
    name: "node --test",
    command: "node --test",
    valued: "--import -r --require --loader --test-reporter --test-reporter-destination --test-name-pattern",
    remedy: () => "name the test files or their folder in the script",
  },
];

/** `folder` is relative to the main checkout. git's own exclusion of it does not reach these tools. */
export function collectorWarnings(project: Project, folder: string): string[] {
  const path = posix.join(folder, ".");
  if (posix.isAbsolute(path) || path.split("/")[0] === "..") return [];
  return COLLECTORS.filter((tool) => collects(project, tool, path)).map(
    ({ name, remedy }) =>
      `In the main checkout, ${name} will also collect ${path}/: ${remedy(path)}, or give init a --worktree-dir outside the repository.`,
  );
}

function collects(project: Project, tool: Collector, folder: string): boolean {
  const [program = "", ...flags] = tool.command.split(" ");
  const calls = [...scriptsAt(project).values()]
    .flatMap(commandsIn)
    .filter((argv) => [program, ...flags].every((word) => argv.includes(word)))
    .map((argv) => argv.slice(argv.indexOf(program) + 1));
  if (calls.length === 0 && !dependenciesOf(project).includes(tool.command)) return false;

  const files = tool.files ? named(project, tool.files) : [];
  const settings = [
    readAll(project, files),
    JSON.stringify(jsonAt(project, "package.json")?.[program]),
    ...calls.flat(),
  ].join("\n");
  const top = folder.split("/")[0]!;
  if (settings.includes(top) || tool.narrowed?.test(settings)) return false;
  if (program === "eslint" && skipsByItself(project, settings, top)) return false;
  if (tool.valued === undefined || calls.length === 0) return true;
  return calls.some((args) => {
    const { operands } = splitArgs(args, tool.valued);
    return operands.length === 0 || operands.some((path) => /^(?:\.\/?$|(?:\.\/)?\*\*)/.test(path));
  });
}

/** ESLint skips dot folders under the old `.eslintrc`, and a flat configuration may take in `.gitignore`. */
function skipsByItself(project: Project, settings: string, folder: string): boolean {
  if (folder.startsWith(".") && named(project, /^eslint\.config\./).length === 0) return true;
  return /gitignore/i.test(settings) && (project.read(".gitignore") ?? "").includes(folder);
}
