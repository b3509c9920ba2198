// Ends a plan's life: archives the ledger, and removes the worktree if dev-loop made it, after saving what it alone holds.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { cleanCheckoutOf } from "../gates/clean/checkout.ts";
import { madeFile, mainRoot } from "../ledger/paths.ts";
import { isLocalState } from "../ledger/rules/own_files.ts";
import { archive, archiveFolder, type OpenPlan } from "../ledger/store.ts";
import { keepHandEdit } from "../plan/plan_file.ts";
import { say } from "../system/cli.ts";
import { commitOf, scratchCommit, tryGit } from "../system/git.ts";
import { branchOf, isInPlace, recordedWorktrees } from "../system/head.ts";
import { listed } from "../system/rules/text.ts";
import { sessionStandsIn, sparingShellFolder } from "../system/shell_folder.ts";
import { keepRef, removeBranch } from "../worktree/safekeeping/refs.ts";
import { removeWorktree } from "../worktree/safekeeping/worktrees.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { pathInside } from "../worktree/worktree.ts";

export function isMadeByUs(work: OpenPlan): boolean {
  return existsSync(madeFile(work));
}

/** Commits the working files under a ref that also keeps the branch and a detached HEAD alive. */
export async function keepDiscarded(work: OpenPlan): Promise<string> {
  const { root, ledger } = work;
  const { hash } = await workingTree(work, { includeWithheld: true });
  const tips = [await commitOf(root, "HEAD"), await commitOf(root, `refs/heads/${ledger.branch}`)];
  const parents = [...new Set(tips)].flatMap((tip) => tip ?? []);
  const message = `Discarded plan ${ledger.slug}, with its uncommitted work`;
  const commit = await scratchCommit(root, hash || "HEAD", parents, message);
  return keepRef(work, "discarded", commit);
}

/** Returns the folder to go to, if the checkout is gone. `keptUnder` is the ref from `keepDiscarded`. */
export async function cleanUp(work: OpenPlan, keptUnder?: string): Promise<string | undefined> {
  const { root, ledger } = work;
  const folder = archiveFolder(work, work.slug);
  const reasonToStay = await reasonToKeep(work);
  if (!reasonToStay) await keepHandEdit(work);
  archive(work, folder);
  say(`Archived the ledger and the plan in ${folder}`);
  const parked = ledger.steps.flatMap((step) => step.parked ?? []);
  if (parked.length > 0) say(`Parked edits stay under ${listed(parked)}`);
  if (reasonToStay) {
    say(`Left ${root} and its branch as they are: ${reasonToStay}.`);
    return undefined;
  }

  const home = mainRoot(work) ?? work.commonDir;
  const branch = ledger.branch ?? "";
  const isOnOtherBranch = branchOf(work) !== null && branchOf(work) !== branch;
  process.chdir(home);
  const removal = { archive: folder, keptUnder, archived: [ledger.planDoc], cleanCheckout: cleanCheckoutOf(work) };
  await sparingShellFolder(work, () => removeWorktree(work, removal));
  const isOwnBranch = branch === ledger.madeBranch || /^dev-loop[/-]/.test(branch);
  const deleted = isOwnBranch && !isOnOtherBranch && (await removeBranch({ ...work, root: home }, branch));
  const removed = deleted ? `${root} and the branch ${branch}` : root;
  const wayOut = sessionStandsIn(work) ? "" : ` If you are in it, cd to ${home}`;
  say(`Removed the worktree ${removed}.${wayOut}`);
  return home;
}

/** Signs that someone still works there, or of work that no ref of this repository can keep. */
async function reasonToKeep(work: OpenPlan): Promise<string | undefined> {
  if (!isMadeByUs(work)) return "dev-loop did not make it";
  if (existsSync(join(work.gitDir, "locked"))) return "it is locked";
  const inner = recordedWorktrees(work)
    .filter(isInPlace)
    .map(({ root }) => pathInside(work, root));
  const usersOwn = inner.find((path) => path && !isLocalState(path));
  if (usersOwn) return `it holds another worktree, ${usersOwn}`;

  const { unhashable, skipWorktree } = await workingTree(work, { includeWithheld: true });
  if (unhashable && !unhashable.conflicts) return unhashable.why;
  if (skipWorktree.length > 0) return `git is told not to look at ${listed(skipWorktree)}`;
  const unpushed = "git rev-list -1 HEAD --all --not --remotes --tags";
  const { stdout } = await tryGit(work.root)`submodule foreach --quiet --recursive ${unpushed}`;
  return stdout.trim() ? "a submodule has commits or a stash that exist nowhere else" : undefined;
}
