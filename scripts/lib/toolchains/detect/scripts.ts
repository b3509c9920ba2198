// What a command leads to: package scripts, Deno tasks, make and just targets, and shell files.
// It reads loosely, since following too much only costs a candidate: after a runner, any word may name a script.
import { posix } from "node:path";
import picomatch from "picomatch";
import { isSeq, parseDocument } from "yaml";
import { readShell } from "../../shell/read.ts";
import { command } from "../../system/rules/text.ts";
import { groupBy } from "../collections.ts";
import { asObject, asStrings, jsonAt } from "../formats.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { foldersIn, readAll } from "./project.ts";

interface Script {
  /** Empty for the line that was asked about. */
  name: string;
  folder: string;
  line: string;
}

export interface ReadScript extends Script {
  commands: { argv: string[]; folder: string }[];
}

export const SCRIPT_RUNNER = /^(?:npm|pnpm|yarn|bun|task|--run|turbo|nx|lerna|run-[sp]|npm-run-all2?|concurrently)$/;
const IN_EVERY_MEMBER = / (?:turbo|nx|lerna|-r|(?:--)?recursive|--parallel|-ws|(?:--)?workspaces) /;
const IN_ONE_PLACE = / (?:-C|--prefix|--dir|--cwd|-F|--filter|(?:--)?workspace|(?<=\bnpm .*)-w)[ =](\S+)/g;
const TASK_FILES = { make: ["GNUmakefile", "makefile", "Makefile"], just: ["justfile", "Justfile", ".justfile"] };
/** The shell reader wants absolute paths, so the project gets a made-up place. */
const TOP = "/project";

/** `line` itself, then everything behind it. */
export function scriptsBehind(project: ProjectFiles, line: string): ReadScript[] {
  const found = new Map<string, ReadScript>();
  const visit = (script: Script, callers: Script[]): void => {
    const key = JSON.stringify(script);
    // `"typecheck": "pnpm nuxi typecheck --noEmit"` seems to call itself, each time with one more argument.
    if (found.has(key) || callers.some(({ name, folder }) => name === script.name && folder === script.folder)) return;
    const commands = commandsOf(script);
    found.set(key, { ...script, commands });
    for (const { argv, folder } of commands.filter(({ argv }) => argv[0] !== "echo")) {
      const called = [calledScripts, calledTargets, calledFiles].flatMap((find) => find(project, folder, argv));
      for (const next of called) visit(next, [...callers, script]);
    }
  };
  visit({ name: "", folder: ".", line }, []);
  return [...found.values()];
}

export function commandsOf({ folder, line }: Omit<Script, "name">): ReadScript["commands"] {
  return readShell(line, posix.join(TOP, folder), "/").calls.map(({ argv, cwd }) => ({
    argv,
    // After a `cd` that we cannot follow, the best guess is where the script began.
    folder: `${cwd}/`.startsWith(`${TOP}/`) ? posix.relative(TOP, cwd!) || "." : folder,
  }));
}

/** A folder's package scripts and Deno tasks, by name. A task may be an object, with tasks that run first. */
export function scriptsIn(project: ProjectFiles, folder = "."): Map<string, string> {
  const tables = ["deno.json", "deno.jsonc", "package.json"].map((file) => jsonAt(project, pathIn(folder, file)));
  const entries = tables.flatMap((table) => Object.entries(asObject(table?.scripts ?? table?.tasks)));
  return new Map(
    entries.map(([name, value]) => {
      const first = asStrings(asObject(value).dependencies).map((task) => command("deno", "task", task));
      return [name, [...first, ...asStrings(asObject(value).command ?? value)].join("\n")];
    }),
  );
}

/** The folders of the packages that the workspace in `top` lists. pnpm reads only its own list. */
export function workspaceMembers(project: ProjectFiles, top = "."): string[] {
  const { workspaces, packageManager } = jsonAt(project, pathIn(top, "package.json")) ?? {};
  const ofPnpm = parseDocument(project.read(pathIn(top, "pnpm-workspace.yaml")) ?? "").get("packages");
  const ofOthers = String(packageManager).startsWith("pnpm@") ? [] : (asObject(workspaces).packages ?? workspaces);
  const globs = asStrings(isSeq(ofPnpm) ? ofPnpm.toJSON() : ofOthers).filter(Boolean);
  const ignore = globs.filter((glob) => /^!./.test(glob)).map((glob) => pathIn(top, glob.slice(1)));
  const members = globs.flatMap((glob) => {
    const { base, glob: rest } = picomatch.scan(glob);
    const depth = rest.includes("**") ? 3 : rest.split("/").filter(Boolean).length;
    const matches = picomatch(pathIn(top, glob), { ignore });
    return glob.startsWith("!") ? [] : foldersIn(project, pathIn(top, base), depth).filter((path) => matches(path));
  });
  return [...new Set(members)].filter((folder) => folder !== top && project.has(`${folder}/package.json`));
}

