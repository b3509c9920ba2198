// The logs of gates and setup commands.
import { closeSync, existsSync, openSync, readdirSync, readSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";

export const MAX_READ_BYTES = 8 * 1024 * 1024;
const KEPT_LOGS = 200;

export function sizeOf(log: string): number {
  return statSync(log, { throwIfNoEntry: false })?.size ?? 0;
}

/** The end of a log. */
export function tailOf(log: string, maxBytes = MAX_READ_BYTES): string {
  const size = sizeOf(log);
  if (size === 0) return "";
  const file = openSync(log, "r");
  const buffer = Buffer.alloc(Math.min(size, maxBytes));
  readSync(file, buffer, 0, buffer.length, size - buffer.length);
  closeSync(file);
  return buffer.toString();
}

/** The path for a new log in `folder`, whose oldest logs make room. */
export function newLog(folder: string, name: string): string {
  const logs = existsSync(folder) ? readdirSync(folder).sort() : [];
  for (const old of logs.slice(0, -KEPT_LOGS)) rmSync(join(folder, old), { force: true });
  return join(folder, `${Date.now()}-${name.replaceAll(":", "-")}.log`);
}
