// Reads a checkout's HEAD and links from git's own files, and asks git a quick question, without zx: that costs more to
// load than a guard may take. All else uses `git.ts`.
import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, resolve } from "node:path";
import { type Checkout, checkoutOf, pointerIn, realPath } from "./checkout.cjs";
import { gitEnvironment } from "./environment.ts";
import { namesIn, readIfExists } from "./files.ts";
import { command } from "./rules/text.ts";
import { trace } from "./runtime.cjs";

/** Git's stdout without its last newline, or undefined if git failed. */
export function gitSync(cwd: string | undefined, ...args: string[]): string | undefined {
  trace("run", `${command("git", ...args)} (in ${cwd})`);
  // Loaded late: it costs a guard more than all its other work, and most calls never ask git.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const { status, stdout } = spawnSync("git", args, { cwd, env: gitEnvironment(), encoding: "utf8" });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

/** The branch checked out here, or null when HEAD is detached. */
export function branchOf(checkout: Checkout): string | null {
  const head = readIfExists(join(checkout.gitDir, "HEAD")) ?? "";
  // A reftable repository keeps only this placeholder in the file.
  const ref = head.includes("refs/heads/.invalid") ? ask(checkout, "symbolic-ref", "-q", "HEAD") : head;
  return /refs\/heads\/(.+)/.exec(ref)?.[1] ?? null;
}

/** HEAD's commit. After any commit it is in a plain file; once git has packed that away, we ask. */
export function headOf(checkout: Checkout): string {
  const branch = branchOf(checkout);
  const file = branch ? join(checkout.commonDir, "refs", "heads", branch) : join(checkout.gitDir, "HEAD");
  return /^[0-9a-f]{40,}/.exec(readIfExists(file) ?? "")?.[0] ?? ask(checkout, "rev-parse", "-q", "--verify", "HEAD");
}

function ask({ gitDir }: Checkout, ...args: string[]): string {
  return gitSync(gitDir, `--git-dir=${gitDir}`, ...args) ?? "";
}

/**
 * A linked worktree and its git directory point at each other by absolute paths, so moving or copying either breaks that.
 * - `moved`: it points at its git directory, which still has its old path on record.
 * - `copy`: it points at the git directory of the worktree that it was copied from.
 * - `cut`: it points at nothing, since the repository was moved or has pruned it.
 */
type Link = "sound" | "moved" | "copy" | "cut";

export function linkOf(checkout: Checkout): Link {
  if (!existsSync(checkout.gitDir)) return "cut";
  if (checkout.gitDir === checkout.commonDir) return "sound";
  const recorded = { ...checkout, root: recordedRoot(checkout.gitDir) };
  if (recorded.root === realPath(checkout.root)) return "sound";
  return isInPlace(recorded) || copiedRepositoryAround(checkout) ? "copy" : "moved";
}

/** The linked worktrees that the repository has on record, whether or not their folders are still there. */
export function recordedWorktrees({ commonDir }: Checkout): Checkout[] {
  const folder = join(commonDir, "worktrees");
  const gitDirs = namesIn(folder).map((id) => join(folder, id));
  const whole = gitDirs.filter((gitDir) => existsSync(join(gitDir, "gitdir")));
  return whole.map((gitDir) => ({ root: recordedRoot(gitDir), gitDir, commonDir }));
}

/** Whether the folder is there, and points back at this git directory. */
export function isInPlace({ root, gitDir }: Checkout): boolean {
  return checkoutAt(root)?.gitDir === gitDir;
}

/** The checkout whose top is exactly `folder`. */
export function checkoutAt(folder: string): Checkout | undefined {
  return existsSync(join(folder, ".git")) ? checkoutOf(folder) : undefined;
}

/** The git directory of the repository that a worktree belongs to, whatever its `.git` file says. */
export function repositoryOf(worktree: Checkout): string | undefined {
  if (linkOf(worktree) === "sound") return worktree.commonDir;
  const pointedAt = dirname(dirname(worktree.gitDir));
  const candidates = [copiedRepositoryAround(worktree), pointedAt, checkoutOf(dirname(worktree.root))?.commonDir];
  const repository = candidates.find((folder) => folder && existsSync(join(folder, "HEAD")));
  return repository && realPath(repository);
}

/** `cp -a` of a repository also copies the worktrees inside it, and its record of them. They still point at the original. */
function copiedRepositoryAround({ root, gitDir, commonDir }: Checkout): string | undefined {
  const around = checkoutOf(dirname(root))?.commonDir;
  if (!around || around === commonDir) return undefined;
  return existsSync(join(around, "worktrees", basename(gitDir))) ? around : undefined;
}

function recordedRoot(gitDir: string): string {
  const file = join(gitDir, "gitdir");
  return existsSync(file) ? realPath(dirname(resolve(gitDir, pointerIn(file)))) : gitDir;
}
