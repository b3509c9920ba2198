// The door for deleting a branch, moving one back or dropping what git holds. What no ref holds gets one first.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { type PlanLocation, shelfOf } from "../../ledger/paths.ts";
import type { Checkout } from "../../system/checkout.cjs";
import { say } from "../../system/cli.ts";
import { readIfExists } from "../../system/files.ts";
import { commitOf, git, gitLine, gitList, tryGit, scratchCommit } from "../../system/git.ts";
import { listed } from "../../system/rules/text.ts";

/** Keeps a commit alive under `refs/dev-loop/<slug>/`. */
export async function keepRef({ root, slug }: PlanLocation, name: string, commit: string): Promise<string> {
  const ref = `refs/dev-loop/${slug}/${name}-${commit.slice(0, 7)}`;
  await git(root)`update-ref ${ref} ${commit}`;
  return ref;
}

/** Before `commit` loses what holds it: the ref `leaving`, or else a detached HEAD. */
export async function keepCommit(place: PlanLocation, commit: string, leaving?: string): Promise<void> {
  const holders = await gitLine(place.root)`for-each-ref '--format=%(refname)' --contains ${commit}`;
  if (holders !== "" && holders !== leaving) return;
  const ref = await keepRef(place, "kept", commit);
  say(`Commit ${commit.slice(0, 7)} is on no other branch, so it is kept under ${ref}`);
}

/** A rebase or a merge under way may hold the user's edits in a stash that only this git directory knows of. */
export async function keepAutostash(place: PlanLocation, { gitDir }: Checkout): Promise<void> {
  for (const file of ["rebase-merge/autostash", "rebase-apply/autostash", "MERGE_AUTOSTASH"]) {
    const stash = readIfExists(join(gitDir, file))?.trim();
    if (stash) say(`Edits that git had stashed are kept under ${await keepRef(place, "autostash", stash)}`);
  }
}

/** Before the index is overwritten or removed. A file that was staged and edited again has a version only there. */
export async function keepStagedVersions(place: PlanLocation): Promise<void> {
  const { root } = place;
  const staged = new Set(await gitList(root)`diff --cached -z --name-only --no-renames --diff-filter=AMT`);
  const editedSince = (await gitList(root)`diff -z --name-only --no-renames`).filter((path) => staged.has(path));
  const tree = editedSince.length > 0 ? await tryGit(root)`write-tree` : undefined;
  if (!tree?.ok) return;
  const commit = await scratchCommit(root, tree.stdout.trim(), [], "Staged files");
  say(`The staged versions of ${listed(editedSince)} are kept under ${await keepRef(place, "staged", commit)}`);
}

/** False where there is no such branch, or git refuses because it is checked out. */
export async function removeBranch(place: PlanLocation, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const tip = await commitOf(place.root, ref);
  if (!tip) return false;
  await keepCommit(place, tip, ref);
  return (await tryGit(place.root)`branch -D -- ${branch}`).ok;
}

/** Moves the checked-out branch to `commit`, leaving the files and the index. Returns the ref that keeps the old HEAD. */
export async function moveBranchBack(place: PlanLocation, commit: string): Promise<string> {
  const ref = await keepRef(place, "recovered", await gitLine(place.root)`rev-parse HEAD`);
  await git(place.root)`reset -q --soft ${commit}`;
  return ref;
}

/** Once parked edits are confirmed to be back in the working files. */
export async function dropParked(place: PlanLocation, ref: string): Promise<void> {
  rmSync(shelfOf(place, ref), { recursive: true, force: true });
  await git(place.root)`update-ref -d ${ref}`;
}
