// Finds the tools in the main checkout that would read the worktrees inside it. git's own exclusion does not reach them.
import { posix } from "node:path";
import { command, listed } from "../../system/rules/text.ts";
import { asObject, jsonAt } from "../formats.ts";
import type { ProjectFiles } from "../project_files.ts";
import { type ProjectOnDisk, readAll, topFiles } from "./project.ts";
import { commandsOf, scriptsIn } from "./scripts.ts";

interface Collector {
  /** The words by which a script calls it. The first is also its key in package.json. */
  words: string[];
  /** Files that hold its settings. */
  files?: RegExp;
  /** Settings that keep it to some folders. */
  narrowed?: RegExp;
  /** It searches only the paths that it is given. Other tools take their operands for filters. */
  takesPaths?: true;
}

const COLLECTORS: Record<string, Collector> = {
  Jest: {
    words: ["jest"],
    files: /^jest\.config\./,
    narrowed: /\b(?:roots|rootDir)["']?: ?\[?\s*["'](?:<rootDir>\/|\.\/)?\w|testMatch["']?: ?\[\s*["']<rootDir>\/\w/,
  },
  Vitest: {
    words: ["vitest"],
    files: /^vite(?:st)?\.config\./,
    narrowed:
      /\b(?:dir|root|projects): ?\[?\s*["'](?:\.\/)?\w|\btest: ?\{[^{}]{0,500}\binclude: ?\[\s*["'](?:\.\/)?\w|--dir\b/,
  },
  ESLint: { words: ["eslint"], files: /^eslint\.config\./, takesPaths: true },
  Prettier: { words: ["prettier"], files: /^\.(?:prettier|git)ignore$/, takesPaths: true },
  "node --test": { words: ["node", "--test"], takesPaths: true },
  // Biome 2 refuses to run where it finds a second root configuration below its own.
  Biome: { words: ["biome"], files: /^biome\.jsonc?$/, narrowed: /schemas\/1\./ },
};

/** A folder beside the repository, where one of its tools would trip over `folder`. */
export function proposeWorktreeDir(project: ProjectOnDisk, folder: string): string | undefined {
  return collectorsOf(project, folder).length > 0 ? `../${project.name}-worktrees` : undefined;
}

/** With `isProposed`, the folder is among the settings that a plain `--save` keeps. The flag would save it alone. */
export function collectorWarnings(project: ProjectOnDisk, folder: string, { isProposed = false } = {}): string[] {
  const worktreeDir = proposeWorktreeDir(project, folder);
  if (!worktreeDir) return [];
  const tools = listed(collectorsOf(project, folder));
  const save = command("dev-loop", "detect", "--save", ...(isProposed ? [] : ["--worktree-dir", worktreeDir]));
  return [`In the main checkout, ${tools} will trip over the copies in ${folder}/. To keep new plans outside: ${save}`];
}

/** The tools that would read the worktrees in `folder`, which is relative to the main checkout. */
function collectorsOf(project: ProjectFiles, folder: string): string[] {
  const [first = ""] = posix.join(folder, ".").split("/");
  if (["", "..", "~"].includes(first)) return [];
  return Object.keys(COLLECTORS).filter((name) => collects(project, COLLECTORS[name]!, first));
}

function collects(project: ProjectFiles, { words, files, narrowed, takesPaths }: Collector, folder: string): boolean {
  const [program = ""] = words;
  const calls = [...scriptsIn(project).values()]
    .flatMap((line) => commandsOf({ folder: ".", line }))
    .filter(({ argv }) => words.every((word) => argv.includes(word)))
    .map(({ argv }) => argv.slice(argv.indexOf(words.at(-1)!) + 1));
  const own = files ? topFiles(project, files) : [];
  const manifest = jsonAt(project, "package.json");
  const settings = [readAll(project, own), JSON.stringify(manifest?.[program]), ...calls.flat()].join("\n");
  const ignored = /gitignore|"useIgnoreFile": *true/i.test(settings) ? readAll(project, [".gitignore"]) : "";

  if (`${settings}\n${ignored}`.includes(folder) || narrowed?.test(settings)) return false;
  // Without a flat configuration, ESLint skips folders that begin with a dot.
  if (program === "eslint" && own.length === 0 && folder.startsWith(".")) return false;
  if (program === "biome") return own.length > 0 && !/"@biomejs\/biome":"\D?1\./.test(JSON.stringify(manifest));
  if (calls.length === 0) return words.length === 1 && program in asObject(manifest?.devDependencies);
  return !takesPaths || calls.some(searchesEverywhere);
}

function searchesEverywhere(args: string[]): boolean {
  return args.every((word) => word.startsWith("-")) || args.some((word) => /^(?:\.\/?$|(?:\.\/)?\*\*)/.test(word));
}
