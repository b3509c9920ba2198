// What detection may know of a project, and what a detector makes of it.
import type { ProjectFiles } from "../project_files.ts";

export interface ProjectOnDisk extends ProjectFiles {
  /** The name of its folder. */
  name: string;
  /** True where git ignores the path, whether or not it exists. A tracked file is never ignored. */
  ignores(path: string): boolean;
}

/** In the order in which they run. Tests come last, since some need the build's output. */
export const GATE_KINDS = ["typecheck", "lint", "format", "build", "test"] as const;
export type GateKind = (typeof GATE_KINDS)[number];

/** Lets a detector write `condition && "text"`. */
type OptionalText = string | false | undefined;

export interface Detected {
  /** For each gate, its command or a list of candidates. The first that is safe to run is taken. */
  gates: Partial<Record<GateKind, OptionalText | OptionalText[]>>;
  /** Commands for the project's other scripts. One becomes a gate if it runs a tool that no gate runs yet. */
  otherScripts?: string[];
  setup?: OptionalText;
  /** The lockfile that the commands create where there is none. Setup is withheld if git would see it. */
  lockfile?: OptionalText;
  /** What the commands write. A folder ends in a slash. */
  leaves?: OptionalText[];
  warnings?: OptionalText[];
}

/** Undefined where the project is not of this kind. */
export type Detector = (project: ProjectOnDisk) => Detected | undefined;

/** An ignored file exists here but not in a fresh worktree. */
export function isShared(project: ProjectOnDisk, path: string): boolean {
  return project.has(path) && !project.ignores(path);
}

export function hasAny(project: ProjectFiles, paths: string[]): boolean {
  return paths.some((path) => project.has(path));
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
