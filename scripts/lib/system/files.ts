// Reading people's files, and writing ours so that a crash never leaves half of one, nor two processes write at once.
// What lists, compares, copies or moves files follows no link, and holds no file in memory.
import {
  closeSync,
  constants,
  cpSync,
  createReadStream,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CliError, codeOf, EXIT, messageOf } from "./rules/cli_error.ts";
import { trace } from "./runtime.cjs";

/** The text of a UTF-8 file that the user named, without its BOM. `-` is standard input. */
export async function readInput(path: string, maxBytes: number): Promise<string> {
  try {
    if (path === "-" && process.stdin.isTTY) throw new Error("nothing is piped in");
    const chunks: Buffer[] = [];
    let size = 0;
    for await (const chunk of path === "-" ? process.stdin : createReadStream(path)) {
      if ((size += chunk.length) > maxBytes) throw new Error(`it is over the limit of ${maxBytes} bytes`);
      chunks.push(chunk);
    }
    return new TextDecoder("utf-8", { fatal: true }).decode(Buffer.concat(chunks));
  } catch (error) {
    throw new CliError(EXIT.usage, `Cannot read ${path === "-" ? "standard input" : path}: ${messageOf(error)}`);
  }
}

/** A file's text without its BOM, or undefined where there is no such file. */
export function readIfExists(path: string): string | undefined {
  try {
    return new TextDecoder().decode(readFileSync(path));
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EISDIR"].includes(codeOf(error) ?? "")) return undefined;
    throw error;
  }
}

export async function writeAtomically(path: string, text: string): Promise<void> {
  const { default: writeFileAtomic } = await import("write-file-atomic");
  mkdirSync(dirname(path), { recursive: true });
  // The library takes a short write, as on a full disk, for a whole one. `writeFileSync` does not, so it fills the file.
  writeFileAtomic.sync(path, "", { tmpfileCreated: (temporary) => writeFileSync(temporary, text) });
}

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

/** A killed holder's lock goes stale after this long. */
export const STALE_MS = 4000;
const REFRESH_MS = 1000;

/**
 * Takes the lock `<path>.lock` and returns its release, or undefined if it is still held after `waitMs`.
 * It is also released when the process ends. The holder must not block the event loop for seconds.
 */
export async function lock(path: string, waitMs: number): Promise<(() => void) | undefined> {
  const { default: lockfile } = await import("proper-lockfile");
  let unlock: (() => void) | undefined;
  const release = (): void => {
    process.off("exit", release);
    unlock?.();
    trace("lock", `released ${path}`);
  };
  const onCompromised = (): never => {
    unlock = undefined;
    throw new CliError(EXIT.refused, `Cannot go on: the lock ${path}.lock was taken away`, "dev-loop status");
  };
  const deadline = Date.now() + waitMs;
  for (;;) {
    try {
      mkdirSync(dirname(path), { recursive: true });
      // Just after the machine wakes, a live holder's lock looks stale too. It gets the time to refresh it.
      const looksAbandoned = existsSync(`${path}.lock`) && !isLocked(path);
      if (looksAbandoned) await sleep(2 * REFRESH_MS);
      const stale = looksAbandoned ? STALE_MS : Infinity;
      unlock = lockfile.lockSync(path, { realpath: false, stale, update: REFRESH_MS, onCompromised });
      trace("lock", `took ${path}`);
      // The library's own exit hook is lost where write-file-atomic was loaded first.
      process.on("exit", release);
      return release;
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw error;
    }
    if (Date.now() >= deadline) {
      trace("lock", `gave up on ${path}, which another process holds`);
      return undefined;
    }
    await sleep(20 + Math.random() * 80);
  }
}

export function isLocked(path: string): boolean {
  return (statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - STALE_MS;
}

/** Calls `body` with an empty folder, and removes that afterwards. */
export async function withTemporaryFolder<T>(body: (folder: string) => Promise<T>, parent = tmpdir()): Promise<T> {
  const folder = mkdtempSync(join(parent, "dev-loop-"));
  try {
    return await body(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
