// The door for removing a worktree. Only what is provably kept elsewhere is deleted; all the rest moves to the archive.
import { readdirSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { mainRoot, type PlanLocation } from "../../ledger/paths.ts";
import { archiveFolder } from "../../ledger/registry.ts";
import { isLocalState, isOurs } from "../../ledger/rules/own_files.ts";
import { type Checkout, checkoutOf, realPath } from "../../system/checkout.cjs";
import { say } from "../../system/cli.ts";
import { filesAt, haveSameBytes, movePath, statOf } from "../../system/file_tree.ts";
import { gitList } from "../../system/git.ts";
import { branchOf, headOf } from "../../system/head.ts";
import { codeOf } from "../../system/rules/cli_error.ts";
import { listed } from "../../system/rules/text.ts";
import { ignoredPaths } from "../ignored.ts";
import { canBeMadeAgain } from "../made_by_commands.ts";
import { checkedOutSubmodules, hasOwnSubmoduleCommits } from "../submodules.ts";
import { untouchedSinceCheckout } from "../worktree.ts";
import { notKeptIn } from "./proof.ts";
import { keepAutostash, keepCommit, keepStagedVersions } from "./refs.ts";

interface Removal {
  /** A ref that holds the worktree's uncommitted files. */
  keptUnder?: string;
  /** The path in the archive from which the folders for what is saved take their names. */
  archive?: string;
  /** Files that the caller has put in the archive already. */
  archived?: string[];
}

/** Removes a linked worktree and its git directory. Its branch stays. The caller must not need it as a working folder. */
export async function removeWorktree(place: PlanLocation, removal: Removal = {}): Promise<void> {
  const { root } = place;
  const { keptUnder = "HEAD", archive = archiveFolder(place, place.slug), archived = [] } = removal;
  if (branchOf(place) === null) await keepCommit(place, headOf(place));
  await keepAutostash(place, place);
  await keepStagedVersions(place);

  const ignored = await ignoredEntries(place);
  const ignoredFiles = ignored.flatMap(({ files }) => files).filter((path) => !isOurs(path));
  const output = new Set(ignoredFiles.filter(canBeMadeAgain(place)));
  // A folder is a copy only as a whole. Half of one, such as a cloned repository, would be of no use in the archive.
  const remains = ignored.map(({ files }) => files.filter((path) => !output.has(path)));
  const copies = remains.filter((files) => files.every((path) => isCopyOfMain(place, path))).flat();
  const tracked = await keptByGit(place, keptUnder);
  for (const path of [...output, ...copies, ...tracked, ...archived]) {
    removeIfAllowed(() => unlinkSync(join(root, path)));
  }
  removeEmptyFolders(root);

  const going = ignored.filter(({ files }) => files.some((path) => output.has(path))).map(({ entry }) => entry);
  if (going.length > 0) {
    say(`Deleted what the setup or a gate had made in ${listed(going)}`);
  }
  if (statOf(root)) saveTheRest(root, `${archive}-files`, ignored);
  await removeGitDirectory(place, archive);
}

function saveTheRest(root: string, folder: string, ignored: IgnoredEntry[]): void {
  movePath(root, folder);
  const isLeft = (path: string): boolean => !isLocalState(path) && statOf(join(folder, path)) !== undefined;
  const entries = ignored.map(({ entry }) => entry).filter(isLeft);
  const ignoredFiles = new Set(ignored.flatMap(({ files }) => files));
  const kinds = {
    "ignored files": entries.filter((entry) => !entry.endsWith("/")),
    "what no setup or gate made": entries.filter((entry) => entry.endsWith("/")),
    "files whose exact bytes no commit holds": filesAt(folder).filter(
      (path) => isLeft(path) && !ignoredFiles.has(path),
    ),
  };
  for (const [kind, paths] of Object.entries(kinds)) {
    if (paths.length > 0) say(`Saved ${kind} in ${folder}: ${listed(paths, 30)}`);
  }
}

/** A worktree's git directory also holds its submodules' repositories. */
async function removeGitDirectory({ gitDir }: Checkout, archive: string): Promise<void> {
  if (await hasOwnSubmoduleCommits(gitDir)) {
    movePath(join(gitDir, "modules"), `${archive}-submodules`);
    say(`A submodule has commits that are on no remote. Its repository is kept in ${archive}-submodules`);
  }
  rmSync(gitDir, { recursive: true });
}

/** The files that a checkout of `tree` and of its submodules gives back, and the `.git` files that link them. */
async function keptByGit(place: PlanLocation, tree: string): Promise<string[]> {
  const isAsGitWroteIt = untouchedSinceCheckout(place);
  const keptIn = async (prefix: string, commit: string): Promise<string[]> => {
    const checkout = checkoutOf(join(place.root, prefix)) ?? place;
    const tracked = await gitList(checkout.root)`ls-tree -r -z --name-only ${commit}`;
    const files = [".git", ...tracked].filter((path) => statOf(join(checkout.root, path))?.isDirectory() === false);
    const touched = files.filter((path) => path !== ".git" && !isAsGitWroteIt(join(prefix, path)));
    const differing = new Set(await notKeptIn(checkout, commit, touched));
    return files.filter((path) => !differing.has(path)).map((path) => join(prefix, path));
  };
  const kept = [await keptIn("", tree)];
  for (const submodule of await checkedOutSubmodules(place.root)) kept.push(await keptIn(submodule, "HEAD"));
  return kept.flat();
}

interface IgnoredEntry {
  /** A file, or a folder that is ignored as a whole. */
  entry: string;
  files: string[];
}

async function ignoredEntries({ root }: Checkout): Promise<IgnoredEntry[]> {
  const entries: string[][] = [];
  for (const prefix of ["", ...(await checkedOutSubmodules(root))]) {
    entries.push((await ignoredPaths(join(root, prefix))).map((path) => join(prefix, path)));
  }
  return entries.flat().map((entry) => ({ entry, files: filesAt(root, entry) }));
}

function isCopyOfMain(place: PlanLocation, path: string): boolean {
  const main = mainRoot(place);
  if (main === undefined) return false;
  // A link in the main checkout may lead to this very file.
  const isSameFile = realPath(dirname(join(main, path))) === dirname(join(place.root, path));
  return !isSameFile && haveSameBytes(join(place.root, path), join(main, path));
}

function removeEmptyFolders(folder: string): void {
  for (const entry of readdirSync(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    // A name that is not UTF-8 cannot be looked up again. That folder stays, and is saved.
    if (entry.isDirectory() && statOf(path) && entry.name !== ".git") removeEmptyFolders(path);
  }
  removeIfAllowed(() => rmdirSync(folder));
}

/** What cannot be removed, such as a folder that is not empty or a file in a read-only one, is saved with the rest. */
function removeIfAllowed(remove: () => void): void {
  try {
    remove();
  } catch (error) {
    if (!["ENOTEMPTY", "ENOENT", "EACCES", "EPERM"].includes(codeOf(error) ?? "")) throw error;
  }
}
