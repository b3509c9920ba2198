// A quick look at a plan, for hooks and for callers that need no more than where it runs.
import { join } from "node:path";
import { Glance } from "../../../schema/ledger_header.ts";
import { checkoutOf } from "../system/checkout.cjs";
import { readIfExists } from "../system/files.ts";
import { backupOf, LEDGER, ownPath, type Place, placeOf } from "./paths.ts";

/** The few facts that a guard needs of a running plan: from the ledger, or its backup where that is unreadable. */
export function glance(place: Place): Glance | undefined {
  for (const file of [ownPath(place, LEDGER), backupOf(place).ledger]) {
    try {
      const ledger = Glance.parse(JSON.parse(readIfExists(file) ?? ""));
      return ledger.closed ? undefined : ledger;
    } catch {
      // The verbs report a damaged ledger. A guard still has to answer.
    }
  }
  throw new Error(`the ledger of plan ${place.slug} and its backup are both unreadable`);
}

/** The file of the plan that is running in the checkout around `cwd`. */
export function activePlanFile(cwd: string): string | undefined {
  const place = placeOf(checkoutOf(cwd));
  const ledger = place && glance(place);
  return place && ledger && join(place.root, ledger.planDoc);
}
