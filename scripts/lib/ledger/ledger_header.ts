// A quick look at a plan, for hooks and for callers that need no more than where it runs.
import { join } from "node:path";
import { LedgerHeader } from "../../../schema/ledger_header.ts";
import { checkoutOf } from "../system/checkout.cjs";
import { readIfExists } from "../system/files.ts";
import { backupOf, ownPath, type PlanLocation, planLocationOf } from "./paths.ts";
import { LEDGER } from "./rules/own_files.ts";

/** The few facts that a guard needs of a running plan: from the ledger, or its backup where that is unreadable. */
export function readLedgerHeader(place: PlanLocation): LedgerHeader | undefined {
  for (const file of [ownPath(place, LEDGER), backupOf(place).ledger]) {
    try {
      const ledger = LedgerHeader.parse(JSON.parse(readIfExists(file) ?? ""));
      return ledger.closed ? undefined : ledger;
    } catch {
      // The verbs report a damaged ledger. A guard still has to answer.
    }
  }
  throw new Error(`the ledger of plan ${place.slug} and its backup are both unreadable`);
}

/** The file of the plan that is running in the checkout around `cwd`. */
export function activePlanFile(cwd: string): string | undefined {
  const place = planLocationOf(checkoutOf(cwd));
  const ledger = place && readLedgerHeader(place);
  return place && ledger && join(place.root, ledger.planDoc);
}
