// The door for deleting a branch or moving one back. A commit that no other ref holds gets a ref of its own first.
import { rmSync } from "node:fs";
import { type PlanLocation, shelfOf } from "../../ledger/paths.ts";
import { say } from "../../system/cli.ts";
import { git, gitLine, tryGit } from "../../system/git.ts";
import { commitOf } from "../../system/git_queries.ts";

/** Keeps a commit alive under `refs/dev-loop/<slug>/`. */
export async function keepRef({ root, slug }: PlanLocation, name: string, commit: string): Promise<string> {
  const ref = `refs/dev-loop/${slug}/${name}-${commit.slice(0, 7)}`;
  await git(root)`update-ref ${ref} ${commit}`;
  return ref;
}

/** The refs whose history holds `commit`. */
export async function refsHolding(root: string, commit: string): Promise<string[]> {
  const refs = await gitLine(root)`for-each-ref '--format=%(refname)' --contains ${commit}`;
  return refs.split("\n").filter(Boolean);
}

/** Before `commit` loses what holds it: the ref `leaving`, or else a detached HEAD. */
export async function keepCommit(place: PlanLocation, commit: string, leaving?: string): Promise<void> {
  const holders = await refsHolding(place.root, commit);
  if (holders.some((ref) => ref !== leaving)) return;
  say(
    `Commit ${commit.slice(0, 7)} is on no other branch, so it is kept under ${await keepRef(place, "kept", commit)}`,
  );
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
