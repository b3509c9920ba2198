// Whether a runner's output speaks of a file.
import { basename } from "node:path";

/** The path, and `./cart.go:` as from a tool that runs in the file's folder. */
export function spellingsOf(path: string): string[] {
  return [path, `./${basename(path)}:`];
}

/** A spelling that may be part of another of the project's `files` shows nothing: `a.test.js` is in `data.test.js`. */
export function namesFile(output: string, path: string, files: string[]): boolean {
  const isShared = (spelling: string): boolean =>
    files.some((other) => other !== path && spellingsOf(other).some((theirs) => theirs.includes(spelling)));
  return spellingsOf(path).some((spelling) => output.includes(spelling) && !isShared(spelling));
}
