// Gives a plan its checkout and files back, keeping a copy of whatever it has to replace.
import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { backupOf, planLocationOf, requireCheckout } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { findLedger, unreadableLedgerError } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { git } from "../system/git.ts";
import { commitOf } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { addWorktree, checkoutOfBranch, worktreesFolder } from "../worktree/worktree.ts";

/** The checkout that holds the plan's branch. If none does, a new worktree, in which the setup is due. */
export async function checkoutFor(checkout: Checkout, ledger: Ledger, remote?: string): Promise<Checkout> {
  const { branch, slug } = ledger;
  if (branch === null) return checkout;
  const holder = await checkoutOfBranch(checkout, branch);
  if (holder && existsSync(join(holder, ".git"))) {
    const held = requireCheckout(holder);
    const other = planLocationOf(held)?.slug ?? slug;
    if (other === slug) return held;
    throw new CliError(
      EXIT.refused,
      `Cannot resume ${slug}: ${holder} holds its branch, and runs plan ${other}`,
      `${command("cd", holder)} && dev-loop status`,
    );
  }
  if (holder) await git(checkout.root)`worktree remove --force --force ${holder}`;
  const isFree = (folder: string): boolean => !existsSync(folder) && existsSync(dirname(folder));
  const folder = isFree(ledger.worktree) ? ledger.worktree : join(worktreesFolder(checkout), slug);
  const start = (await commitOf(checkout.root, `refs/heads/${branch}`)) ? undefined : (remote ?? ledger.head);
  ledger.preparing = true;
  return addWorktree(checkout, folder, branch, start);
}

/** Before a ledger is written over a file that is not a sound ledger of ours. */
export async function keepUnreadable(checkout: Checkout, slug: string): Promise<void> {
  const path = join(checkout.root, LEDGER);
  const found = findLedger(path);
  if (!found || found.kind === "ours") return;
  if (found.kind === "newer") throw unreadableLedgerError(path, found);
  // What is not even JSON is our own ledger, damaged, if this checkout is ours.
  if (found.kind === "foreign" && (!planLocationOf(checkout) || !found.why.startsWith("it is not JSON"))) {
    throw new CliError(
      EXIT.refused,
      `Cannot resume ${slug}: ${path} belongs to another tool (${found.why}); move it away`,
      `${command("mv", "-n", path, `${path}.other`)} && dev-loop resume`,
    );
  }
  const copy = join(backupOf({ ...checkout, slug }).folder, `ledger.damaged-${Date.now()}.json`);
  await writeAtomically(copy, readIfExists(path) ?? "");
  say(`The damaged ledger is kept at ${copy}`);
}
