// What detection may know of a project, and what a recipe makes of it.

/** Paths are relative to the project's top folder. */
export interface Project {
  has(path: string): boolean;
  read(path: string): string | undefined;
  /** The names in a folder, sorted. */
  list(folder: string): string[];
  /** True where git ignores the path, whether or not it exists. A tracked file is never ignored. */
  ignores(path: string): boolean;
}

/** In the order in which they run. Tests come last, since some need the build's output. */
export const GATE_KINDS = ["typecheck", "lint", "format", "build", "test"] as const;
export type GateKind = (typeof GATE_KINDS)[number];

type Maybe = string | false | undefined;

export interface Proposal {
  /** For each gate, its command or a list of candidates. The first that is safe to run is taken. */
  gates: Partial<Record<GateKind, Maybe | Maybe[]>>;
  setup?: Maybe;
  /** The lockfile that the commands create where there is none. Setup is withheld if git would see it. */
  lockfile?: Maybe;
  /** What the commands write. A folder ends in a slash. */
  leaves?: Maybe[];
  warnings?: Maybe[];
}

/** Undefined where the project is not of this kind. */
export type Recipe = (project: Project) => Proposal | undefined;

/** An ignored file exists here but not in a fresh worktree. */
export function isShared(project: Project, path: string): boolean {
  return project.has(path) && !project.ignores(path);
}

/** The names in the top folder that match. */
export function named(project: Project, pattern: RegExp): string[] {
  return project.list(".").filter((name) => pattern.test(name));
}

export function readAll(project: Project, paths: string[]): string {
  return paths.map((path) => project.read(path) ?? "").join("\n");
}

export function present(items: Maybe | Maybe[]): string[] {
  return [items].flat().filter((item) => typeof item === "string" && item !== "") as string[];
}
