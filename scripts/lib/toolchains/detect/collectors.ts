// Finds the tools in the main checkout that would read the worktrees inside it. git's own exclusion does not reach them.
import { posix } from "node:path";
import { splitArgs } from "../../shell/args.ts";
import { command, listed } from "../../system/rules/text.ts";
import { commandsIn } from "../follow/follow.ts";
import { packageScripts } from "../follow/package_scripts.ts";
import { jsonAt } from "../formats/json.ts";
import type { ProjectFiles } from "../project_files.ts";
import { dependenciesOf } from "./package_managers.ts";
import { type ProjectOnDisk, readAll, topFiles } from "./project.ts";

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
}

const COLLECTORS: Collector[] = [
  {
    name: "Jest",
    command: "jest",
    files: /^jest\.config\./,
    narrowed: /\b(?:roots|rootDir)["']?: ?\[?\s*["'](?:<rootDir>\/|\.\/)?\w|testMatch["']?: ?\[\s*["']<rootDir>\/\w/,
  },
  {
    name: "Vitest",
    command: "vitest",
    files: /^vite(?:st)?\.config\./,
    narrowed:
      /\b(?:dir|root|projects): ?\[?\s*["'](?:\.\/)?\w|\btest: ?\{[^{}]{0,500}\binclude: ?\[\s*["'](?:\.\/)?\w|--dir\b/,
  },
  {
    name: "ESLint",
    command: "eslint",
    files: /^(?:eslint\.config\.|\.eslintignore$)/,
    valued: "-c --config --ext -f --format --max-warnings --cache-location --ignore-path --ignore-pattern --flag",
  },
  {
    name: "Prettier",
    command: "prettier",
    files: /^\.(?:prettier|git)ignore$/,
    valued: "--config --ignore-path --cache-location --log-level --plugin",
  },
  {
    name: "node --test",
    command: "node --test",
    valued: "--import -r --require --loader --test-reporter --test-reporter-destination --test-name-pattern",
  },
  { name: "Biome", command: "biome", files: /^biome\.jsonc?$/ },
];

/** The tools that would read the worktrees in `folder`, which is relative to the main checkout. */
function collectorsOf(project: ProjectFiles, folder: string): string[] {
  const path = posix.join(folder, ".");
  if (posix.isAbsolute(path) || /^(?:\.\.|~)(?:\/|$)/.test(path)) return [];
  return COLLECTORS.filter((tool) => collects(project, tool, path.split("/")[0]!)).map(({ name }) => name);
}

/** A folder beside the repository, where one of its tools would trip over `folder`. */
export function proposeWorktreeDir(project: ProjectOnDisk, folder: string): string | undefined {
  return collectorsOf(project, folder).length > 0 ? `../${project.name}-worktrees` : undefined;
}

export function collectorWarnings(project: ProjectOnDisk, folder: string): string[] {
  const worktreeDir = proposeWorktreeDir(project, folder);
  if (!worktreeDir) return [];
  const tools = listed(collectorsOf(project, folder));
  const save = command("dev-loop", "detect", "--save", "--worktree-dir", worktreeDir);
  return [`In the main checkout, ${tools} will trip over the copies in ${folder}/. To keep new plans outside: ${save}`];
}

function collects(project: ProjectFiles, tool: Collector, folder: string): boolean {
  const [program = "", ...flags] = tool.command.split(" ");
  const calls = [...packageScripts(project).values()]
    .flatMap(({ line }) => commandsIn(line))
    .filter((argv) => [program, ...flags].every((word) => argv.includes(word)))
    .map((argv) => argv.slice(argv.indexOf(program) + 1));
  const files = tool.files ? topFiles(project, tool.files) : [];
  const inManifest = JSON.stringify(jsonAt(project, "package.json")?.[program]);
  const settings = [readAll(project, files), inManifest, ...calls.flat()].join("\n");

  if (settings.includes(folder) || tool.narrowed?.test(settings)) return false;
  if (program === "biome") {
    return files.length > 0 && !isBiome1(project, settings) && !gitignoreHides(project, settings, folder);
  }
  if (calls.length === 0 && !dependenciesOf(project).includes(tool.command)) return false;
  if (program === "eslint" && eslintSkips(project, settings, folder)) return false;
  if (tool.valued === undefined || calls.length === 0) return true;
  return calls.some((args) => searchesEverywhere(splitArgs(args, tool.valued).operands));
}

function searchesEverywhere(paths: string[]): boolean {
  return paths.length === 0 || paths.some((path) => /^(?:\.\/?$|(?:\.\/)?\*\*)/.test(path));
}

/** Biome 2 refuses to run where it finds a second root configuration below its own. */
function isBiome1(project: ProjectFiles, settings: string): boolean {
  const version =
    /"@biomejs\/biome": *"\D?(\d+)/.exec(project.read("package.json") ?? "") ?? /schemas\/(\d+)\./.exec(settings);
  return version?.[1] === "1";
}

/** ESLint skips dot folders under the old `.eslintrc`, and a flat configuration may take in `.gitignore`. */
function eslintSkips(project: ProjectFiles, settings: string, folder: string): boolean {
  if (folder.startsWith(".") && topFiles(project, /^eslint\.config\./).length === 0) return true;
  return gitignoreHides(project, settings, folder);
}

function gitignoreHides(project: ProjectFiles, settings: string, folder: string): boolean {
  return /gitignore|"useIgnoreFile": *true/i.test(settings) && (project.read(".gitignore") ?? "").includes(folder);
}
