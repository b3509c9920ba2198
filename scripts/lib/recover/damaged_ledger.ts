// Keeps a copy of a damaged ledger that `resume` is about to replace.
import { join } from "node:path";
import { backupOf, planLocationOf } from "../ledger/paths.ts";
import { LEDGER } from "../ledger/rules/own_files.ts";
import { findLedger, unreadableLedgerError } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";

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
