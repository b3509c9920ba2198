// Finds the package scripts and Deno tasks that a command runs.
import picomatch from "picomatch";
import { command } from "../../system/rules/text.ts";
import { ECOSYSTEMS } from "../ecosystems.ts";
import { asObject, asStrings, jsonAt, jsonValueLine } from "../formats/json.ts";
import { pathIn, type ProjectFiles } from "../project_files.ts";
import { type ScriptRequest, scriptRequest } from "./script_requests.ts";
import { type Definition, type Leads, mergeLeads } from "./trail.ts";
import { allPackages, workspaceMembers } from "./workspaces.ts";

export interface PackageScript {
  file: string;
  key: "scripts" | "tasks";
  line: string;
  /** The Deno tasks that run first. */
  needs: string[];
}

export function packageScripts(files: ProjectFiles, folder = "."): Map<string, PackageScript> {
  return scriptsIn(files, pathIn(folder, "package.json"), "scripts");
}

export function denoTasks(files: ProjectFiles, folder = "."): Map<string, PackageScript> {
  const file = ECOSYSTEMS.deno.markers.map((name) => pathIn(folder, name)).find((path) => files.has(path));
  return file ? scriptsIn(files, file, "tasks") : new Map();
}

/** A Deno task may also be an object, with a `command` and `dependencies`. */
function scriptsIn(files: ProjectFiles, file: string, key: PackageScript["key"]): Map<string, PackageScript> {
  const entries = Object.entries(asObject(jsonAt(files, file)?.[key])).map(([name, value]) => {
    const [line = ""] = asStrings(asObject(value).command ?? value);
    return [name, { file, key, line, needs: asStrings(asObject(value).dependencies) }] as const;
  });
  return new Map(entries);
}

export function packageScriptLeads(files: ProjectFiles, argv: string[], from: string): Leads {
  const request = scriptRequest(argv);
  if (!request) return mergeLeads([]);
  const leads = foldersOf(files, request, from).flatMap((folder) => {
    const tasks = argv[0] === "deno" ? denoTasks(files, folder) : [];
    const scripts = new Map([...packageScripts(files, folder), ...tasks]);
    const names = request.names.flatMap((pattern) => namesMatching(pattern, [...scripts.keys()]));
    return names.map((name) => leadsOfScript(scripts, name, request.args, folder));
  });
  return mergeLeads(leads);
}

function leadsOfScript(scripts: Map<string, PackageScript>, name: string, args: string[], folder: string): Leads {
  const definitions: Definition[] = [];
  const lines: string[] = [];
  for (const part of [`pre${name}`, name, `post${name}`]) {
    const script = scripts.get(part);
    if (!script) continue;
    const { file, key, line, needs } = script;
    definitions.push({ file, noun: "script", name: part, cut: (text) => jsonValueLine(text, [key, part]) });
    lines.push(...needs.map((task) => command("deno", "task", task)));
    lines.push(part === name ? `${line} ${command(...args)}`.trim() : line);
  }
  return { definitions, scripts: [{ kind: "package", name, folder, lines }] };
}

function foldersOf(files: ProjectFiles, { folders, filters, inMembers }: ScriptRequest, from: string): string[] {
  const top = folders.reduce(pathIn, from);
  if (!inMembers) return [top];
  const listed = workspaceMembers(files, top);
  const members = listed.length > 0 ? listed : allPackages(files, top);
  if (members.length === 0) return [top];
  const isChosen = (member: string, filter: string): boolean =>
    `${member}/`.startsWith(`${pathIn(top, filter)}/`) || jsonAt(files, `${member}/package.json`)?.name === filter;
  const chosen = filters.map((filter) => members.filter((member) => isChosen(member, filter)));
  // A filter that we cannot resolve, such as `web...`, stands for every package.
  return chosen.length > 0 && chosen.every((some) => some.length > 0) ? chosen.flat() : members;
}

/** `test:*` names several scripts. So does pnpm's `/^test:/`, of which we take only the first word. */
function namesMatching(pattern: string, names: string[]): string[] {
  if (/^\/.*\/$/.test(pattern)) return names.filter((name) => name.includes(/[\w:-]+/.exec(pattern)?.[0] ?? ""));
  if (!/^[^*]*(?:\*+[^*]*){1,3}$/.test(pattern)) return names.filter((name) => name === pattern);
  const matches = picomatch(pattern, { bash: true });
  return names.filter((name) => matches(name));
}
