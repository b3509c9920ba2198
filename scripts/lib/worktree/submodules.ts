// A checkout's submodules. In a linked worktree their repositories lie in its own git directory, and would go with it.
// A gitlink that `.gitmodules` does not list has no address, so it stays an empty folder.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { progress } from "../system/cli.ts";
import { namesIn, statOf } from "../system/files.ts";
import { gitFailure, gitList, tryGit } from "../system/git.ts";
import { waitForRemote } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, listed } from "../system/rules/text.ts";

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

/** The paths that are both in `.gitmodules` and in the index. */
export async function listedSubmodules(root: string): Promise<string[]> {
  if (!existsSync(join(root, ".gitmodules"))) return [];
  const { stdout } = await tryGit(root)`config -z --file .gitmodules --get-regexp '^submodule[.].*[.]path$'`;
  const declared = stdout.split("\0").map((entry) => entry.slice(entry.indexOf("\n") + 1));
  const entries = await gitList(root)`ls-files --stage -z`;
  const gitlinks = entries.filter((entry) => entry.startsWith("160000"));
  return declared.filter((path) => gitlinks.some((entry) => entry.endsWith(`\t${path}`)));
}

/** Only those that are not there yet: one that the user has checked out stays where it is. */
export async function initSubmodules(root: string): Promise<void> {
  const missing = (await listedSubmodules(root)).filter((path) => !existsSync(join(root, path, ".git")));
  if (missing.length > 0) progress(`Initialising submodules: ${listed(missing)}`);
  await updateSubmodules(root, missing);
}

/** After the index has changed. Left at their old commits, submodules would count as an edit that undoes the change. */
export async function followSubmodules(root: string): Promise<void> {
  await updateSubmodules(root, await listedSubmodules(root));
}

async function updateSubmodules(root: string, paths: string[]): Promise<void> {
  if (paths.length === 0) return;
  const limit = waitForRemote("the submodules' remotes");
  const result = await tryGit(root, { limit })`submodule update --init --recursive -- ${paths}`;
  if (result.timedOut) {
    const why = `Cannot check out ${listed(paths)}: no answer in ${limit.seconds} s. A person fetches the submodules`;
    throw new CliError(EXIT.person, why, command("git", "-C", root, "submodule", "update", "--init", "--recursive"));
  }
  if (!result.ok) throw gitFailure(result);
}
