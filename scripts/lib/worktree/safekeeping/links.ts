// The door for rewriting the link between a worktree and its git directory, and for giving one up.
// `git worktree repair` is of no use here: in a copy of a repository it rewires the original's worktrees.
import { existsSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import type { PlanLocation } from "../../ledger/paths.ts";
import { archiveFolder } from "../../ledger/store.ts";
import { type Checkout, realPath } from "../../system/checkout.cjs";
import { movePath, statOf } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { branchOf, headOf } from "../../system/head.ts";
import { keepAutostash, keepCommit } from "./refs.ts";

/** Makes the folder and the git directory point at each other, and likewise each submodule and its repository. */
export async function linkWorktree(worktree: Checkout): Promise<void> {
  writeFileSync(join(worktree.root, ".git"), `gitdir: ${worktree.gitDir}\n`);
  await relinkSubmodules(worktree);
  writeFileSync(join(worktree.gitDir, "gitdir"), `${join(worktree.root, ".git")}\n`);
}

/** It goes by `.gitmodules`, since git cannot list the submodules while their links are broken. */
async function relinkSubmodules(parent: Checkout): Promise<void> {
  const list = join(parent.root, ".gitmodules");
  const { stdout } = await tryGit("/")`config --file ${list} -z --get-regexp '^submodule[.].*[.]path$'`;
  for (const [, name = "", path = ""] of stdout.matchAll(/submodule\.(.*)\.path\n([^\0]*)\0/g)) {
    const root = join(parent.root, path);
    const gitDir = join(parent.gitDir, "modules", name);
    const leadsOutside = name.split("/").includes("..") || !realPath(root).startsWith(`${parent.root}/`);
    if (leadsOutside || !statOf(join(root, ".git"))?.isFile() || !existsSync(gitDir)) continue;
    writeFileSync(join(root, ".git"), `gitdir: ${relative(root, gitDir)}\n`);
    await git("/")`config --file ${join(gitDir, "config")} core.worktree ${relative(gitDir, root)}`;
    await relinkSubmodules({ root, gitDir, commonDir: gitDir });
  }
}

/** Takes a worktree whose folder is gone off git's record. Returns where its git directory is kept. */
export async function setGitDirectoryAside(place: PlanLocation, lost: Checkout): Promise<string> {
  if (branchOf(lost) === null) await keepCommit(place, headOf(lost));
  await keepAutostash(place, lost);
  const kept = `${archiveFolder(place, place.slug)}-git-directory`;
  movePath(lost.gitDir, kept);
  return kept;
}
