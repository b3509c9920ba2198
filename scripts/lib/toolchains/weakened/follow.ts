// Follows a gate's command to what it runs: package scripts, make, just and rake targets, script files and tools.
// It reads loosely on purpose. A runner counts wherever it stands in a command, so that no wrapper needs a rule.
import { posix } from "node:path";
import { type FileTree, NOT_OURS } from "./finding.ts";
import { languageOf } from "./languages.ts";
import { folderOf, scriptsRunBy } from "./package_scripts.ts";
import { type Dialect, expand, readRecipes } from "./recipes.ts";
import { jsonKey, type Line, readLines } from "./sections.ts";
import { cutsOf, governedBy, SETTINGS } from "./settings.ts";

/** A piece of a file that decides what a gate does. */
export interface Part {
  file: string;
  gate: string;
  /** Such as "script" and "test". The name is empty for a whole file. */
  noun: string;
  name: string;
  cut: (text: string) => Line[];
}

export interface Reach {
  parts: Map<string, Part>;
  /** Each word of each command, and where it is used: folder -> gate. */
  tools: Map<string, Map<string, string>>;
  /** Folders and globs that test runners are given. */
  testPaths: string[];
}

interface Walk extends Reach {
  tree: FileTree;
  gate: string;
  packages: string[];
}

const WORD = /(?:"[^"]*"?|'[^']*'?|[^\s"';&|()`])+|[;&|()`\n]/g;
const INTERPRETER = /^(?:(?:ba|z|da)?sh|source|\.|node|tsx|ts-node|zx|bun|deno|python[\d.]*|ruby|perl)$/;
const TEST_RUNNER = /^(?:jest|vitest|mocha|ava|tap|pytest|rspec|--test)$/;
const MANAGER = /^(?:npm|pnpm|yarn|bun|deno|turbo|nx|lerna|npm-run-all2?|run-[sp]|--run)$/;
const RECIPE_FILES: Record<Dialect, string[]> = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", ".justfile"],
  rake: ["Rakefile", "rakefile"],
};

export function followGates(tree: FileTree, gates: Record<string, string>): Reach {
  const packages = [...tree.files].filter((file) => file.endsWith("/package.json") && !NOT_OURS.test(file));
  const reach: Reach = { parts: new Map(), tools: new Map(), testPaths: [] };
  for (const [gate, command] of Object.entries(gates)) followShell({ ...reach, tree, gate, packages }, command, ".");
  return reach;
}

/** False if the part was reached before. */
function add(walk: Walk, file: string, noun: string, name = "", cut: Part["cut"] = readLines): boolean {
  const id = `${file}\0${name && noun}\0${name}`;
  return !walk.parts.has(id) && Boolean(walk.parts.set(id, { file, gate: walk.gate, noun, name, cut }));
}

