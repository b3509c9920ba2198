// Gives a plan its checkout again, after the worktree or the repository was moved, copied, pruned or lost.
// A worktree that may only be out of reach is never replaced without asking.
import { existsSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { worktreeParent } from "../init/choose_location.ts";
import { carryClaudeSettings } from "../init/claude_settings.ts";
import { mainRoot, type PlanLocation, planLocationOf, requireCheckout, slugIn } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { freeName, soundLedgerIn } from "../ledger/store.ts";
import { readProjectSettings } from "../plan/inputs.ts";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { copyPath, namesIn } from "../system/files.ts";
import { commitOf } from "../system/git.ts";
import { branchOf, checkoutAt, isInPlace, linkOf, recordedWorktrees, repositoryOf } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { linkWorktree, setGitDirectoryAside } from "../worktree/safekeeping/links.ts";
import { hasOwnSubmoduleCommits } from "../worktree/submodules.ts";
import { addWorktree, checkoutOfBranch, pathInside, worktreesFolder } from "../worktree/worktree.ts";

/** Where `resume` works from: this checkout, or its repository's where this one's link is broken. */
export function startingPoint(): Checkout {
  const here = checkoutOf(process.cwd()) ?? requireCheckout();
  if (linkOf(here) === "sound") return here;
  const commonDir = repositoryOf(here);
  if (linkOf(here) === "copy" && commonDir === here.commonDir) {
    // It has no repository of its own, so whatever `resume` did would be done to the original.
    const why = "Cannot resume here: this is a copy of the worktree alone. A person goes on in the original";
    throw new CliError(EXIT.person, why, "git worktree list");
  }
  if (commonDir) return checkoutAt(dirname(commonDir)) ?? { root: commonDir, gitDir: commonDir, commonDir };
  const why = `Cannot resume here: this worktree's repository is no longer at ${dirname(dirname(here.gitDir))}`;
  const task = "A person runs `dev-loop resume` in the repository's main checkout, wherever that is now";
  throw new CliError(EXIT.person, `${why}. ${task}`, command("cat", join(here.root, ".git")));
}

export async function reconnectWorktrees(checkout: Checkout): Promise<void> {
  for (const lost of recordedWorktrees(checkout).filter((worktree) => slugIn(worktree) && !isInPlace(worktree))) {
    const hasSameId = ({ gitDir }: Checkout): boolean => basename(gitDir) === basename(lost.gitDir);
    const found = strayFolders(checkout, lost.root).find(hasSameId);
    if (!found) continue;
    await linkWorktree({ ...lost, root: found.root });
    say(`Reconnected the worktree ${found.root}.`);
  }
}

/**
 * The folders that were worktrees of this repository, and that no git directory of it has on record.
 * It looks only where worktrees are kept. For one that was moved elsewhere, a person runs `resume` inside it.
 */
function strayFolders(checkout: Checkout, lastSeen: string): Checkout[] {
  const home = mainRoot(checkout) ?? dirname(checkout.commonDir);
  const folders = [
    checkoutOf(process.cwd())?.root ?? home,
    lastSeen,
    // The repository may have moved with its worktrees, inside it or in a folder beside it.
    ...[home, dirname(home)].map((parent) => join(parent, basename(dirname(lastSeen)), basename(lastSeen))),
    ...[worktreesFolder(checkout), dirname(lastSeen)].flatMap((parent) =>
      namesIn(parent).map((name) => join(parent, name)),
    ),
  ];
  const isStray = (folder: Checkout): boolean => {
    const link = linkOf(folder);
    const isSpareCopy = link === "copy" && folder.commonDir === checkout.commonDir;
    if (link === "sound" || isSpareCopy) return false;
    if (repositoryOf(folder) === checkout.commonDir || cameAlong(folder, checkout, lastSeen)) return true;
    // A worktree outside a repository that has moved cannot tell whose it is. Only our records can.
    return link === "cut" && [folder.root, soundLedgerIn(join(folder.root, LEDGER))?.worktree].includes(lastSeen);
  };
  return folders.flatMap((folder) => checkoutAt(folder) ?? []).filter(isStray);
}

/** Whether a folder around both was moved or copied, so that this one lies to the repository as the worktree did. */
function cameAlong({ root, gitDir }: Checkout, { commonDir }: Checkout, lastSeen: string): boolean {
  const formerRepository = dirname(dirname(gitDir));
  return formerRepository !== commonDir && relative(formerRepository, lastSeen) === relative(commonDir, root);
}

interface Options {
  /** The branch's ref, where only the remote has it. */
  remote?: string;
  /** The person says that the old worktree is not coming back. */
  recreate?: boolean;
}

/** The checkout that holds the plan's branch. If none does, a new worktree, in which the setup is due. */
export async function checkoutFor(checkout: Checkout, ledger: Ledger, options: Options): Promise<Checkout> {
  const { branch, slug } = ledger;
  if (branch === null) return checkout;
  const wasThePlans = (worktree: Checkout): boolean => slugIn(worktree) === slug || branchOf(worktree) === branch;
  const lost = recordedWorktrees(checkout).find((worktree) => wasThePlans(worktree) && !isInPlace(worktree));
  const oldGitDir = lost && (await giveUp({ ...checkout, slug }, lost, options));

  const holder = await checkoutOfBranch(checkout, branch);
  if (holder) return requireFree(requireCheckout(holder), slug);
  const hasBranch = await commitOf(checkout.root, `refs/heads/${branch}`);
  const start = hasBranch ? undefined : (options.remote ?? ledger.head);
  const pruned = lost ? undefined : strayFolders(checkout, ledger.worktree).find(({ root }) => basename(root) === slug);
  if (pruned) say(`Git has pruned the worktree ${pruned.root}. It stays, with any uncommitted edits.`);
  const made = await addWorktree(checkout, await folderFor(checkout, ledger), branch, start);
  // The branch may refer to submodule commits that only the old repositories have.
  if (oldGitDir && existsSync(join(oldGitDir, "modules"))) {
    copyPath(join(oldGitDir, "modules"), join(made.gitDir, "modules"));
  }
  await carryClaudeSettings(checkout, made);
  ledger.preparing = true;
  return made;
}

/** Returns where the lost worktree's git directory is kept. */
async function giveUp(place: PlanLocation, lost: Checkout, { recreate }: Options): Promise<string> {
  const other = checkoutAt(lost.root);
  const isAnotherCopys = other !== undefined && linkOf(other) === "sound";
  const doubt = isAnotherCopys || recreate ? undefined : await reasonToAsk(place, lost);
  if (doubt) {
    const message = [
      `Cannot resume ${place.slug}: its worktree is not at ${lost.root}, and ${doubt}.`,
      "A person connects its drive, or runs `dev-loop resume` inside it if it was moved.",
      "If it is gone for good, --recreate makes a new one, and keeps what git has of the old.",
    ].join(" ");
    throw new CliError(EXIT.person, message, command("dev-loop", "resume", place.slug, "--recreate"));
  }
  const kept = await setGitDirectoryAside(place, lost);
  say(`This repository has no worktree at ${lost.root} any more. Its uncommitted edits stay wherever it is.`);
  say(`Its git directory is kept in ${kept}`);
  return kept;
}

async function reasonToAsk(checkout: Checkout, lost: Checkout): Promise<string | undefined> {
  const { root, gitDir } = lost;
  if (existsSync(join(gitDir, "locked"))) return "it is locked";
  const isInRepository = pathInside({ ...checkout, root: dirname(checkout.commonDir) }, root) !== undefined;
  if (!isInRepository) return "it lay outside the repository";
  if (await hasOwnSubmoduleCommits(gitDir)) return "its submodules have commits that are on no remote";
  return undefined;
}

function requireFree(holder: Checkout, slug: string): Checkout {
  const other = planLocationOf(holder)?.slug ?? slug;
  if (other === slug) return holder;
  const why = `Cannot resume ${slug}: ${holder.root} holds its branch, and runs plan ${other}`;
  throw new CliError(EXIT.refused, why, `${command("cd", holder.root)} && dev-loop status`);
}

/** Where it was, unless that is taken, gone, or inside another copy of the repository. */
async function folderFor(checkout: Checkout, { worktree, slug }: Ledger): Promise<string> {
  const around = checkoutOf(dirname(worktree))?.commonDir ?? checkout.commonDir;
  const isUsable = worktree !== "" && !existsSync(worktree) && existsSync(dirname(worktree));
  if (isUsable && around === checkout.commonDir) return worktree;
  const settings = settingsFrom((await readProjectSettings(checkout.root)) ?? {});
  const parent = (await worktreeParent(checkout, settings)) ?? worktreesFolder(checkout);
  return freeName(join(parent, slug), existsSync);
}
