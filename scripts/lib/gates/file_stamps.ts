// Tells whether files were written to, without reading them.
import { lstat } from "node:fs/promises";
import { join } from "node:path";

/** Path -> a text that differs after any write. A missing file has the empty text. */
export type Stamps = Map<string, string>;

const FILES_AT_ONCE = 500;

/** The change time counts, since no program can set it back. */
export async function stampsOf(folder: string, paths: string[]): Promise<Stamps> {
  const stamps: Stamps = new Map();
  const stamp = async (path: string): Promise<void> => {
    const stats = await lstat(join(folder, path)).catch(() => undefined);
    stamps.set(path, stats ? `${stats.size} ${stats.ctimeMs}` : "");
  };
  for (let start = 0; start < paths.length; start += FILES_AT_ONCE) {
    await Promise.all(paths.slice(start, start + FILES_AT_ONCE).map(stamp));
  }
  return stamps;
}

/** Those of the stamped files that were written, made or removed since. */
export async function writtenSince(folder: string, before: Stamps): Promise<string[]> {
  const paths = [...before.keys()];
  const now = await stampsOf(folder, paths);
  return paths.filter((path) => now.get(path) !== before.get(path));
}
