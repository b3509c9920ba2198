// Questions about commits, trees and the index that several features ask.
import { git, gitList, tryGit } from "./git.ts";

/** The commit that `name` stands for, if any. */
export async function commitOf(cwd: string, name: string): Promise<string | undefined> {
  const { ok, stdout } = await tryGit(cwd)`rev-parse -q --verify --end-of-options ${name}^{commit}`;
  return ok ? stdout.trim() : undefined;
}

export async function isAncestor(cwd: string, ancestor: string, of: string): Promise<boolean> {
  return (await tryGit(cwd)`merge-base --is-ancestor ${ancestor} ${of}`).ok;
}

export async function isPushed(cwd: string, commit: string): Promise<boolean> {
  return (await git(cwd)`for-each-ref --count=1 --contains ${commit} refs/remotes`) !== "";
}

/** The paths that differ between two trees or commits, leaving out `ignored`. */
export async function changedPaths(cwd: string, from: string, to: string, ignored: string[] = []): Promise<string[]> {
  const paths = await gitList(cwd)`diff-tree -r -z --name-only --ignore-submodules=none ${from} ${to}`;
  return paths.filter((path) => !ignored.includes(path));
}

export async function unmergedPaths(cwd: string): Promise<string[]> {
  const entries = await gitList(cwd)`ls-files --unmerged -z`;
  return [...new Set(entries.map((entry) => entry.slice(entry.indexOf("\t") + 1)))];
}

/** The paths that git ignores, of those that it does not track. They need not exist. */
export async function ignoredAmong(cwd: string, paths: string[]): Promise<string[]> {
  const { stdout } = await tryGit(cwd, { input: paths.join("\0") })`check-ignore -z --stdin`;
  return stdout.split("\0").filter(Boolean);
}
