// Brings a step's parked edits back. The ref and the shelf go only once every file is confirmed to be back.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Step } from "../../../schema/ledger.ts";
import { followSubmodules } from "../gates/prepare_checkout.ts";
import { shelfOf } from "../ledger/paths.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { filesAt, haveSameBytes } from "../system/files.ts";
import { ADD, changedPaths, commitOf, git, gitFailure, gitList, tryGit, unmergedPaths } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { keepFilesAt, mergeFile, replaceFile } from "../worktree/safekeeping/files.ts";
import { withFilesOf } from "../worktree/safekeeping/proof.ts";
import { dropParked } from "../worktree/safekeeping/refs.ts";
import { stage } from "../worktree/working_tree.ts";

export async function unpark(work: OpenPlan, step: Step): Promise<void> {
  const { id, parked } = step;
  if (!parked) return;
  const forget = (): Promise<unknown> => update(work, () => delete step.parked);
  if (await commitOf(work.root, parked)) return bringEditsBack(work, parked, `step ${id}'s parked edits`, forget);

  await forget();
  const shelf = shelfOf(work, parked);
  const copies = existsSync(shelf) ? ` Copies of their files are in ${shelf}` : "";
  say(`Warning: step ${id}'s parked edits cannot come back, since ${parked} was deleted.${copies}`);
}

/**
 * Where the branch has changed the same lines since, the files get conflict markers.
 * `onBack` is called before the ref goes, so that no record of it outlives it.
 */
export async function bringEditsBack(
  work: OpenPlan,
  ref: string,
  edits: string,
  onBack?: () => Promise<unknown>,
): Promise<void> {
  const shelf = shelfOf(work, ref);
  const unconfirmed = await applyEdits(work, ref, shelf);
  await followSubmodules(work.root);
  await onBack?.();
  if (unconfirmed.length === 0) {
    await dropParked(work, ref);
    return say(`Brought back ${edits}.`);
  }
  const copies = existsSync(shelf) ? `, and in ${shelf}` : "";
  say(`Brought back ${edits}, with conflicts to resolve in ${listed(unconfirmed)}.`);
  say(`The step's own version stays under ${ref}${copies}`);
}

/** Returns the paths that may lack some of the edits. */
async function applyEdits(work: OpenPlan, parked: string, shelf: string): Promise<string[]> {
  const { root } = work;
  const before = (await stage(work, { includeWithheld: true })).hash || "HEAD";
  const edited = await changedPaths(root, `${parked}^`, parked);
  const shelved = filesAt(shelf);
  await keepFilesAt(work, [...edited, ...shelved], shelf);

  const picked = await tryGit(root)`${await plainMergeSettings(root)} cherry-pick --no-commit --strategy=ort ${parked}`;
  const conflicts = await unmergedPaths(root);
  if (!picked.ok && conflicts.length === 0) throw gitFailure(picked);

  const unlikeParked = new Set(
    await gitList(root)`diff-index --cached --name-only -z --ignore-submodules=none ${parked}`,
  );
  const changedSince = new Set(await changedPaths(root, `${parked}^`, before));
  const inCommit = new Set(await gitList(root)`ls-tree -r -z --name-only ${parked}`);
  const isMerged = (path: string): boolean => inCommit.has(path) && unlikeParked.has(path) && changedSince.has(path);
  for (const path of shelved.filter((name) => !isMerged(name))) replaceFile(root, path, join(shelf, path));

  const unconfirmed = new Set([
    ...conflicts,
    ...edited.filter((path) => unlikeParked.has(path) && !changedSince.has(path)),
  ]);
  for (const path of shelved.filter(isMerged)) {
    const copy = join(shelf, path);
    const commitHasAll = await withFilesOf(work, parked, [path], (folder) => haveSameBytes(join(folder, path), copy));
    if (commitHasAll && !unconfirmed.has(path)) continue;
    if (await mergeUnfiltered(work, path, { before, parked, copy })) unconfirmed.delete(path);
    else unconfirmed.add(path);
  }
  return [...unconfirmed];
}

/** Git has merged what the filters store, which may be stripped or encrypted. This merges the files themselves. */
async function mergeUnfiltered(
  work: OpenPlan,
  path: string,
  sides: { before: string; parked: string; copy: string },
): Promise<boolean> {
  const merged = await withFilesOf(work, sides.before, [path], (folder) =>
    mergeFile(work, path, { ours: join(folder, path), base: `${sides.parked}^`, theirs: sides.copy }),
  );
  if (merged) await git(work.root, { env: { GIT_LITERAL_PATHSPECS: "1" } })`${ADD} -- ${path}`;
  return merged;
}

/** A merge driver may keep one side and report success, as `merge=ours` does. Each becomes git's plain merge of lines. */
async function plainMergeSettings(root: string): Promise<string[]> {
  const { stdout } = await tryGit(root)`config -z --name-only --get-regexp '^merge[.].*[.]driver$'`;
  const drivers = stdout.split("\0").filter(Boolean);
  const plain = drivers.map((key) => `${key}=git merge-file -L branch -L base -L parked %A %O %B`);
  return [...plain, "rerere.enabled=false"].flatMap((setting) => ["-c", setting]);
}
