// Locks between processes. A killed holder's lock goes stale after a few seconds.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { trace } from "./debug.cjs";
import { CliError, codeOf, EXIT } from "./rules/cli_error.ts";

export const STALE_MS = 4000;
const REFRESH_MS = 1000;

/**
 * Takes the lock `<path>.lock` and returns its release, or undefined if it is still held after `waitMs`.
 * It is also released when the process ends. The holder must not block the event loop for seconds.
 */
export async function lock(path: string, waitMs: number, onWait?: () => void): Promise<(() => void) | undefined> {
  const { default: lockfile } = await import("proper-lockfile");
  const onCompromised = (): never => {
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
      const release = lockfile.lockSync(path, { realpath: false, stale, update: REFRESH_MS, onCompromised });
      trace("lock", `took ${path}`);
      return () => {
        release();
        trace("lock", `released ${path}`);
      };
    } catch (error) {
      if (codeOf(error) !== "ELOCKED") throw error;
    }
    if (Date.now() >= deadline) {
      trace("lock", `gave up on ${path}, which another process holds`);
      return undefined;
    }
    onWait?.();
    await sleep(20 + Math.random() * 80);
  }
}

export function isLocked(path: string): boolean {
  return (statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs ?? 0) > Date.now() - STALE_MS;
}
