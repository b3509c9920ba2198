// Gives a plan a checkout again. A worktree that may only be out of reach is never replaced without asking.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { worktreeParent } from "../init/choose_location.ts";
import { carryClaudeSettings } from "../init/claude_settings.ts";
import { type PlanLocation, planLocationOf, requireCheckout, slugIn } from "../ledger/paths.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { freeName } from "../ledger/store.ts";
import { readProjectSettings } from "../plan/inputs.ts";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { copyPath } from "../system/files.ts";
import { commitOf } from "../system/git.ts";
import { branchOf, checkoutAt, isInPlace, linkOf, recordedWorktrees } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { setGitDirectoryAside } from "../worktree/safekeeping/links.ts";
import { hasOwnSubmoduleCommits } from "../worktree/submodules.ts";
import { addWorktree, checkoutOfBranch, hasLostItsFolder, pathInside, worktreesFolder } from "../worktree/worktree.ts";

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
  const isOriginals = other !== undefined && linkOf(other) === "sound";
  const doubt = isOriginals || recreate ? undefined : await reasonToAsk(place, lost);
  if (doubt) {
    const message = [
      `Cannot resume ${place.slug}: its worktree is not at ${lost.root}, and ${doubt}.`,
      "A person connects its drive, or runs `dev-loop resume` inside it if it was moved.",
      "If it is gone for good, --recreate makes a new one, and keeps what git has of the old.",
    ].join(" ");
    throw new CliError(EXIT.person, message, command("dev-loop", "resume", place.slug, "--recreate"));
  }
  const kept = await setGitDirectoryAside(place, lost);
  if (isOriginals) {
    say(`${lost.root} belongs to another copy of the repository. It stays as it is, with its uncommitted edits.`);
  } else {
    say(`The worktree ${lost.root} is gone. If you moved it, its uncommitted edits are still in it.`);
    say(`Its git directory is kept in ${kept}`);
  }
  return kept;
}

async function reasonToAsk(checkout: Checkout, lost: Checkout): Promise<string | undefined> {
  const { root, gitDir } = lost;
  if (existsSync(join(gitDir, "locked"))) return "it is locked";
  const isInRepository = pathInside({ ...checkout, root: dirname(checkout.commonDir) }, root) !== undefined;
  if (!isInRepository && hasLostItsFolder(lost)) return "the folder around it is missing too";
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
