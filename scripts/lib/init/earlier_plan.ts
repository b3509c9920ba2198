// Archives the plan that a checkout held before. An unfinished one needs `--replace`, and another tool's file stays.
import { existsSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { backupOf, planLocationOf, slugFile } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { isOpen } from "../ledger/rules/steps.ts";
import type { LedgerFile } from "../ledger/rules/versions.ts";
import { archive, archiveFolder, findLedger, unreadableLedgerError } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { removeIfEmpty, type Undo } from "./undo.ts";

export async function archiveEarlierPlan(checkout: Checkout, options: { replace: boolean; undo: Undo }): Promise<void> {
  const path = join(checkout.root, LEDGER);
  const earlier = planLocationOf(checkout);
  const text = readIfExists(path);
  const found = findLedger(path);
  if (!found && !earlier) return;
  if (found?.kind === "newer") throw unreadableLedgerError(path, found);
  if (found?.kind === "foreign" && !earlier) {
    const why = `${LEDGER} belongs to another tool (${found.why}), and dev-loop keeps its ledger there`;
    const look = command("git", "-C", checkout.root, "status", "--ignored", "--", LEDGER);
    throw new CliError(EXIT.refused, `Cannot start the plan: ${why}`, look);
  }
  if (!isOver(found) && !options.replace) {
    const why = "Cannot start the plan: this tree's plan is unfinished. `init --replace` would archive it";
    throw new CliError(EXIT.refused, why, "dev-loop status");
  }

  const folder = archiveFolder(checkout, earlier?.slug ?? "original");
  if (earlier) archive(earlier, folder);
  if (text !== undefined) await writeAtomically(join(folder, "dev-state.json"), text);
  say(`Archived the earlier ledger in ${folder}`);
  options.undo.push(async () => {
    if (text !== undefined && existsSync(checkout.root)) await writeAtomically(path, text);
    rmSync(join(folder, "dev-state.json"), { force: true });
    if (!earlier) return removeIfEmpty(folder);
    await writeAtomically(slugFile(checkout), `${earlier.slug}\n`);
    renameSync(folder, backupOf(earlier).folder);
  });
}

/** A ledger that is missing or damaged may stand for unfinished work. */
function isOver(found: LedgerFile | undefined): boolean {
  if (found?.kind === "ours") return found.ledger.closed !== undefined || !found.ledger.steps.some(isOpen);
  if (found?.kind !== "original") return false;
  return [found.json.steps].flat().every((step) => /^(?:done|deferred)$/.test(Object(step).status));
}
