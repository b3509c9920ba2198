// Creates a plan's record, worktree and files, with the means to take all of it back.
import { existsSync, lstatSync, readdirSync, renameSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { backupOf, homeFolder, planLocationOf, slugFile } from "../ledger/paths.ts";
import { archive, archiveFolder, excludeFile } from "../ledger/registry.ts";
import { LEDGER, SCRATCH } from "../ledger/rules/own_files.ts";
import { findLedger, ledgerText, type OpenPlan, unreadableLedgerError } from "../ledger/store.ts";
import { type Checkout, slugsOf } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { addWorktree } from "../worktree/worktree.ts";
import { installPlan } from "./install_plan.ts";

/** Steps that take back what was done, newest last. */
export type Undo = (() => unknown)[];

export async function createPlan(
  checkout: Checkout,
  ledger: Ledger,
  plan: string,
  replace: boolean,
  undo: Undo,
): Promise<OpenPlan> {
  const backup = backupOf({ ...checkout, slug: ledger.slug });
  const excluded = readIfExists(excludeFile(checkout)) ?? "";
  undo.push(() => {
    if (slugsOf(checkout).length > 0) return;
    if (existsSync(excludeFile(checkout))) writeFileSync(excludeFile(checkout), excluded);
    if (!existsSync(join(homeFolder(checkout), "archive"))) {
      rmSync(homeFolder(checkout), { recursive: true, force: true });
    }
  });
  const inPlace = ledger.worktree === checkout.root;
  if (inPlace) await clearTheWay(checkout, replace, undo);
  // The record comes first: after a kill at any later moment, `resume` finds the plan and finishes the job.
  undo.push(() => rmSync(backup.folder, { recursive: true, force: true }));
  await writeAtomically(backup.plan, plan);
  await writeAtomically(backup.ledger, ledgerText(ledger));

  let target = checkout;
  if (!inPlace) {
    undo.push(async () => {
      await tryGit(checkout.root)`worktree remove --force --force ${ledger.worktree}`;
      await tryGit(checkout.root)`branch -D ${ledger.branch ?? ""}`;
      removeIfEmpty(dirname(ledger.worktree));
    });
    target = await addWorktree(checkout, ledger.worktree, ledger.branch ?? "", ledger.head);
    await clearTheWay(target, replace, undo);
  }
  const { root } = target;
  if (lstatSync(join(root, ".claude"), { throwIfNoEntry: false })?.isDirectory() === false) {
    const why =
      "Cannot start the plan: .claude is a link or a file, and git cannot commit the plan through it. Make it a folder, and link its entries instead";
    throw new CliError(EXIT.refused, why, command("ls", "-ld", join(checkout.root, ".claude")));
  }
  const hadScratch = existsSync(join(root, SCRATCH));
  undo.push(() => {
    const made = [
      slugFile(target),
      ...[LEDGER, ledger.planDoc, hadScratch ? `${SCRATCH}/logs` : SCRATCH].map((file) => join(root, file)),
    ];
    for (const path of made) rmSync(path, { recursive: true, force: true });
    for (const folder of [dirname(ledger.planDoc), ".claude"]) removeIfEmpty(join(root, folder));
  });
  return installPlan(target, ledger, plan);
}

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Archives the checkout's earlier plan. An unfinished one needs `--replace`, and another tool's file is never touched. */
async function clearTheWay(checkout: Checkout, replace: boolean, undo: Undo): Promise<void> {
  const path = join(checkout.root, LEDGER);
  const old = planLocationOf(checkout);
  const text = readIfExists(path);
  const found = findLedger(path);
  if (!found && !old) return;
  if (found?.kind === "newer") throw unreadableLedgerError(path, found);
  if (found?.kind === "foreign" && !old) {
    const why = `Cannot start the plan: ${LEDGER} belongs to another tool (${found.why}), and dev-loop keeps its ledger there`;
    throw new CliError(EXIT.refused, why, command("git", "-C", checkout.root, "status", "--ignored", "--", LEDGER));
  }
  const steps =
    found?.kind === "ours" ? found.ledger.steps : found?.kind === "original" ? [found.json.steps].flat() : [{}];
  const isOver =
    (found?.kind === "ours" && found.ledger.closed) ||
    steps.every((step) => /^(?:done|deferred)$/.test(Object(step).status));
  if (!isOver && !replace) {
    throw new CliError(
      EXIT.refused,
      "Cannot start the plan: this tree's plan is unfinished. `init --replace` would archive it",
      "dev-loop status",
    );
  }

  const folder = archiveFolder(checkout, old?.slug ?? "original");
  if (old) archive(old, folder);
  if (text !== undefined) await writeAtomically(join(folder, "dev-state.json"), text);
  say(`Archived the earlier ledger in ${folder}`);
  undo.push(async () => {
    if (text !== undefined && existsSync(checkout.root)) await writeAtomically(path, text);
    rmSync(join(folder, "dev-state.json"), { force: true });
    if (!old) return removeIfEmpty(folder);
    await writeAtomically(slugFile(checkout), `${old.slug}\n`);
    renameSync(folder, backupOf(old).folder);
  });
}
