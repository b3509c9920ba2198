// Finds the plans' worktrees again after they, or the repository, were moved, copied or pruned.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { followSubmodules } from "../gates/prepare_checkout.ts";
import { plansOf } from "../ledger/find_plan.ts";
import { mainRoot, requireCheckout, slugFile, slugIn } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { soundLedgerIn } from "../ledger/store.ts";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { writeAtomically } from "../system/files.ts";
import { commitOf, git } from "../system/git.ts";
import { checkoutAt, isInPlace, linkOf, recordedWorktrees, repositoryOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { linkWorktree, registerAgain } from "../worktree/safekeeping/links.ts";
import { checkoutOfBranch, isOwnBranch, markAsMadeByUs, worktreesFolder } from "../worktree/worktree.ts";

const SEARCH_DEPTH = 3;
const MAX_FOLDERS_SEARCHED = 3000;

/** Where `resume` works from: this checkout, or its repository's where this one's link is broken. */
export function startingPoint(): Checkout {
  const here = checkoutOf(process.cwd()) ?? requireCheckout();
  if (linkOf(here) === "sound") return here;
  const commonDir = repositoryOf(here);
  if (linkOf(here) === "copy" && commonDir === here.commonDir) throw spareCopyError(here);
  if (commonDir) return checkoutAt(dirname(commonDir)) ?? { root: commonDir, gitDir: commonDir, commonDir };
  const why = `Cannot resume here: this worktree's repository is no longer at ${dirname(dirname(here.gitDir))}`;
  const task = "A person runs `dev-loop resume` in the repository's main checkout, wherever that is now";
  throw new CliError(EXIT.person, `${why}. ${task}`, command("cat", join(here.root, ".git")));
}

/** Such a copy has no repository of its own, so whatever `resume` did would be done to the original. */
function spareCopyError(copy: Checkout): CliError {
  const original = recordedWorktrees(copy).find(({ gitDir }) => gitDir === copy.gitDir)?.root ?? copy.commonDir;
  const why = `Cannot resume here: this is a copy of the worktree ${original}, and has no repository of its own`;
  const task = "A person goes on in the original, or runs `dev-loop resume` in the repository's copy if there is one";
  return new CliError(EXIT.person, `${why}. ${task}`, `${command("cd", original)} && dev-loop status`);
}

export async function reconnectWorktrees(checkout: Checkout): Promise<void> {
  for (const lost of recordedWorktrees(checkout).filter((worktree) => slugIn(worktree) && !isInPlace(worktree))) {
    const hasSameId = ({ gitDir }: Checkout): boolean => basename(gitDir) === basename(lost.gitDir);
    const found = strayFolders(checkout, lost.root).find(hasSameId);
    if (!found) continue;
    await linkWorktree({ ...lost, root: found.root });
    say(`Reconnected the worktree ${found.root}.`);
  }
  for (const { place, ledgerFiles } of plansOf(checkout)) {
    const ledger = !place && soundLedgerIn(...ledgerFiles);
    if (ledger) await takeBackPruned(checkout, ledger);
  }
}

async function takeBackPruned(checkout: Checkout, ledger: Ledger): Promise<void> {
  const { branch, slug } = ledger;
  if (branch === null || (await checkoutOfBranch(checkout, branch))) return;
  const holdsPlan = (folder: Checkout): boolean => (ledgerIn(folder)?.slug ?? basename(folder.gitDir)) === slug;
  const pruned = strayFolders(checkout, ledger.worktree).find(holdsPlan);
  if (!pruned) return;

  if (!(await commitOf(checkout.root, `refs/heads/${branch}`))) {
    await git(checkout.root)`branch ${branch} ${ledger.head}`;
  }
  const worktree = await registerAgain({ ...checkout, slug }, pruned.root, branch);
  if (isOwnBranch(ledger)) markAsMadeByUs(worktree);
  await writeAtomically(slugFile(worktree), `${slug}\n`);
  await followSubmodules(worktree.root);
  say(`Took back the worktree ${worktree.root}, which git had pruned. Its files are as you left them.`);
  say(`It is on ${branch}. If you had another branch checked out there, its files now show as edits.`);
}

/** The folders nearby that were worktrees of this repository, and that no git directory of it has on record. */
function strayFolders(checkout: Checkout, lastSeen: string): Checkout[] {
  const home = mainRoot(checkout) ?? dirname(checkout.commonDir);
  const likeliest = [checkoutOf(process.cwd())?.root ?? home, lastSeen];
  const parents = [worktreesFolder(checkout), dirname(lastSeen), home, dirname(home)];
  const isStray = (folder: Checkout): boolean => {
    const link = linkOf(folder);
    const isSpareCopy = link === "copy" && folder.commonDir === checkout.commonDir;
    if (link === "sound" || isSpareCopy) return false;
    if (repositoryOf(folder) === checkout.commonDir || cameAlong(folder, checkout, lastSeen)) return true;
    // A worktree outside a repository that has moved cannot tell whose it is. Only our records can.
    return link === "cut" && [folder.root, ledgerIn(folder)?.worktree].includes(lastSeen);
  };
  return [...likeliest, ...foldersBelow(parents)].flatMap((folder) => checkoutAt(folder) ?? []).filter(isStray);
}

/** Whether a folder around both was moved or copied, so that this one lies to the repository as the worktree did. */
function cameAlong({ root, gitDir }: Checkout, { commonDir }: Checkout, lastSeen: string): boolean {
  const formerRepository = dirname(dirname(gitDir));
  return formerRepository !== commonDir && relative(formerRepository, lastSeen) === relative(commonDir, root);
}

function ledgerIn({ root }: Checkout): Ledger | undefined {
  return soundLedgerIn(join(root, LEDGER));
}

/** Nearest first. It enters no hidden folder, no `node_modules` and no other checkout. */
function foldersBelow(parents: string[]): string[] {
  const found: string[] = [];
  let level = parents;
  for (let depth = 0; depth < SEARCH_DEPTH && found.length < MAX_FOLDERS_SEARCHED; depth++) {
    const children = level.flatMap(subfoldersOf).slice(0, MAX_FOLDERS_SEARCHED);
    found.push(...children);
    level = children.filter((folder) => !existsSync(join(folder, ".git")));
  }
  return found;
}

function subfoldersOf(parent: string): string[] {
  try {
    const folders = readdirSync(parent, { withFileTypes: true }).filter((entry) => entry.isDirectory());
    return folders.filter(({ name }) => !/^\.|^node_modules$/.test(name)).map(({ name }) => join(parent, name));
  } catch {
    return []; // It is gone, or not ours to read.
  }
}
