// What a project's gates depend on: the scripts that they lead to, the tools that those run, and the files that they name.
import { posix } from "node:path";
import { follow, onlyPrints } from "../follow/follow.ts";
import type { Definition, Invocation } from "../follow/trail.ts";
import { asObject, asStrings, jsonAt } from "../formats/json.ts";
import { joinLines, meaningfulLines } from "../formats/lines.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { languageOf } from "./languages.ts";
import { folderGovernedBy, settingsFilesOf, TOOL_SETTINGS } from "./settings.ts";

export interface GateDefinition extends Definition {
  /** The first gate that reaches it. */
  gate: string;
}

export interface Reach {
  definitions: Map<string, GateDefinition>;
  /** Each word of each command, and where it is used: folder -> gate. */
  tools: Map<string, Map<string, string>>;
  /** Folders and globs that test runners are given. */
  testPaths: string[];
}

/** The reach so far, and the gate that is being followed. */
interface Walk extends Reach {
  files: ProjectFiles;
  gate: string;
}

const TEST_RUNNER = /^(?:jest|vitest|mocha|ava|tap|pytest|rspec|--test)$/;
const TYPESCRIPT = /^(?:tsc|vue-tsc|tsgo)$/;
const SETTINGS_FLAG = /^(?:-c|-p|-b|--config|--config-file|--project|--build|--rcfile|--ignore-path)$/;
/** These hold more than one tool's settings, so they are never watched whole. */
const SHARED_FILES = /(?:pyproject\.toml|setup\.cfg|tox\.ini|package\.json)$/;
const FILES_WITH_COMMANDS = [
  "tox.ini",
  "tox.toml",
  "pyproject.toml",
  "setup.cfg",
  "noxfile.py",
  ".pre-commit-config.yaml",
];

export function reachOf(files: ProjectFiles, gates: Record<string, string>): Reach {
  const reach: Reach = { definitions: new Map(), tools: new Map(), testPaths: [] };
  for (const [gate, line] of Object.entries(gates)) {
    const walk = { ...reach, files, gate };
    const { scripts, definitions } = follow(files, line);
    // A test that the gate names is held to the rules for tests, so that it may grow.
    for (const definition of definitions.filter(({ file }) => !isTestFile(file))) addDefinition(walk, definition);
    for (const script of scripts) {
      for (const invocation of script.invocations) addInvocation(walk, invocation);
      if (!script.isUnclear || isTestFile(script.name)) continue;
      const text = script.kind === "file" ? (files.read(script.name) ?? "") : script.lines.join("\n");
      addAnyWord(walk, joinLines(meaningfulLines(text)), script.folder);
    }
  }
  return reach;
}

function isTestFile(file: string): boolean {
  const language = languageOf(file);
  return language !== undefined && language.home.test(file) && language.collected.test(file);
}

/** False if it was reached before. */
function addDefinition({ definitions, gate }: Walk, definition: Definition): boolean {
  const { file, noun, name } = definition;
  const id = name ? `${file}\0${noun}\0${name}` : file;
  if (definitions.has(id)) return false;
  definitions.set(id, { ...definition, gate });
  return true;
}

function addInvocation(walk: Walk, invocation: Invocation): void {
  if (onlyPrints(invocation)) return;
  const { argv, wrappers, folder } = invocation;
  const words = [...wrappers, ...argv].flatMap((word) => /^(--[\w-]+)=([^]*)/.exec(word)?.slice(1) ?? [word]);
  words.forEach((word, at) => {
    const tool = posix.basename(word);
    addTool(walk, tool, folder);
    if (SETTINGS_FLAG.test(words[at - 1] ?? "")) {
      for (const path of [word, `${word}/tsconfig.json`]) addSettingsFile(walk, pathIn(folder, path));
    }
    if (!TEST_RUNNER.test(tool)) return;
    const operands = words.slice(at + 1).filter((operand) => !operand.startsWith("-") && operand !== "run");
    for (const path of operands.map((operand) => pathIn(folder, operand))) {
      walk.testPaths.push(path);
      addTool(walk, tool, path);
    }
  });
}

function addTool(walk: Walk, tool: string, folder: string): void {
  const places = walk.tools.get(tool) ?? new Map<string, string>();
  if (places.has(folder)) return;
  walk.tools.set(tool, places.set(folder, walk.gate));
  if (TYPESCRIPT.test(tool)) addSettingsFile(walk, pathIn(folder, "tsconfig.json"));
  for (const row of TOOL_SETTINGS.filter(({ holdsCommands, tools }) => holdsCommands && tools.includes(tool))) {
    for (const name of FILES_WITH_COMMANDS) {
      const cut = settingsFilesOf(row).find(({ ending }) => folderGovernedBy(name, ending))?.cut;
      if (cut) addAnyWord(walk, joinLines(cut(walk.files.read(pathIn(folder, name)) ?? "")), folder);
    }
  }
}

/** For text that we cannot read as shell: any word in it may be a tool. */
function addAnyWord(walk: Walk, text: string, folder: string): void {
  for (const word of text.match(/[a-z][\w-]*/g) ?? []) addTool(walk, word, folder);
}

/** With the files that it `extends` or, in a tsconfig, `references`. */
function addSettingsFile(walk: Walk, file: string): void {
  if (SHARED_FILES.test(file) || walk.files.read(file) === undefined) return;
  if (!addDefinition(walk, { file, noun: "settings", name: "", cut: meaningfulLines })) return;
  const settings = jsonAt(walk.files, file) ?? {};
  const references = [settings.references].flat().map((reference) => asObject(reference).path);
  for (const name of asStrings([settings.extends, references].flat())) {
    const base = pathIn(posix.dirname(file), name);
    for (const ending of ["", ".json", "/tsconfig.json"]) addSettingsFile(walk, posix.normalize(base + ending));
  }
}
