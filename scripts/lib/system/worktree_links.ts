// A linked worktree and its git directory point at each other by absolute paths. Moving or copying either one,
// or `git worktree prune`, breaks that. This reads the pointers, and says in which way they are broken.
import { existsSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Checkout, checkoutOf, pointerIn, realPath } from "./checkout.cjs";
import { namesIn } from "./files.ts";

/**
 * - `moved`: it points at its git directory, which still has its old path on record.
 * - `copy`: it points at the git directory of the worktree that it was copied from.
 * - `cut`: it points at nothing, since the repository was moved or has pruned it.
 */
export type Link = "sound" | "moved" | "copy" | "cut";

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
