// A read-only view of a project's files, whether they lie on disk or in a git tree.
import { posix } from "node:path";

/** Paths are relative to the project's top folder, which is ".". */
export interface ProjectFiles {
  /** True for a folder too. */
  has(path: string): boolean;
  /** Undefined for anything but a file. */
  read(path: string): string | undefined;
  /** The names in a folder, sorted. */
  list(folder: string): string[];
}

/** Other people's code, and samples that tests read as data. */
export const THIRD_PARTY = /(?:^|\/)(?:node_modules|vendor|testdata|_*fixtures?_*)\/|\.min\.js$/;

/** A view of the files at `paths`. `read` is asked only for one of those. */
export function filesFrom(paths: Iterable<string>, read: (path: string) => string): ProjectFiles {
  const files = new Set(paths);
  let index: Map<string, Set<string>> | undefined;
  const folders = (): Map<string, Set<string>> => (index ??= namesByFolder(files));
  return {
    has: (path) => files.has(path) || folders().has(path),
    read: (path) => (files.has(path) ? read(path) : undefined),
    list: (folder) => [...(folders().get(folder) ?? [])].sort(),
  };
}

function namesByFolder(files: Set<string>): Map<string, Set<string>> {
  const folders = new Map<string, Set<string>>();
  const add = (path: string): void => {
    const folder = posix.dirname(path);
    const isNew = !folders.has(folder);
    folders.set(folder, (folders.get(folder) ?? new Set<string>()).add(posix.basename(path)));
    if (isNew && folder !== ".") add(folder);
  };
  files.forEach(add);
  return folders;
}

/** `path` as seen from `folder`, with no slash at its end. */
export function pathIn(folder: string, path: string): string {
  return posix.join(folder, path).replace(/(?<=.)\/$/, "");
}
