// Runs gates in a plan's worktree, where our own files must be kept out of their way and safe from them.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { backupOf, ownPath } from "../ledger/paths.ts";
import { DRAFT, LEDGER, SCRATCH } from "../ledger/rules/own_files.ts";
import { type OpenPlan, withLedgerLock } from "../ledger/store.ts";
import { withOwnFilesAside } from "../worktree/hide_own_files.ts";
import { type GateCommand, type GateRun, runInFolder } from "./run_command.ts";
import type { GateSite } from "./run_in_order.ts";

export function worktreeSite(work: OpenPlan): GateSite {
  return {
    folder: work.root,
    run: (gate) => runCommand(work, gate),
    withoutOwnFiles: (body) => withOwnFilesAside(work, body),
  };
}

export async function runCommand(work: OpenPlan, gate: GateCommand): Promise<GateRun> {
  const restoreOwnFiles = rememberOwnFiles(work);
  const logFolder = join(ownPath(work, SCRATCH), "logs");
  const run = await runInFolder({ folder: work.root, logFolder }, gate);
  // While our files are set aside the log is written there, and it comes back with them.
  const log = join(work.root, SCRATCH, "logs", basename(run.log));
  return { ...run, log, deletedOwnFiles: await restoreOwnFiles() };
}

/** Returns a function that puts back the ledger and the plan if they have been deleted since, and says if it had to. */
function rememberOwnFiles(work: OpenPlan): () => Promise<boolean> {
  const ledger = ownPath(work, LEDGER);
  const plans = [work.ledger.planDoc, DRAFT].map((file) => ownPath(work, file)).filter(existsSync);
  const contents = new Map(plans.map((path) => [path, readFileSync(path)]));
  return async () => {
    if ([ledger, ...plans].every(existsSync)) return false;
    await withLedgerLock(work, () => {
      contents.set(ledger, readFileSync(backupOf(work).ledger));
      for (const [path, content] of contents) {
        mkdirSync(dirname(path), { recursive: true });
        if (!existsSync(path)) writeFileSync(path, content);
      }
    });
    return true;
  };
}