function calledScripts(project: ProjectFiles, from: string, argv: string[]): Script[] {
  const at = argv.findIndex((word) => SCRIPT_RUNNER.test(word));
  // `bun test` is a runner of its own.
  if (at < 0 || /^bun (?:test|build)$/.test(argv.slice(at, at + 2).join(" "))) return [];
  const end = argv.includes("--", at) ? argv.indexOf("--", at) : argv.length;
  // Runners name scripts in many ways: `--targets=a,b`, `npm:a`, `web#a`, `"npm run a"`, `test:*`.
  const words = argv.slice(at + 1, end).flatMap((word) => word.replace(/^(?:npm|pnpm|yarn):/, "").split(/[=,# ]/));
  const isCalled = (name: string): boolean =>
    words.some(
      (word) => word === name || (/\w.*\*|\*.*\w/.test(word) && picomatch.isMatch(name, word, { bash: true })),
    );
  const passedOn = (name: string): string[] =>
    ["pnpm", "yarn", "bun"].includes(argv[at]!) && end === argv.length && argv.includes(name)
      ? argv.slice(argv.lastIndexOf(name) + 1)
      : argv.slice(end + 1);

  return placesOf(project, from, argv.slice(at, end)).flatMap((folder) =>
    [...scriptsIn(project, folder)].flatMap(([name, line]) => {
      if (isCalled(name)) return [{ name, folder, line: `${line} ${command(...passedOn(name))}`.trim() }];
      return isCalled(name.replace(/^(?:pre|post)/, "")) ? [{ name, folder, line }] : [];
    }),
  );
}

/** The folders in which a runner looks for scripts. A filter that we cannot resolve stands for every package. */
function placesOf(project: ProjectFiles, from: string, words: string[]): string[] {
  const text = ` ${words.join(" ")} `;
  const filters = Array.from(text.matchAll(IN_ONE_PLACE), (match) => match[1]!);
  if (filters.length === 0 && !IN_EVERY_MEMBER.test(text)) return [from];
  const listed = workspaceMembers(project, from);
  // Nx and Lerna need no list.
  const members = listed.length > 0 ? listed : foldersIn(project, from, 2).slice(1);
  const named = filters.map(
    (filter) =>
      members.find((member) => jsonAt(project, `${member}/package.json`)?.name === filter) ?? pathIn(from, filter),
  );
  return named.length > 0 && named.every((folder) => project.has(folder)) ? named : members;
}

/** Each target of a folder's Makefile or justfile, as shell lines: a call of its prerequisites, then its own. */
export function targetsIn(project: ProjectFiles, program: "make" | "just", folder = "."): Map<string, string[]> {
  const read = (names: string[]): string =>
    readAll(
      project,
      names.map((name) => pathIn(folder, name)),
    );
  const own = read(TASK_FILES[program].filter((name) => project.has(pathIn(folder, name))).slice(0, 1));
  const included = read(own.match(/(?<=^(?:-?include|import) +["']?)[^\s"']+/gm) ?? []);
  const text = `${own}\n${included}\n`
    .replaceAll("\r", "")
    .replaceAll("\\\n", " ")
    .replace(/^#.*\n/gm, "");
  const assignments = text.matchAll(/^(?:export +)?([\w-]+) *[:?+]?= *"?(.*?)"?$|^define (\w+).*\n([^]*?)^endef/gm);
  const values = groupBy(assignments, (match) => match[1] ?? match[3]);
  const expand = (line: string): string =>
    line.replace(/\$[({](?:call )?([\w-]+)(?:,[^)]*)?[)}]|\{\{ *([\w-]+) *\}\}/g, (_, ofMake, ofJust) =>
      ofMake === "MAKE" ? "make" : (values.get(ofMake ?? ofJust) ?? []).map((match) => match[2] ?? match[4]).join(" "),
    );

  const targets = new Map<string, string[]>();
  const rules = text.matchAll(
    /^@?(\w[^:\n]*)::?(?!=)([^;#\n]*);?(.*)\n((?:(?:[ \t].*|ifn?(?:eq|def).*|else.*|endif|)\n)*)/gm,
  );
  for (const [, head = "", needs = "", inline = "", body = ""] of rules) {
    // In a justfile, the words after the first name are parameters.
    const names = program === "make" ? head.split(/\s+/) : head.split(/\s+/, 1);
    const first = command(program, ...(expand(needs).match(/[\w./-]+/g) ?? []));
    const lines = expand(expand(`${inline}\n${body}`))
      .replaceAll("$$", "$")
      .split("\n");
    const recipe = [first, ...lines.map((line) => line.replace(/^[\s@+-]+/, ""))].filter(
      (line) => line && line !== program,
    );
    for (const name of names) targets.set(name, [...(targets.get(name) ?? []), ...recipe]);
  }
  return targets;
}

function calledTargets(project: ProjectFiles, from: string, [program, ...words]: string[]): Script[] {
  if (program !== "make" && program !== "just") return [];
  const folder = words.includes("-C") ? pathIn(from, words[words.indexOf("-C") + 1] ?? "") : from;
  const targets = targetsIn(project, program, folder);
  const asked = words.filter((word, at) => /^[^-=][^=]*$/.test(word) && words[at - 1] !== "-C");
  const names = asked.length > 0 ? asked : [...targets.keys()].slice(0, 1);
  return names.flatMap((name) => (targets.get(name) ?? []).map((line) => ({ name, folder, line })));
}

/** A file with branches often serves several purposes, and publishes or fixes only in one that a gate does not take. */
function calledFiles(project: ProjectFiles, folder: string, argv: string[]): Script[] {
  const name =
    (/^(?:ba|z)?sh$/.test(argv[0] ?? "") ? argv.slice(1).find((word) => !word.startsWith("-")) : argv[0]) ?? "";
  const line = project.read(pathIn(folder, name)) ?? "";
  const isShell = name.endsWith(".sh") || /^#!.*sh\b/.test(line);
  return line && isShell && !/^\s*(?:if|case) /m.test(line) ? [{ name, folder, line }] : [];
}
