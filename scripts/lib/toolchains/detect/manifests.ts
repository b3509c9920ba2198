// Reads other tools' manifests, as far as detection needs them. A broken one reads as empty.
import { posix } from "node:path";
import { parse as parseYaml } from "yaml";
import type { Project } from "./project.ts";

export type Fields = Record<string, unknown>;

export function fieldsOf(value: unknown): Fields {
  return typeof value === "object" && value !== null ? (value as Fields) : {};
}

function parsed(parse: () => unknown): Fields | undefined {
  try {
    return fieldsOf(parse());
  } catch {
    return undefined;
  }
}

/** JSON, with comments and trailing commas allowed. Undefined where the file is missing or broken. */
export function jsonAt(project: Project, path: string): Fields | undefined {
  const text = project.read(path) ?? "";
  return parsed(() => {
    const bare = text.replace(/("(?:[^"\\]|\\.)*"?)|\/\/.*|\/\*[^]*?(?:\*\/|$)/g, "$1");
    return JSON.parse(bare.replace(/("(?:[^"\\]|\\.)*"?)|,(?=\s*[}\]])/g, "$1"));
  });
}

/** Package scripts, or Deno tasks, which may also be objects with a `command`. */
export function linesOf(table: unknown): Map<string, string> {
  return new Map(
    Object.entries(fieldsOf(table)).flatMap(([name, value]) => {
      const line = fieldsOf(value).command ?? value;
      return typeof line === "string" ? [[name, line] as const] : [];
    }),
  );
}

export function scriptsAt(project: Project, folder = "."): Map<string, string> {
  return linesOf(jsonAt(project, posix.join(folder, "package.json"))?.scripts);
}

export function denoTasks(project: Project): Map<string, string> {
  return linesOf((jsonAt(project, "deno.json") ?? jsonAt(project, "deno.jsonc"))?.tasks);
}

export function dependenciesOf(project: Project): string[] {
  const { dependencies, devDependencies, optionalDependencies } = jsonAt(project, "package.json") ?? {};
  return [dependencies, devDependencies, optionalDependencies].flatMap((table) => Object.keys(fieldsOf(table)));
}

/** The folders of a JavaScript workspace's packages. */
export function membersOf(project: Project): string[] {
  const { workspaces } = jsonAt(project, "package.json") ?? {};
  const pnpm = parsed(() => parseYaml(project.read("pnpm-workspace.yaml") ?? "", { logLevel: "error" }));
  const globs = [pnpm?.packages ?? fieldsOf(workspaces).packages ?? workspaces].flat();
  const folders = globs.flatMap((glob) => (typeof glob === "string" ? matching(project, glob) : []));
  return [...new Set(folders)].filter((folder) => folder !== "." && project.has(`${folder}/package.json`));
}

/** Loose on purpose: a segment with a star matches any name, and `**` goes two folders deep. */
function matching(project: Project, glob: string): string[] {
  const inside = (folder: string): string[] =>
    project.list(folder).flatMap((name) => (/^\.|^node_modules$/.test(name) ? [] : posix.join(folder, name)));
  return glob.split("/").reduce(
    (folders, segment) => {
      if (!segment.includes("*")) return folders.map((folder) => posix.join(folder, segment));
      const children = folders.flatMap(inside);
      return segment === "**" ? [...new Set([...folders, ...children, ...children.flatMap(inside)])] : children;
    },
    ["."],
  );
}

/** The text under each `[heading]` of a TOML or INI file, without comment lines. */
export function sectionsOf(text: string): Map<string, string> {
  const sections = new Map<string, string>();
  let name = "";
  for (const line of text.split(/\r?\n/)) {
    const heading = /^\[{1,2}([^[\]]+)\]/.exec(line)?.[1];
    name = heading ?? name;
    sections.set(name, (sections.get(name) ?? "") + (heading || /^\s*#/.test(line) ? "" : `${line}\n`));
  }
  return sections;
}

/** The text of each `key = value` in a section, with the lines that continue it. */
export function keysOf(section = ""): Map<string, string> {
  return new Map(section.split(/^(?=[\w.-]+[ \t]*=)/m).map((entry) => [/^[\w.-]*/.exec(entry)![0], entry]));
}

export interface Target {
  needs: string[];
  lines: string[];
}

export const MAKEFILES = /^(?:GNUmakefile|[Mm]akefile)$/;
export const JUSTFILES = /^\.?justfile$/i;

/** The targets of a Makefile or the recipes of a justfile: both are `name: needs`, then indented lines. */
export function targetsOf(text: string): Map<string, Target> {
  const targets = new Map<string, Target>();
  let open: Target | undefined;
  for (const line of text.replace(/\\\r?\n/g, " ").split(/\r?\n/)) {
    if (/^\s/.test(line)) open?.lines.push(line.replace(/^[\s@+-]+/, ""));
    const [, head, tail = ""] = /^@?(\w[^:#]*)::?(?![:=])([^#]*)/.exec(line) ?? [];
    if (!head || /^\S+\s*[?+]?=/.test(head)) continue;
    const [needs = "", ...inline] = tail.split(";");
    const names = head.split(/\s+/).filter((name) => /^[\w./-]+$/.test(name));
    open = targets.get(names[0] ?? "") ?? { needs: [], lines: [] };
    open.needs = open.needs.concat(needs.match(/[\w./-]+/g) ?? []);
    open.lines.push(inline.join(";"));
    for (const name of names) targets.set(name, open);
  }
  return targets;
}
