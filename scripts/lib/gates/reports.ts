// Reads the JUnit files that a gate's `report` option names: a file, a folder or a glob.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, normalize, resolve } from "node:path";
import picomatch from "picomatch";
import { readIfExists } from "../system/files.ts";
import { readJunit } from "../toolchains/failures/junit.ts";
import type { Reading } from "../toolchains/failures/read.ts";
import { stampsOf } from "./file_stamps.ts";

/** Call this before the gate runs, and its result afterwards. That reads only what the run itself has written. */
export async function watchReport(folder: string, report: string): Promise<() => Promise<Reading>> {
  const before = await stampsOf("/", reportFiles(folder, report));
  return async () => {
    const after = await stampsOf("/", reportFiles(folder, report));
    const written = [...after.keys()].filter((path) => after.get(path) !== before.get(path)).sort();
    const files = written.map((path) => ({ path: path.replace(`${folder}/`, ""), text: readIfExists(path) ?? "" }));
    return readJunit(files, folder);
  };
}

function reportFiles(folder: string, report: string): string[] {
  const named = resolve(folder, report);
  if (existsSync(named)) return statSync(named).isDirectory() ? filesMatching(named, "**/*.xml") : [named];
  const { base, glob } = picomatch.scan(normalize(report));
  const top = resolve(folder, base);
  return glob && existsSync(top) ? filesMatching(top, glob) : [];
}

function filesMatching(top: string, glob: string): string[] {
  const matches = picomatch(glob, { dot: true });
  const below = (parent: string): string[] =>
    readdirSync(join(top, parent), { withFileTypes: true }).flatMap((entry) => {
      const path = join(parent, entry.name);
      if (entry.isDirectory()) return [".git", "node_modules"].includes(entry.name) ? [] : below(path);
      return matches(path) ? [join(top, path)] : [];
    });
  return below("");
}
