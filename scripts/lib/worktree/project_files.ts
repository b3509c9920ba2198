// A read-only view of a project's files, for the rules that propose gates. Nothing is read until a rule asks.
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { readIfExists } from "../system/files.ts";
import { gitSync } from "../system/head.ts";
import type { ProjectOnDisk } from "../toolchains/detect/project.ts";

export function projectAt(root: string): ProjectOnDisk {
  const has = (path: string): boolean => existsSync(join(root, path));
  return {
    name: basename(root),
    has,
    read: (path) => (has(path) && statSync(join(root, path)).isFile() ? readIfExists(join(root, path)) : undefined),
    list: (path) => (has(path) && statSync(join(root, path)).isDirectory() ? readdirSync(join(root, path)).sort() : []),
    ignores: (path) => gitSync(root, "check-ignore", "-q", "--", path) !== undefined,
  };
}
