// Puts the branch back at the last accepted commit, keeping the working files.
import { join } from "node:path";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { keepHandEdit } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import { changedPaths, tryGit } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { mergeFile, restoreFiles } from "../worktree/safekeeping/files.ts";
import { withFilesOf } from "../worktree/safekeeping/proof.ts";
import { moveBranchBack } from "../worktree/safekeeping/refs.ts";

/**
 * A hard reset has also taken accepted changes out of the files. Left so, the next commit would revert them.
 * Returns the ref that keeps the stray commit.
 */
export async function undoStray(work: OpenPlan, { tree, drift }: Snapshot): Promise<string> {
  const { root, ledger } = work;
  const workingFiles = tree.hash || "HEAD";
  const fork = (await tryGit(root)`merge-base HEAD ${ledger.head}`).stdout.trim() || ledger.head;
  const accepted = await changedPaths(root, fork, ledger.head, drift ? [] : [ledger.planDoc]);
  const edited = new Set(await changedPaths(root, fork, workingFiles, [ledger.planDoc]));

  const lost = accepted.filter((path) => !edited.has(path));
  if (lost.includes(ledger.planDoc)) await keepHandEdit(work);
  await restoreFiles(work, { from: ledger.head, paths: lost });

  const differing = new Set(await changedPaths(root, ledger.head, workingFiles));
  const editedToo = accepted.filter((path) => edited.has(path) && differing.has(path));
  const doubtful: string[] = [];
  await withFilesOf(work, ledger.head, editedToo, async (acceptedFiles) => {
    for (const path of editedToo) {
      const sides = { ours: join(root, path), base: fork, theirs: join(acceptedFiles, path) };
      if (!(await mergeFile(work, path, sides))) doubtful.push(path);
    }
  });
  if (doubtful.length > 0) say(`Warning: check that these still hold the last step's changes: ${listed(doubtful)}`);
  return moveBranchBack(work, ledger.head);
}
