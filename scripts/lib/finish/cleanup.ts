// Ends a plan's life: archives the ledger, and removes the worktree if dev-loop made it, after saving what it alone holds.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { madeFile, mainRoot } from "../ledger/paths.ts";
import { archive, archiveFolder } from "../ledger/registry.ts";
import { LEDGER, SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { keepHandEdit } from "../plan/plan_file.ts";
import { keepRef } from "../step/park.ts";
import { say } from "../system/cli.ts";
import { git, gitLine, gitList, tryGit } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { branchOf } from "../system/head.ts";
import { listed } from "../system/rules/text.ts";
import { copyPaths, ignoredIn } from "../worktree/ignored.ts";
import { workingTree } from "../worktree/working_tree.ts";

export function isMadeByUs(work: OpenPlan): boolean {
  return existsSync(madeFile(work));
}

/** Commits the working files under a ref that also keeps the branch and a detached HEAD alive. */
export async function recoveryRef(work: OpenPlan): Promise<string> {
  const { root, ledger } = work;
  const { hash } = await workingTree(work, { includeWithheld: true });
  const tips = [await commitOf(root, "HEAD"), await commitOf(root, `refs/heads/${ledger.branch}`)];
  const parents = [...new Set(tips)].flatMap((tip) => (tip ? ["-p", tip] : []));
  const message = `Discarded plan ${ledger.slug}, with its uncommitted work`;
  return keepRef(
    work,
    "discarded",
    await gitLine(root)`commit-tree --no-gpg-sign ${parents} -m ${message} ${hash || "HEAD^{tree}"}`,
  );
}

/** Returns the folder to go to, if the checkout is gone. */
export async function cleanUp(work: OpenPlan): Promise<string | undefined> {
  const { root, ledger, commonDir } = work;
  const folder = archiveFolder(work, work.slug);
  const home = mainRoot(work) ?? commonDir;
  const branch = branchOf(work);
  const stays = isMadeByUs(work) ? await reasonToKeep(work) : "dev-loop did not make it";
  const saved = stays ? [] : await saveIgnored(work, `${folder}-files`);
  if (!stays) await keepHandEdit(work);
  archive(work, folder);
  say(`Archived the ledger and the plan in ${folder}`);
  const parked = ledger.steps.flatMap((step) => step.parked ?? []);
  if (parked.length > 0) say(`Parked edits stay under ${listed(parked)}`);
  if (stays) {
    say(`Left ${root} and its branch as they are: ${stays}.`);
    return undefined;
  }

  if (saved.length > 0) say(`Saved ignored files in ${folder}-files: ${listed(saved, 30)}`);
  process.chdir(home);
  await git(home)`worktree remove --force ${root}`;
  const ownBranch = /^dev-loop[/-]/.test(ledger.branch ?? "") && [ledger.branch, null].includes(branch);
  const deleted = ownBranch && (await tryGit(home)`branch -D ${ledger.branch ?? ""}`).ok;
  say(
    `Removed the worktree ${root}${deleted ? ` and the branch ${ledger.branch}` : ""}. If you are in it, cd to ${home}`,
  );
  return home;
}

/** What no ref of this repository can keep: another repository's files, or a submodule's own commits. */
async function reasonToKeep(work: OpenPlan): Promise<string | undefined> {
  if (existsSync(join(work.gitDir, "locked"))) return "it is locked";
  const { unhashable, skipWorktree } = await workingTree(work, { includeWithheld: true });
  if (unhashable && !unhashable.why.startsWith("conflicts")) return unhashable.why;
  if (skipWorktree.length > 0) return `git is told not to look at ${listed(skipWorktree)}`;
  const unpushed = "git rev-list -1 HEAD --all --not --remotes --tags";
  const { stdout } = await tryGit(work.root)`submodule foreach --quiet --recursive ${unpushed}`;
  return stdout.trim() ? "a submodule has commits or a stash that exist nowhere else" : undefined;
}

async function saveIgnored(work: OpenPlan, folder: string): Promise<string[]> {
  const { root } = work;
  const isCopy = (path: string): boolean => {
    const ours = join(root, path);
    const theirs = join(mainRoot(work) ?? "", path);
    const areFiles = [ours, theirs].every((file) => existsSync(file) && lstatSync(file).isFile());
    return areFiles && readFileSync(ours).equals(readFileSync(theirs));
  };
  const modules = !existsSync(join(root, ".gitmodules"))
    ? []
    : await gitList(root)`submodule foreach --quiet --recursive ${`printf '%s/\\0' "$displaypath"`}`;
  const going: string[] = [];
  const precious: string[] = [];
  for (const prefix of ["", ...modules]) {
    const { rebuilt, others } = await ignoredIn(join(root, prefix));
    going.push(...rebuilt.map((path) => prefix + path));
    precious.push(...others.map((path) => prefix + path).filter((path) => path !== LEDGER && !isCopy(path)));
  }
  if (going.length > 0) say(`Going with the worktree, since a build makes them again: ${listed(going)}`);
  copyPaths(precious, root, folder);
  return precious.filter((path) => path !== `${SCRATCH}/`);
}
