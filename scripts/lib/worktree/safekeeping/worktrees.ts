// The door for removing a worktree. Only what can be had again is deleted; all the rest moves to the archive.
import { readdirSync, rmdirSync, rmSync, unlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { mainRoot, type PlanLocation } from "../../ledger/paths.ts";
import { isLocalState, isOurs } from "../../ledger/rules/own_files.ts";
import { archiveFolder } from "../../ledger/store.ts";
import { checkoutOf, realPath } from "../../system/checkout.cjs";
import { say } from "../../system/cli.ts";
import { filesAt, haveSameBytes, movePath, namesIn, readIfExists, statOf } from "../../system/files.ts";
import { gitList, tryGit } from "../../system/git.ts";
import { branchOf, headOf } from "../../system/head.ts";
import { codeOf } from "../../system/rules/cli_error.ts";
import { listed } from "../../system/rules/text.ts";
import { isFilledByTool } from "../../toolchains/ecosystems.ts";
import { filesPutInto, ignoredPaths } from "../ignored.ts";
import { hasOwnSubmoduleCommits } from "../submodules.ts";
import { foldersAbove, notKeptIn } from "./files.ts";
import { keepAutostash, keepCommit, keepStagedVersions } from "./refs.ts";

/** How a `CACHEDIR.TAG` begins: https://bford.info/cachedir/ */
const CACHE_SIGNATURE = "Signature: 8a477f597d28d172789f06886806bc55";

interface Removal {
  /** A ref that holds the worktree's uncommitted files. */
  keptUnder?: string;
  /** The path in the archive from which the folders for what is saved take their names. */
  archive?: string;
  /** Files that the caller has put in the archive already. */
  archived?: string[];
  /** A folder in which the setup and the gates have run too, and nobody has worked. */
  cleanCheckout?: string;
}

interface IgnoredEntry {
  /** A file, or a folder that is ignored as a whole. */
  entry: string;
  files: string[];
}

/** Removes a linked worktree and its git directory. Its branch stays. The caller must not need it as a working folder. */
export async function removeWorktree(place: PlanLocation, removal: Removal = {}): Promise<void> {
  const { root, gitDir } = place;
  const { keptUnder = "HEAD", archive = archiveFolder(place, place.slug), archived = [] } = removal;
  if (branchOf(place) === null) await keepCommit(place, headOf(place));
  await keepAutostash(place, place);
  await keepStagedVersions(place);

  const tracked = await gitList(root)`ls-files -z --recurse-submodules`;
  const caches = removeCaches(root, new Set(tracked.flatMap(foldersAbove)));
  if (caches.length > 0) say(`Deleted installed packages and caches: ${listed(caches, 5)}`);

  const ignored: IgnoredEntry[] = [];
  const inGit: string[][] = [];
  for (const prefix of ["", ...(await checkedOutSubmodules(root))]) {
    const entries = (await ignoredPaths(join(root, prefix))).map((path) => join(prefix, path));
    for (const entry of entries) ignored.push({ entry, files: filesAt(root, entry) });
    inGit.push(await keptByGit(place, prefix, prefix ? "HEAD" : keptUnder));
  }
  const made = await madeAlikeIn(removal.cleanCheckout, root, ignored);
  // A folder is a copy only as a whole. Half of one, such as a database's, would be of no use in the archive.
  const remains = ignored.map(({ files }) => files.filter((path) => !made.has(path)));
  const copies = remains.filter((files) => files.every((path) => hasCopyIn(mainRoot(place), root, path))).flat();
  for (const path of [...made, ...copies, ...inGit.flat(), ...archived]) {
    removeIfAllowed(() => unlinkSync(join(root, path)));
  }
  removeEmptyFolders(root);

  if (statOf(root)) saveTheRest(root, `${archive}-files`, ignored);
  if (await hasOwnSubmoduleCommits(gitDir)) {
    movePath(join(gitDir, "modules"), `${archive}-submodules`);
    say(`A submodule has commits that are on no remote. Its repository is kept in ${archive}-submodules`);
  }
  rmSync(gitDir, { recursive: true });
}

/** Removes the folders that a tool fills, unless they hold a tracked file, and returns them. It never lists their files. */
function removeCaches(root: string, trackedFolders: Set<string>, parent = ""): string[] {
  const names = namesIn(join(root, parent));
  return names.flatMap((name) => {
    const path = join(parent, name);
    if (name === ".git" || !statOf(join(root, path))?.isDirectory()) return [];
    const isCache =
      isFilledByTool(name, names) || readIfExists(join(root, path, "CACHEDIR.TAG"))?.startsWith(CACHE_SIGNATURE);
    if (!isCache || trackedFolders.has(path)) return removeCaches(root, trackedFolders, path);
    removeIfAllowed(() => rmSync(join(root, path), { recursive: true }));
    return [path];
  });
}

/** The ignored files that commands made with the same bytes in the clean checkout. A repository is never taken apart. */
async function madeAlikeIn(clean: string | undefined, root: string, ignored: IgnoredEntry[]): Promise<Set<string>> {
  if (clean === undefined || !statOf(join(clean, ".git", "index"))) return new Set();
  const putThere = await filesPutInto(clean);
  const plain = ignored.filter(({ files }) => !files.some((path) => path.includes("/.git/")));
  const files = plain.flatMap((entry) => entry.files);
  return new Set(files.filter((path) => !isOurs(path) && !putThere.has(path) && hasCopyIn(clean, root, path)));
}

function saveTheRest(root: string, folder: string, ignored: IgnoredEntry[]): void {
  movePath(root, folder);
  const saved = filesAt(folder);
  const ignoredFiles = new Set(ignored.flatMap(({ files }) => files));
  const names = [...saved.filter((path) => !ignoredFiles.has(path)), ...ignored.map(({ entry }) => entry)];
  const shown = names.filter((path) => !isLocalState(path) && statOf(join(folder, path)));
  if (shown.length === 0) return;
  say(`Saved files that no commit holds in ${folder}: ${listed(shown, 30)}`);
  const bytes = saved.reduce((sum, path) => sum + (statOf(join(folder, path))?.size ?? 0), 0);
  const size = bytes < 1e6 ? `${Math.ceil(bytes / 1e3)} kB` : `${Math.round(bytes / 1e6)} MB`;
  say(`That folder holds ${size}. Delete it once you need none of it.`);
}

/** Nested ones too. With a `.git` folder in place of a file, a submodule is a repository of its own, and is left out. */
async function checkedOutSubmodules(root: string): Promise<string[]> {
  const { stdout } = await tryGit(root)`submodule foreach --quiet --recursive ${'printf "%s\\0" "$displaypath"'}`;
  return stdout.split("\0").filter((path) => path && statOf(join(root, path, ".git"))?.isFile());
}

/** The files that `commit` gives back, and the `.git` file that links to git. `prefix` is a submodule's path, or empty. */
async function keptByGit(place: PlanLocation, prefix: string, commit: string): Promise<string[]> {
  const checkout = checkoutOf(join(place.root, prefix)) ?? place;
  const files = await gitList(checkout.root)`ls-tree -r -z --name-only ${commit}`;
  const onDisk = files.filter((path) => statOf(join(checkout.root, path))?.isDirectory() === false);
  // Most are in the main checkout too, which spares writing them out to compare.
  const unsure = onDisk.filter((path) => !hasCopyIn(mainRoot(place), place.root, join(prefix, path)));
  const differing = new Set(await notKeptIn(checkout, commit, unsure));
  return [".git", ...onDisk].filter((path) => !differing.has(path)).map((path) => join(prefix, path));
}

function hasCopyIn(other: string | undefined, root: string, path: string): boolean {
  if (other === undefined || !haveSameBytes(join(root, path), join(other, path))) return false;
  // A link in the other checkout may lead to this very file.
  return realPath(dirname(join(other, path))) !== dirname(join(root, path));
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
