// What detection may know of a project's folders, and what a recipe makes of one.
import { quote } from "../../system/rules/text.ts";
import { pathIn, type ProjectFiles, THIRD_PARTY } from "../project_files.ts";

export interface ProjectOnDisk extends ProjectFiles {
  /** The name of its folder. */
  name: string;
  /** True where git ignores the path, whether or not it exists. A tracked file is never ignored. */
  ignores(path: string): boolean;
}

/** In the order in which they run. Tests come last, since some need the build's output. */
export const GATE_KINDS = ["typecheck", "lint", "format", "build", "test"] as const;
export type GateKind = (typeof GATE_KINDS)[number];

/** Lets a recipe write `condition && "text"`. */
type OptionalText = string | false | undefined;

/** Commands and paths are as seen from the manifest's folder. */
export interface Detected {
  /** For each gate, its command or a list of candidates. The first that is safe to run is taken. */
  gates: Partial<Record<GateKind, OptionalText | OptionalText[]>>;
  setup?: OptionalText;
  /** What runs a program from the project's own packages, such as `npx`. */
  exec?: string;
  /** The folders below whose manifests, of the same ecosystem, these commands take in. `true` is all of them. */
  members?: boolean | string[];
  warning?: string;
}

/** The same project, with paths that start in `folder`. */
export function within(project: ProjectOnDisk, folder: string): ProjectOnDisk {
  return {
    name: project.name,
    has: (path) => project.has(pathIn(folder, path)),
    read: (path) => project.read(pathIn(folder, path)),
    list: (path) => project.list(pathIn(folder, path)),
    ignores: (path) => project.ignores(folder === "." ? path : `${folder}/${path}`),
  };
}

/** `top` and the project's own folders down to `depth` below it, each before those inside it. */
export function foldersIn(project: ProjectFiles, top: string, depth: number): string[] {
  const names = depth === 0 ? [] : project.list(top).filter((name) => !name.startsWith("."));
  const own = names.map((name) => pathIn(top, name)).filter((path) => !THIRD_PARTY.test(`${path}/`));
  return [
    top,
    ...own.filter((path) => project.list(path).length > 0).flatMap((path) => foldersIn(project, path, depth - 1)),
  ];
}

/** An ignored file exists here but not in a fresh worktree. */
export function isShared(project: ProjectOnDisk, path: string): boolean {
  return project.has(path) && !project.ignores(path);
}

/** The names in the top folder that match. */
export function topFiles(project: ProjectFiles, pattern: RegExp): string[] {
  return project.list(".").filter((name) => pattern.test(name));
}

export function readAll(project: ProjectFiles, paths: string[]): string {
  return paths.map((path) => project.read(path) ?? "").join("\n");
}

export function present(items: OptionalText | OptionalText[]): string[] {
  return [items].flat().filter((item) => typeof item === "string" && item !== "") as string[];
}

export function inFolder(folder: string, line: string): string {
  return folder === "." ? line : `cd ${quote(folder.replace(/^-/, "./-"))} && ${line}`;
}
