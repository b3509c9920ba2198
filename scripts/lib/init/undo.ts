// How a failed `init` is taken back.
import { existsSync, readdirSync, rmdirSync } from "node:fs";

/** Steps that take back what was done, newest last. */
export type Undo = (() => unknown)[];

export function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
