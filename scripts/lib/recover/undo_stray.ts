// Puts the branch back at the last accepted commit, keeping the working files.
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { keepHandEdit } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import { git, tryGit } from "../system/git.ts";
import { restorePaths } from "../system/git_index.ts";
import { changedPaths } from "../system/git_queries.ts";
import { listed } from "../system/rules/text.ts";
import { keepOverwritten, onDisk } from "../worktree/ignored.ts";

/** A hard reset has also taken accepted changes out of the files. Left so, the next commit would revert them. */
export async function undoStray(work: OpenPlan, head: string, { tree, drift }: Snapshot): Promise<void> {
  const { root, ledger } = work;
  const fork = (await tryGit(root)`merge-base ${head} ${ledger.head}`).stdout.trim() || ledger.head;
  const accepted = await changedPaths(root, fork, ledger.head, drift ? [] : [ledger.planDoc]);
  const edited = new Set(await changedPaths(root, fork, tree.hash || head, [ledger.planDoc]));
  const lost = accepted.filter((path) => !edited.has(path));

  if (lost.includes(ledger.planDoc)) await keepHandEdit(work);
  keepOverwritten(
    work,
    (await onDisk(root, "A", tree.hash || head, ledger.head)).filter((path) => lost.includes(path)),
  );
  await restorePaths(root, ledger.head, lost, "--staged", "--worktree");

  const differing = await changedPaths(root, ledger.head, tree.hash || head);
  const doubtful: string[] = [];
  for (const path of accepted.filter((name) => edited.has(name) && differing.includes(name))) {
    if (!(await mergeInto(work, path, fork))) doubtful.push(path);
  }
  if (doubtful.length > 0) say(`Warning: check that these still hold the last step's changes: ${listed(doubtful)}`);
  await git(root)`reset -q --soft ${ledger.head}`;
}

/** Merges the accepted change into the working file. False, with the file untouched, where that is not clean. */
async function mergeInto({ root, gitDir, ledger }: OpenPlan, path: string, fork: string): Promise<boolean> {
  const sides = [fork, ledger.head].map((commit) => ({ commit, file: join(gitDir, `dev-loop-${commit}`) }));
  try {
    for (const { commit, file } of sides) {
      const { ok, bytes } = await tryGit(root)`cat-file --filters ${commit}:${path}`;
      if (!ok || !existsSync(join(root, path))) return false;
      writeFileSync(file, bytes);
    }
    const { ok, bytes } = await tryGit(root)`merge-file -p -- ${path} ${sides.map(({ file }) => file)}`;
    if (ok) writeFileSync(join(root, path), bytes);
    return ok;
  } finally {
    for (const { file } of sides) rmSync(file, { force: true });
  }
}
