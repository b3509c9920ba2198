// Changes what git has staged, or the working files, path by path.
import { git } from "./git.ts";

/** `core.safecrlf` would make git refuse our own files, which have LF endings whatever `core.autocrlf` says. */
export const ADD = ["-c", "core.safecrlf=false", "add", "--sparse"];

/** Pathspecs for everything but these exact paths. */
export function except(paths: readonly string[]): string[] {
  return ["--", ".", ...paths.map((path) => `:(exclude,literal)${path}`)];
}

/** Sets exactly these paths as they are in `source`. `where` is `--worktree`, `--staged` or both. */
export async function restorePaths(cwd: string, source: string, paths: string[], ...where: string[]): Promise<void> {
  if (paths.length === 0) return;
  const options = { input: paths.join("\0"), env: { GIT_LITERAL_PATHSPECS: "1" } };
  await git(cwd, options)`restore --source=${source} ${where} --pathspec-from-file=- --pathspec-file-nul`;
}
