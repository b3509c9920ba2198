// Resolves the paths that a tool is about to write.
import { lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";

/** Where a write to `path` would really land, even if the file, or a link's target, does not exist yet. */
export function realPath(path: string, links = 0): string {
  try {
    return realpathSync.native(path);
  } catch {
    const within = path === dirname(path) ? path : join(realPath(dirname(path), links), basename(path));
    const isLink = links < 40 && lstatOrNothing(within)?.isSymbolicLink();
    return isLink ? realPath(resolve(dirname(within), readlinkSync(within)), links + 1) : within;
  }
}

function lstatOrNothing(path: string): ReturnType<typeof lstatSync> {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
