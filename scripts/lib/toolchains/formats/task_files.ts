// Reads the targets and variables of a Makefile, a justfile or a Rakefile.
import { indentedBlocks, meaningfulLines, type SourceLine } from "./lines.ts";

/** Each program, and the files that it looks for, in order. */
export const TASK_FILES = {
  make: ["GNUmakefile", "makefile", "Makefile"],
  just: ["justfile", "Justfile", "JUSTFILE", ".justfile", ".Justfile"],
  rake: ["Rakefile", "rakefile"],
};
export type TaskProgram = keyof typeof TASK_FILES;

/** A make target, a just recipe or a rake task. */
export interface Target {
  source: SourceLine[];
  /** Its prerequisites, as they are written. */
  needs: string[];
  commands: string[];
}

export interface TaskFile {
  /** In the order of the file, with the default first. */
  targets: Map<string, Target>;
  variables: Map<string, SourceLine[]>;
  /** What holds for every target: exports, the shell, `.IGNORE`. */
  settings: SourceLine[];
  includes: string[];
}

const ASSIGNMENT = /^\s*(export +|override +|set +|define +)?([\w.-]+) *(?:[:?+!]{0,2}=|$)/;
const SETTING = /^(?:SHELL|\.SHELLFLAGS|MAKEFLAGS|\.DEFAULT_GOAL|\.IGNORE|\.ONESHELL)\b/;
const INSIDE_TARGET = { make: /^\t|^ *(?:ifn?eq|ifn?def|else|endif)\b/, just: /^\s/ };
const MAX_EXPANDED_LENGTH = 10_000;

export function readTaskFile(text: string, program: TaskProgram): TaskFile {
  const file: TaskFile = { targets: new Map(), variables: new Map(), settings: [], includes: [] };
  const lines = meaningfulLines(text);
  if (program === "rake") readRakeTasks(file, lines);
  else readRules(file, joinContinued(lines), program);
  return file;
}

/** A name may be defined more than once, and each adds to it. */
function targetNamed({ targets }: TaskFile, name: string): Target {
  if (!targets.has(name)) targets.set(name, { source: [], needs: [], commands: [] });
  return targets.get(name)!;
}

function addToVariable({ variables }: TaskFile, name: string, line: SourceLine): void {
  if (!variables.has(name)) variables.set(name, []);
  variables.get(name)!.push(line);
}

function readRules(file: TaskFile, lines: SourceLine[], program: "make" | "just"): void {
  let openTargets: Target[] = [];
  let openDefine: string | undefined;
  for (const line of lines) {
    const [, keyword = "", variable] = ASSIGNMENT.exec(line.text) ?? [];
    if (openDefine) {
      addToVariable(file, openDefine, line);
      if (line.text.trim() === "endef") openDefine = undefined;
    } else if (INSIDE_TARGET[program].test(line.text)) {
      for (const target of openTargets) {
        target.source.push(line);
        target.commands.push(line.text);
      }
    } else if (/^-?(?:include|import) /.test(line.text)) {
      file.includes.push(...line.text.split(/[\s"']+/).slice(1));
    } else if (variable || SETTING.test(line.text)) {
      if (variable) addToVariable(file, variable, line);
      if (/^(?:export|set)/.test(keyword) || SETTING.test(line.text)) file.settings.push(line);
      if (keyword.startsWith("define")) openDefine = variable;
      openTargets = [];
    } else if (line.text.includes(":") && !line.text.startsWith("[")) {
      openTargets = readRuleHead(file, line, program);
    }
  }
}

/** `a b: needs ; command`. In a justfile, the words after the first name are parameters. */
function readRuleHead(file: TaskFile, line: SourceLine, program: "make" | "just"): Target[] {
  const [text = ""] = line.text.split("#");
  const [head = "", ...tail] = text.replace(/^@|^alias /, "").split(":");
  const [needs = "", ...inline] = tail.join(":").replace(/^:/, "").split(";");
  const words = head.trim().split(/\s+/);
  const names = program === "make" ? words : words.slice(0, 1);
  const targets = names.filter((name) => !/^\.[A-Z]/.test(name)).map((name) => targetNamed(file, name));
  for (const target of targets) {
    target.source.push({ ...line, text });
    target.needs.push(needs);
    target.commands.push(...inline);
  }
  return targets;
}

function readRakeTasks(file: TaskFile, lines: SourceLine[]): void {
  targetNamed(file, "default");
  for (const block of indentedBlocks(lines, /^(?:multi)?task\b|Task\.(?:new|create)\b/)) {
    const head = block[0]!.text.slice(0, 300);
    const [, name, needs = ""] = /(?:task|new|create)[ (]+[:"']?(?!do\b)(\w+(?::\w+)*)(.*)/.exec(head) ?? [];
    const tool = /RSpec|RuboCop/.exec(head)?.[0].toLowerCase();
    const usualName = tool === "rspec" ? "spec" : (tool ?? "test");
    const target = targetNamed(file, name ?? usualName);
    target.source.push(...block);
    target.needs.push(needs.replace(/(?<!\w):|:(?!\w)|[^\w:]/g, " "));
    // Without its brackets, `system("rspec spec")` reads like a shell command with one argument.
    target.commands.push(tool ?? "", ...block.slice(1).map(({ text }) => text.replace(/[(),]/g, " ")));
  }
}

function joinContinued(lines: SourceLine[]): SourceLine[] {
  const joined: SourceLine[] = [];
  let continues = false;
  for (const { line, text } of lines) {
    const part = text.replace(/\\$/, " ");
    if (continues) joined.at(-1)!.text += part;
    else joined.push({ line, text: part });
    continues = text.endsWith("\\");
  }
  return joined;
}

/** `$(NAME)`, `${NAME}`, `{{ name }}`, or the opening of a longer form: `$(call NAME,…)`, `$(NAME:.c=.o)`. */
const REFERENCE = /\$[({](?:call )?([\w.-]+)([)}])?|\{\{ *([\w.-]+)( *\}\})?/g;

/** `text` with the values of its variables put in. Adds their names to `used`. */
export function expandVariables(text: string, variables: TaskFile["variables"], used: Set<string>, depth = 0): string {
  const valueOf = (name: string): string => {
    const lines = variables.get(name);
    if (name === "MAKE") return "make";
    if (!lines || depth > 3) return " ";
    used.add(name);
    return expandVariables(assignedText(lines), variables, used, depth + 1);
  };
  const expanded = text.slice(0, MAX_EXPANDED_LENGTH).replace(REFERENCE, (all, makeName, closed, justName) => {
    if (justName) return valueOf(justName);
    // What is left of a function such as `$(shell go list)` reads as the shell's own `$( go list)`.
    return closed ? valueOf(makeName) : `${all.slice(0, 2)} ${valueOf(makeName)} `;
  });
  return expanded.slice(0, MAX_EXPANDED_LENGTH);
}

/** The lines of a `define` are commands of their own. Other assignments add up to one line, without just's quotes. */
function assignedText(lines: SourceLine[]): string {
  const values = lines.map(({ text }) => text.trim());
  if (values[0]?.startsWith("define")) return values.slice(1, -1).join("\n");
  return values
    .map((value) => value.replace(ASSIGNMENT, "").trim())
    .join(" ")
    .replace(/^"([^"]*)"$/, "$1");
}
