// Puts a tree's files into a repository of its own, which borrows the user's objects, refs and git settings.
// It is no worktree of theirs, so `git worktree list` does not show it, and what a gate does to git stays in it.
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Checkout, checkoutOf } from "../../system/checkout.cjs";
import { commitOf, git, gitLine, gitList } from "../../system/git.ts";
import { listedSubmodules } from "../../worktree/submodules.ts";

const NO_HOOKS = ["-c", "core.hooksPath=/dev/null"];
const BORROWED_FILES = ["shallow", "info/exclude", "info/attributes"];

/**
 * A commit becomes HEAD. A bare tree is staged on top of the source's HEAD, as it is in the worktree while gates run.
 * Returns the paths of its files, those of its submodules too.
 */
export async function placeTree(source: Checkout, folder: string, treeish: string): Promise<string[]> {
  const object = await gitLine(source.root)`rev-parse --verify --end-of-options ${treeish}`;
  const head = (await commitOf(source.root, object)) ?? (await gitLine(source.root)`rev-parse HEAD`);
  await borrowRepository(source, folder, head);
  await git(folder)`${NO_HOOKS} read-tree --reset -u --no-recurse-submodules ${object}`;

  const paths: string[] = [];
  for (const entry of await gitList(folder)`ls-files --stage -z`) {
    const [mode, commit = ""] = entry.split(" ", 2);
    const path = entry.slice(entry.indexOf("\t") + 1);
    const inside = mode === "160000" ? await placeSubmodule(source, folder, path, commit) : [];
    if (inside.length === 0) paths.push(path);
    for (const file of inside) paths.push(`${path}/${file}`);
  }
  return paths;
}

async function borrowRepository({ root, commonDir }: Checkout, folder: string, head: string): Promise<void> {
  const gitDir = join(folder, ".git");
  const objectFormat = head.length === 64 ? "sha256" : "sha1";
  // What an earlier run did to git goes. The index stays, since it spares writing the files that are right already.
  for (const name of ["refs", "config", "hooks", "index.lock", ...BORROWED_FILES]) {
    rmSync(join(gitDir, name), { recursive: true, force: true });
  }
  for (const name of ["refs", "info", "objects/info"]) mkdirSync(join(gitDir, name), { recursive: true });
  for (const name of BORROWED_FILES.filter((file) => existsSync(join(commonDir, file)))) {
    copyFileSync(join(commonDir, name), join(gitDir, name));
  }
  const refs = await git(root)`for-each-ref '--format=%(objectname) %(refname)' refs/heads refs/tags refs/remotes`;
  writeFileSync(join(gitDir, "packed-refs"), refs);
  writeFileSync(join(gitDir, "objects/info/alternates"), `${join(commonDir, "objects")}\n`);
  writeFileSync(join(gitDir, "HEAD"), `${head}\n`);
  writeFileSync(join(gitDir, "config"), configText(commonDir, objectFormat));
}

/** The user's settings bring their filters and remotes. What follows them overrides what is true only of their checkout. */
function configText(commonDir: string, objectFormat: string): string {
  return `[include]
  path = ${JSON.stringify(join(commonDir, "config"))}
[core]
  repositoryFormatVersion = ${objectFormat === "sha1" ? 0 : 1}
  bare = false
  worktree = ..
  sparseCheckout = false
  fsmonitor = false
  ignoreStat = false
  splitIndex = false
[gc]
  auto = 0
[lfs]
  storage = ${JSON.stringify(join(commonDir, "lfs"))}
${objectFormat === "sha1" ? "" : `[extensions]\n  objectFormat = ${objectFormat}\n`}`;
}

/** From the user's copy of the submodule where that has the commit, which needs no network and may not be pushed yet. */
async function placeSubmodule(source: Checkout, folder: string, path: string, commit: string): Promise<string[]> {
  if (!(await listedSubmodules(folder)).includes(path)) return [];
  const theirs = checkoutOf(join(source.root, path));
  const here = join(folder, path);
  if (theirs && theirs.root !== source.root && (await commitOf(theirs.root, commit))) {
    if (checkoutOf(here)?.gitDir !== join(here, ".git")) rmSync(join(here, ".git"), { force: true });
    return placeTree(theirs, here, commit);
  }
  await git(folder)`${NO_HOOKS} submodule update --init --recursive --force -- ${path}`;
  return gitList(here)`ls-files -z --recurse-submodules`;
}
