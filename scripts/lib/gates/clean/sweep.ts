// Lists and removes what a clean checkout holds beyond its tree: build output, caches, an earlier tree's leftovers.
import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeAll } from "./location.ts";

/** Removes everything but these files and folders, and the folders that lead to them. */
export async function sweep(folder: string, kept: Iterable<string>): Promise<void> {
  const wanted = new Set<string>(["."]);
  const want = (path: string): void => {
    if (wanted.has(path)) return;
    wanted.add(path);
    want(dirname(path));
  };
  for (const path of kept) want(path);

  await walk(folder, async (path) => {
    if (!wanted.has(path)) await removeAll(join(folder, path));
    return wanted.has(path);
  });
}

export async function contentsOf(folder: string): Promise<{ files: string[]; folders: string[] }> {
  const files: string[] = [];
  const folders: string[] = [];
  await walk(folder, async (path, { isFolder }) => {
    (isFolder ? folders : files).push(path);
    return true;
  });
  return { files, folders };
}

/** Answers whether to look inside. */
type Visitor = (path: string, entry: { isFolder: boolean }) => Promise<boolean>;

/** It follows no link, and leaves git's own folders alone. */
async function walk(top: string, visit: Visitor, parent = "."): Promise<void> {
  // A folder whose name is not UTF-8 cannot be opened by that name.
  const entries = await readdir(join(top, parent), { withFileTypes: true }).catch(() => []);
  for (const entry of entries.filter(({ name }) => name !== ".git")) {
    const path = join(parent, entry.name);
    const isFolder = entry.isDirectory();
    if ((await visit(path, { isFolder })) && isFolder) await walk(top, visit, path);
  }
}
