// Works out which targets a call of make, just or rake runs, with their prerequisites and the variables that they use.
import { splitArgs, valuesOf } from "../../shell/args.ts";
import { command } from "../../system/rules/text.ts";
import type { SourceLine } from "../formats/lines.ts";
import { expandVariables, readTaskFile, TASK_FILES, type TaskFile, type TaskProgram } from "../formats/task_files.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { type Definition, type Leads, mergeLeads } from "./trail.ts";

const FOLDER_FLAGS = "-C --directory";
const FILE_FLAGS = "-f --file --makefile --justfile --rakefile";

export function targetLeads(files: ProjectFiles, [name = "", ...words]: string[], from: string): Leads {
  const leads = mergeLeads([]);
  if (!Object.hasOwn(TASK_FILES, name)) return leads;
  const program = name as TaskProgram;
  const args = splitArgs(words, `${FOLDER_FLAGS} ${FILE_FLAGS}`);
  const folder = valuesOf(args, FOLDER_FLAGS).reduce(pathIn, from);
  const sources = taskFilesIn(files, program, folder, valuesOf(args, FILE_FLAGS)[0]);
  const variables = new Map([...sources.values()].flatMap((source) => [...source.variables]));
  const usedVariables = new Set<string>();
  const expand = (text: string): string => expandVariables(text, variables, usedVariables);
  const define = (file: string, noun: Definition["noun"], name: string, pick: Picker): void => {
    leads.definitions.push({ file, noun, name, cut: (text) => pick(readTaskFile(text, program)) ?? [] });
  };

  const asked = args.operands.filter((word) => !/=|^\d+$/.test(word));
  // The loop also takes in the prerequisites that are added while it runs.
  const wanted = new Set(asked.length > 0 ? asked : [defaultGoal([...sources.values()], variables)]);
  for (const goal of wanted) {
    for (const [file, { targets }] of sources) {
      const target = targets.get(goal);
      if (!target) continue;
      const needs = expand(target.needs.join(" ")).match(/[^\s()=|&'"$]+/g) ?? [];
      for (const need of needs) wanted.add(need);
      const lines = target.commands.flatMap((line) => expand(line).split("\n")).map(asShell);
      // A prerequisite with no rule of its name is still work, which a pattern rule may do.
      const unnamed = needs.filter((need) => ![...sources.values()].some((source) => source.targets.has(need)));
      if (unnamed.length > 0) lines.unshift(command("test", "-e", unnamed[0]!));
      leads.scripts.push({ kind: "target", name: goal, folder, lines: lines.filter(Boolean) });
      define(file, "target", goal, (source) => source.targets.get(goal)?.source);
    }
  }
  for (const file of sources.keys()) {
    define(file, "settings", program, (source) => source.settings);
    for (const variable of usedVariables) {
      define(file, "variable", variable, (source) => source.variables.get(variable));
    }
  }
  return leads;
}

type Picker = (source: TaskFile) => SourceLine[] | undefined;

/** The file that the program would read, then those that it includes. */
export function taskFilesIn(
  files: ProjectFiles,
  program: TaskProgram,
  folder = ".",
  given?: string,
): Map<string, TaskFile> {
  // By the folder's listing, since on macOS a `Makefile` also answers to `makefile`.
  const first =
    given ?? TASK_FILES[program].find((name) => files.has(pathIn(folder, name)) && files.list(folder).includes(name));
  const sources = new Map<string, TaskFile>();
  const add = (name: string): void => {
    const file = pathIn(folder, name);
    const text = sources.has(file) ? undefined : files.read(file);
    if (text === undefined) return;
    const source = readTaskFile(text, program);
    sources.set(file, source);
    source.includes.forEach(add);
  };
  if (first) add(first);
  return sources;
}

function defaultGoal([first]: TaskFile[], variables: TaskFile["variables"]): string {
  const declared = variables.get(".DEFAULT_GOAL")?.[0]?.text.split("=")[1]?.trim();
  return declared ?? [...(first?.targets.keys() ?? [])][0] ?? "";
}

/** Without the marks that silence a line or ignore its failure, and with make's `$$` as the shell gets it. */
function asShell(line: string): string {
  return line.replace(/^[\s@+-]+/, "").replaceAll("$$", () => "$");
}
