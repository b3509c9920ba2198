// A linked worktree's submodules. Their repositories lie in the worktree's own git directory, and would go with it.
import { join } from "node:path";
import { namesIn, statOf } from "../system/files.ts";
import { tryGit } from "../system/git.ts";

/** Whether a submodule has a commit that its remote lacks: on a branch, in a stash, or one that HEAD has been at. */
export async function hasOwnSubmoduleCommits(gitDir: string): Promise<boolean> {
  for (const repository of repositoriesUnder(join(gitDir, "modules"))) {
    // The folder that it names as its work tree may be gone.
    const env = { GIT_DIR: repository, GIT_WORK_TREE: repository };
    const { ok, stdout } = await tryGit(repository, { env })`
      rev-list -1 '--exclude=refs/tags/*' --all --reflog --not --remotes`;
    if (!ok || stdout !== "") return true;
  }
  return false;
}

function repositoriesUnder(folder: string): string[] {
  if (statOf(join(folder, "HEAD"))?.isFile()) return [folder, ...repositoriesUnder(join(folder, "modules"))];
  return namesIn(folder).flatMap((name) => repositoriesUnder(join(folder, name)));
}
