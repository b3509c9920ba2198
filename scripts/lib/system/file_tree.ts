// Lists, compares, copies and moves files as they are on disk. No link is followed, and no file is held in memory.
import {
  closeSync,
  constants,
  cpSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
} from "node:fs";
import { dirname, join } from "node:path";
import { codeOf } from "./rules/cli_error.ts";

const CHUNK_BYTES = 1024 * 1024;

/** Undefined where nothing is there. A link that leads nowhere is there. */
export function statOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch (error) {
    if (["ENOENT", "ENOTDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

/** The names in a folder, or none where there is no such folder. */
export function namesIn(folder: string): string[] {
  return statOf(join(folder, "/"))?.isDirectory() ? readdirSync(folder) : [];
}

/** Everything at or below `path` that is no folder, relative to `root`. */
export function filesAt(root: string, path = ""): string[] {
  const stat = statOf(join(root, path));
  if (!stat) return [];
  if (!stat.isDirectory()) return [path];
  return readdirSync(join(root, path)).flatMap((name) => filesAt(root, join(path, name)));
}

/** Whether both are files with the same bytes, or links with the same target. */
export function haveSameBytes(one: string, other: string): boolean {
  const oneStat = statOf(one);
  const otherStat = statOf(other);
  if (oneStat?.isSymbolicLink() && otherStat?.isSymbolicLink()) return readlinkSync(one) === readlinkSync(other);
  if (!oneStat?.isFile() || !otherStat?.isFile() || oneStat.size !== otherStat.size) return false;

  const oneFile = openSync(one, "r");
  const otherFile = openSync(other, "r");
  const chunkAt = (file: number, position: number): Buffer => {
    const chunk = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, oneStat.size));
    return chunk.subarray(0, readSync(file, chunk, { position }));
  };
  try {
    for (let position = 0; position < oneStat.size; position += CHUNK_BYTES) {
      if (!chunkAt(oneFile, position).equals(chunkAt(otherFile, position))) return false;
    }
    return true;
  } finally {
    closeSync(oneFile);
    closeSync(otherFile);
  }
}

/** Copies a file or a folder, leaving what is at `to` already. */
export function copyPath(from: string, to: string): void {
  // Sockets and pipes hold nothing, and cannot be copied.
  const filter = (path: string): boolean => !lstatSync(path).isSocket() && !lstatSync(path).isFIFO();
  const mode = constants.COPYFILE_FICLONE;
  cpSync(from, to, { recursive: true, verbatimSymlinks: true, force: false, filter, mode });
}

/** Moves a file or a folder to a path that is free, also on another drive. */
export function movePath(from: string, to: string): void {
  if (statOf(to)) throw new Error(`${to} exists, so ${from} cannot move there`);
  mkdirSync(dirname(to), { recursive: true });
  try {
    renameSync(from, to);
  } catch (error) {
    if (codeOf(error) !== "EXDEV") throw error;
    copyPath(from, to);
    rmSync(from, { recursive: true });
  }
}
