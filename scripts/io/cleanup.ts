// Ends a plan's life: archives the ledger, and removes the worktree if dev-loop made it, after saving what it alone holds.
import { cpSync, existsSync, lstatSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listed } from "../rules/text.ts";
import { say } from "./cli.ts";
import { commitOf, git, gitLine, gitList, tryGit } from "./git.ts";
import { branchOf } from "./head.ts";
import type { Work } from "./ledger.ts";
import { keepRef } from "./park.ts";
import { LEDGER, madeFile, mainRoot, SCRATCH } from "./places.ts";
import { keepHandEdit } from "./plan_file.ts";
import { archive, archiveFolder } from "./registry.ts";
import { workingTree } from "./tree.ts";

/** Ignored folders that an install or a build makes again. */
const REBUILT =
  /^(?:node_modules|target|dist|build|_build|deps|obj|coverage|\.?venv|__pycache__|.+\.egg-info|\.(?:tox|nox|gradle|next|nuxt|turbo|nx|\w*cache))$/;

export function isOurs(work: Work): boolean {
  return existsSync(madeFile(work));
}

/** Commits the working files under a ref that also keeps the branch and a detached HEAD alive. */
export async function recoveryRef(work: Work): Promise<string> {
  const { root, ledger } = work;
  const { hash } = await workingTree(work, true);
  const tips = [await commitOf(root, "HEAD"), await commitOf(root, `refs/heads/${ledger.branch}`)];
  const parents = [...new Set(tips)].flatMap((tip) => (tip ? ["-p", tip] : []));
  const message = `Discarded plan ${ledger.slug}, with its uncommitted work`;
  return keepRef(
    work,
    "discarded",
    await gitLine(root, ["commit-tree", "--no-gpg-sign", ...parents, "-m", message, hash || "HEAD^{tree}"]),
  );
}

/** Returns the folder to go to, if the checkout is gone. */
export async function cleanUp(work: Work): Promise<string | undefined> {
  const { root, ledger, commonDir } = work;
  const [folder, home, branch] = [archiveFolder(work, work.slug), mainRoot(work) ?? commonDir, branchOf(work)];
  const stays = isOurs(work) ? await reasonToKeep(work) : "dev-loop did not make it";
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
  await git(home, ["worktree", "remove", "--force", root]);
  const ownBranch = /^dev-loop[/-]/.test(ledger.branch ?? "") && [ledger.branch, null].includes(branch);
  const deleted = ownBranch && (await tryGit(home, ["branch", "-D", ledger.branch ?? ""])).ok;
  say(
    `Removed the worktree ${root}${deleted ? ` and the branch ${ledger.branch}` : ""}. If you are in it, cd to ${home}`,
  );
  return home;
}

/** What no ref of this repository can keep: another repository's files, or a submodule's own commits. */
async function reasonToKeep(work: Work): Promise<string | undefined> {
  if (existsSync(join(work.gitDir, "locked"))) return "it is locked";
  const { trouble, unseen } = await workingTree(work, true);
  if (trouble && !trouble.why.startsWith("conflicts")) return trouble.why;
  if (unseen.length > 0) return `git is told not to look at ${listed(unseen)}`;
  const unpushed = "git rev-list -1 HEAD --branches --not --remotes --tags";
  const { stdout } = await tryGit(work.root, ["submodule", "foreach", "--quiet", "--recursive", unpushed]);
  return stdout.trim() ? "a submodule has commits that exist nowhere else" : undefined;
}

/** Git lists a folder that ignores itself, as caches and virtual environments do, entry by entry. */
function rebuiltFolder(path: string): string | undefined {
  const folder = path.endsWith("/") && REBUILT.test(basename(path)) ? path : `${dirname(path)}/`;
  return folder === path || /^\.?venv$|^\.\w*cache$|^\.[tn]ox$/.test(basename(folder)) ? folder : undefined;
}

async function saveIgnored(work: Work, folder: string): Promise<string[]> {
  const { root } = work;
  const entries = await gitList(root, [
    "status",
    "--porcelain",
    "-z",
    "--no-renames",
    "--untracked-files=all",
    "--ignored=matching",
  ]);
  const ignored = entries.filter((entry) => entry.startsWith("!! ")).map((entry) => entry.slice(3));
  const rebuilt = ignored.filter((path) => rebuiltFolder(path) !== undefined);
  if (rebuilt.length > 0)
    say(
      `Going with the worktree, since a build makes them again: ${listed([...new Set(rebuilt.flatMap((path) => rebuiltFolder(path) ?? []))])}`,
    );

  const isCopy = (path: string): boolean => {
    const [ours, theirs] = [join(root, path), join(mainRoot(work) ?? "", path)];
    const areFiles = [ours, theirs].every((file) => lstatSync(file, { throwIfNoEntry: false })?.isFile());
    return areFiles && readFileSync(ours).equals(readFileSync(theirs));
  };
  const precious = ignored.filter((path) => !rebuilt.includes(path) && path !== LEDGER && !isCopy(path));
  // Sockets and pipes hold nothing, and cannot be copied.
  const filter = (path: string): boolean => !(lstatSync(path).isSocket() || lstatSync(path).isFIFO());
  for (const path of precious)
    cpSync(join(root, path), join(folder, path), { recursive: true, verbatimSymlinks: true, filter });
  return precious.filter((path) => path !== `${SCRATCH}/`);
}
