// Creates a plan's record, worktree and files, with the means to take all of it back.
import { existsSync, lstatSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { backupOf, homeFolder, requireCheckout, slugFile } from "../ledger/paths.ts";
import { LEDGER, SCRATCH } from "../ledger/rules/own_files.ts";
import { excludeFile, ledgerText, type OpenPlan } from "../ledger/store.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { verbArguments } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { removeBranch } from "../worktree/safekeeping/refs.ts";
import { removeWorktree } from "../worktree/safekeeping/worktrees.ts";
import { addWorktree } from "../worktree/worktree.ts";
import { archiveEarlierPlan } from "./earlier_plan.ts";
import { installPlan } from "./install_plan.ts";
import { removeIfEmpty, type Undo } from "./undo.ts";

export async function createPlan(
  checkout: Checkout,
  ledger: Ledger,
  planText: string,
  options: { replace: boolean; undo: Undo },
): Promise<OpenPlan> {
  const { undo } = options;
  const excluded = readIfExists(excludeFile(checkout)) ?? "";
  undo.push(() => forgetRepository(checkout, excluded));
  const inPlace = ledger.worktree === checkout.root;
  if (inPlace) {
    const records = checkoutRecords(checkout);
    undo.push(() => {
      for (const path of checkoutRecords(checkout).filter((record) => !records.includes(record))) rmSync(path);
    });
    await archiveEarlierPlan(checkout, options);
  }

  // The record comes first: after a kill at any later moment, `resume` finds the plan and finishes the job.
  const backup = backupOf({ ...checkout, slug: ledger.slug });
  undo.push(() => rmSync(backup.folder, { recursive: true, force: true }));
  await writeAtomically(backup.plan, planText);
  await writeAtomically(backup.ledger, ledgerText(ledger));

  const target = inPlace ? checkout : await makeWorktree(checkout, ledger, undo);
  if (!inPlace) await archiveEarlierPlan(target, options);
  if (lstatSync(join(target.root, ".claude"), { throwIfNoEntry: false })?.isDirectory() === false) {
    const why = "Cannot start the plan: .claude is a link or a file, and git cannot commit the plan through it";
    const look = command("ls", "-ld", join(checkout.root, ".claude"));
    throw new CliError(EXIT.refused, `${why}. Make it a folder, and link its entries instead`, look);
  }
  const ownScratch = existsSync(join(target.root, SCRATCH)) ? `${SCRATCH}/logs` : SCRATCH;
  undo.push(() => {
    const files = [LEDGER, ledger.planDoc, ownScratch].map((file) => join(target.root, file));
    for (const path of [slugFile(target), ...files]) rmSync(path, { recursive: true, force: true });
    for (const folder of [dirname(ledger.planDoc), ".claude"]) removeIfEmpty(join(target.root, folder));
  });
  return installPlan(target, ledger, planText);
}

/** The small files in which dev-loop notes what it has done in a checkout, such as which setup has run. */
function checkoutRecords({ gitDir }: Checkout): string[] {
  const entries = readdirSync(gitDir, { withFileTypes: true });
  const records = entries.filter((entry) => entry.isFile() && /^dev-loop-(?!init)/.test(entry.name));
  return records.map(({ name }) => join(gitDir, name));
}

/** Where this was to be the first plan, the repository goes back to never having seen dev-loop. */
function forgetRepository(checkout: Checkout, excluded: string): void {
  if (slugsOf(checkout).length > 0) return;
  if (existsSync(excludeFile(checkout))) writeFileSync(excludeFile(checkout), excluded);
  const keeping = ["archive", "parked"].map((name) => join(homeFolder(checkout), name));
  for (const folder of keeping) removeIfEmpty(folder);
  if (!keeping.some((folder) => existsSync(folder))) rmSync(homeFolder(checkout), { recursive: true, force: true });
}

async function makeWorktree(checkout: Checkout, ledger: Ledger, undo: Undo): Promise<Checkout> {
  const { worktree, slug } = ledger;
  const branch = ledger.branch ?? "";
  undo.push(async () => {
    if (existsSync(join(worktree, ".git"))) await removeWorktree({ ...requireCheckout(worktree), slug });
    await removeBranch({ ...checkout, slug }, branch);
    removeIfEmpty(dirname(worktree));
    removeIfEmpty(join(checkout.commonDir, "worktrees"));
  });
  try {
    return await addWorktree(checkout, worktree, branch, ledger.head);
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    // With git-crypt, for one, no second checkout can ever be made, so trying again leads nowhere.
    const choice = "A person mends that, or gives --current-tree to run the plan here, on the current branch.";
    throw new CliError(EXIT.person, `${error.message}\n${choice}`, inPlaceCommand());
  }
}

/** A plan that was piped in is gone, so for that no line would run as printed. */
function inPlaceCommand(): string {
  const args = verbArguments();
  const isPiped = args.includes("-") || args.includes("--plan=-");
  return isPiped ? "dev-loop init --help" : command("dev-loop", "init", ...args, "--current-tree");
}
