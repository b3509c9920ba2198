// A linked worktree's submodules. Their repositories lie in the worktree's own git directory, and would go with it.
import { join } from "node:path";
import { namesIn, statOf } from "../system/files.ts";
import { gitList, tryGit } from "../system/git.ts";

/** The paths of the submodules that are checked out, nested ones too. */
export async function checkedOutSubmodules(root: string): Promise<string[]> {
  const entries = await gitList(root)`ls-files --stage -z`;
  const links = entries.filter((entry) => entry.startsWith("160000 "));
  const paths = links.map((entry) => entry.slice(entry.indexOf("\t") + 1));
  const found: string[] = [];
  // With a `.git` folder in place of a file, it is a repository of its own.
  for (const path of paths.filter((link) => statOf(join(root, link, ".git"))?.isFile())) {
    const nested = await checkedOutSubmodules(join(root, path));
    found.push(path, ...nested.map((inner) => join(path, inner)));
  }
  return found;
}

/** Whether a submodule has a commit that its remote lacks: on a branch, in a stash, or one that HEAD has been at. */
export async function hasOwnSubmoduleCommits(gitDir: string): Promise<boolean> {
  for (const repository of repositoriesUnder(join(gitDir, "modules"))) {
    // The folder that it names as its work tree may be gone.
    const env = { GIT_DIR: repository, GIT_WORK_TREE: repository };
    const { ok, stdout } = await tryGit(repository, {
      env,
    })`rev-list -1 '--exclude=refs/tags/*' --all --reflog --not --remotes`;
    if (!ok || stdout !== "") return true;
  }
  return false;
}

function repositoriesUnder(folder: string): string[] {
  if (statOf(join(folder, "HEAD"))?.isFile()) return [folder, ...repositoriesUnder(join(folder, "modules"))];
  return namesIn(folder).flatMap((name) => repositoriesUnder(join(folder, name)));
}