function followShell(walk: Walk, text: string, start: string, depth = 0): void {
  let dir = start;
  let words = [] as string[];
  for (const token of [...(text.replaceAll("\\\n", " ").match(WORD) ?? []), ";"]) {
    if (!/^[;&|()`\n]$/.test(token)) words.push(token.replace(/^(["'])([^]*)\1$/, "$2"));
    else {
      const target = posix.join(dir, words[1] ?? ".");
      if (words[0] === "cd") dir = /[$~]|^\.\./.test(target) ? start : target.replace(/\/$/, "");
      else if (!/^(?:echo|printf)$/.test(words[0] ?? "")) followCommand(walk, words.slice(0, 200), dir, depth);
      words = [];
    }
  }
}

function followCommand(walk: Walk, given: string[], dir: string, depth: number): void {
  const words = given.flatMap((word) => /^(--[\w-]+)=([^]*)/.exec(word)?.slice(1) ?? [word]);
  const first = words.findIndex((word) => !/^\w+=|^(?:exec|env|time|then|do|if|cross-env)$/.test(word));
  words.forEach((word, index) => {
    const program = posix.basename(word);
    const rest = words.slice(index + 1);
    const path = posix.join(dir, word.replace(/^\$\{?\w+\}?\//, ""));
    if (/\s/.test(word)) return depth < 3 ? followShell(walk, word.replace(/^\w+=/, ""), dir, depth + 1) : undefined;
    useTool(walk, program, dir);
    if (index === first && word.includes("/") && !/^(?:mvnw|gradlew)$/.test(program)) followScriptFile(walk, path, dir);
    if (word.startsWith("npm:")) followScripts(walk, ["run-s", word.slice(4)], dir);
    if (MANAGER.test(program)) followScripts(walk, [program, ...rest], dir);
    if (Object.hasOwn(RECIPE_FILES, program)) followTargets(walk, program as Dialect, rest, dir);
    if (/^(?:-c|-p|-b|--config|--config-file|--project|--build|--rcfile|--ignore-path)$/.test(words[index - 1] ?? "")) {
      followSettingsFile(walk, walk.tree.files.has(path) ? path : posix.join(path, "tsconfig.json"));
    }
    const operands = rest.filter((operand) => !operand.startsWith("-") && operand !== "run");
    for (const operand of TEST_RUNNER.test(program) ? operands : []) {
      walk.testPaths.push(posix.join(dir, operand));
      useTool(walk, program, posix.join(dir, operand));
    }
    if (
      INTERPRETER.test(program) &&
      !rest.some((flag) => /^(?:--test|--check|-m|-c|test|lint|check|fmt|build)$/.test(flag))
    ) {
      const script = operands.map((operand) => posix.join(dir, operand)).find((file) => walk.tree.files.has(file));
      if (script) followScriptFile(walk, script, dir);
    }
  });
}

function useTool(walk: Walk, word: string, dir: string): void {
  const places = walk.tools.get(word) ?? new Map<string, string>();
  if (places.has(dir)) return;
  walk.tools.set(word, places.set(dir, walk.gate));
  if (/^(?:tsc|vue-tsc|tsgo)$/.test(word)) followSettingsFile(walk, posix.join(dir, "tsconfig.json"));
  for (const row of SETTINGS.filter(({ runs, tools }) => runs && tools.includes(word))) {
    for (const name of [
      "tox.ini",
      "tox.toml",
      "pyproject.toml",
      "setup.cfg",
      "noxfile.py",
      ".pre-commit-config.yaml",
    ]) {
      const cut = cutsOf(row).find(({ ending }) => governedBy(name, ending))?.cut;
      if (cut) useToolsIn(walk, cut(readLines(walk.tree.read(posix.join(dir, name)))), dir);
    }
  }
}

/** For text that is no shell: any word in it may be a tool. */
function useToolsIn(walk: Walk, lines: Line[], dir: string): void {
  for (const { text } of lines) for (const word of text.match(/[a-z][\w-]*/g) ?? []) useTool(walk, word, dir);
}

function followScriptFile(walk: Walk, file: string, dir: string): void {
  const language = languageOf(file);
  // A test that the gate names is held to the rules for tests, so that it may grow.
  const isTest = language?.home.test(file) && language.collected.test(file);
  if (isTest || !walk.tree.files.has(file) || NOT_OURS.test(file) || !add(walk, file, "script")) return;
  const lines = readLines(walk.tree.read(file));
  if (language) useToolsIn(walk, lines, dir);
  else followShell(walk, lines.map(({ text }) => text).join("\n"), dir);
}

function followSettingsFile(walk: Walk, file: string): void {
  const isShared = /(?:pyproject\.toml|setup\.cfg|tox\.ini|package\.json)$/.test(file);
  if (isShared || !walk.tree.files.has(file) || !add(walk, file, "settings")) return;
  const text = readLines(walk.tree.read(file))
    .map((line) => line.text)
    .join("\n");
  for (const [, list = ""] of text.matchAll(/"(?:extends|path)": *("[^"]{0,300}"|\[[^\]]{0,999}\])/g)) {
    for (const [, name = ""] of list.matchAll(/"(\.[^"]*)"/g)) {
      const base = posix.join(posix.dirname(file), name);
      for (const end of ["", ".json", "/tsconfig.json"]) followSettingsFile(walk, posix.normalize(base + end));
    }
  }
}

function followScripts(walk: Walk, words: string[], dir: string): void {
  for (const { file, key, name, command } of scriptsRunBy(words, dir, walk.tree, walk.packages)) {
    const cut = (text: string): Line[] => jsonKey(key, name)(readLines(text));
    if (add(walk, file, "script", name, cut)) followShell(walk, command, posix.dirname(file));
  }
}

function followTargets(walk: Walk, dialect: Dialect, words: string[], from: string): void {
  const dir = folderOf(words, from);
  const flag = words.findIndex((word) => /^(?:-f|--file|--justfile)$/.test(word));
  const candidates = (flag < 0 ? RECIPE_FILES[dialect] : [words[flag + 1] ?? ""]).map((name) => posix.join(dir, name));
  const files = new Set(candidates.filter((file) => walk.tree.files.has(file)).slice(0, 1));
  const sources = [];
  for (const file of files) {
    const recipes = readRecipes(walk.tree.read(file), dialect);
    sources.push({ file, recipes });
    for (const name of recipes.includes) {
      if (walk.tree.files.has(posix.join(dir, name))) files.add(posix.join(dir, name));
    }
  }
  const variables = new Map(sources.flatMap(({ recipes }) => [...recipes.variables]));
  const asked = words.filter((word, index) => !/^-|=|^\d+$/.test(word) && !/^-[Cf]$/.test(words[index - 1] ?? ""));
  const goal =
    variables.get(".DEFAULT_GOAL")?.[0]?.text.split("=")[1]?.trim() ??
    [...(sources[0]?.recipes.targets.keys() ?? [])][0];
  const targets = new Set(asked.length > 0 ? asked : [goal ?? ""]);
  const used = new Set([""]);

  for (const name of targets) {
    for (const { file, recipes } of sources) {
      const recipe = recipes.targets.get(name);
      const cut = (text: string): Line[] => readRecipes(text, dialect).targets.get(name)?.lines ?? [];
      if (!recipe || !add(walk, file, "target", name, cut)) continue;
      for (const need of expand(recipe.needs.join(" "), variables, used).split(/[\s()=]+/)) targets.add(need);
      for (const command of recipe.commands) followShell(walk, expand(command, variables, used), dir);
    }
  }
  for (const name of used) {
    for (const { file } of sources) {
      const cut = (text: string): Line[] => readRecipes(text, dialect).variables.get(name) ?? [];
      add(walk, file, name ? "variable" : "settings", name || dialect, cut);
    }
  }
}
