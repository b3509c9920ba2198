// Tells the files that the setup and the gates made from those that someone wrote, by when they were made.
// A name says nothing: `build/` may be a compiler's output, or somebody's only copy of their source.
import { appendFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "../system/checkout.cjs";
import { statOf } from "../system/file_tree.ts";
import { readIfExists } from "../system/files.ts";

/** A file's times come from a clock that may lag this far behind ours. */
const FILE_CLOCK_LAG_MS = 10;

/** One line for each command that has run in the checkout: its start and its end. */
function runsFile({ gitDir }: Checkout): string {
  return join(gitDir, "dev-loop-runs");
}

/** The paths of files that a command made and someone has edited, each ended by NUL. */
function editsFile({ gitDir }: Checkout): string {
  return join(gitDir, "dev-loop-edits");
}

/** Before a command runs. It may write to an edited file again, and then the file's times tell nothing of the edit. */
export function recordEditsAmong(checkout: Checkout, paths: string[]): void {
  const wasRunning = runTimes(checkout);
  const known = recordedEdits(checkout);
  const edited = paths.filter((path) => {
    const stat = statOf(join(checkout.root, path));
    return stat && !known.has(path) && wasRunning(stat.birthtimeMs) && !wasRunning(stat.ctimeMs);
  });
  if (edited.length > 0) appendFileSync(editsFile(checkout), `${edited.join("\0")}\0`);
}

function recordedEdits(checkout: Checkout): Set<string> {
  return new Set(readIfExists(editsFile(checkout))?.split("\0"));
}

/** Runs a command of the project's own in the checkout, and records when it ran. */
export async function recordingWhatItMakes<T>(checkout: Checkout, command: () => Promise<T>): Promise<T> {
  const start = Date.now() - FILE_CLOCK_LAG_MS;
  const result = await command();
  appendFileSync(runsFile(checkout), `${start} ${Date.now() + 1}\n`);
  return result;
}

/** Answers whether a file or folder was made, and last changed, while a command ran. */
export function madeByCommands(checkout: Checkout): (path: string) => boolean {
  const wasRunning = runTimes(checkout);
  const [firstStart = 0] = runsOf(checkout)[0] ?? [];
  return (path) => {
    const stat = statOf(join(checkout.root, path));
    if (!stat) return false;
    // pnpm and uv link to the files in their store, which have the store's times.
    if (stat.isFile() && stat.nlink > 1) return stat.mtimeMs < firstStart || wasRunning(stat.mtimeMs);
    return wasRunning(stat.birthtimeMs) && wasRunning(stat.ctimeMs);
  };
}

/**
 * Answers whether a file can go, since a command makes it again. Its folder has to be a command's too:
 * a loose file such as `.env` may have been saved by hand while a gate was running.
 */
export function canBeMadeAgain(checkout: Checkout): (path: string) => boolean {
  const wasRunning = runTimes(checkout);
  const isMade = madeByCommands(checkout);
  const edited = recordedEdits(checkout);
  const isInMadeFolder = (path: string): boolean =>
    wasRunning(statOf(join(checkout.root, dirname(path)))?.birthtimeMs ?? 0);
  return (path) => isMade(path) && isInMadeFolder(path) && !edited.has(path);
}

function runsOf(checkout: Checkout): number[][] {
  const lines = (readIfExists(runsFile(checkout)) ?? "").split("\n").filter(Boolean);
  return lines.map((line) => line.split(" ").map(Number));
}

function runTimes(checkout: Checkout): (time: number) => boolean {
  const runs = runsOf(checkout);
  return (time) => runs.some(([start = 0, end = 0]) => start <= time && time <= end);
}
