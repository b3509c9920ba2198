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
  return (path) => {
    const stat = statOf(join(checkout.root, path));
    if (!stat) return false;
    // pnpm and uv link to the files in their store, which have the store's times.
    if (stat.isFile() && stat.nlink > 1) return true;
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
  return (path) => isMade(path) && wasRunning(statOf(join(checkout.root, dirname(path)))?.birthtimeMs ?? 0);
}

function runTimes(checkout: Checkout): (time: number) => boolean {
  const lines = (readIfExists(runsFile(checkout)) ?? "").split("\n").filter(Boolean);
  const runs = lines.map((line) => line.split(" ").map(Number));
  return (time) => runs.some(([start = 0, end = 0]) => start <= time && time <= end);
}
