// A plan's full ledger, brought up to date with HEAD, for the hooks that can afford it.
import type { PlanLocation } from "../../scripts/lib/ledger/paths.ts";
import { type OpenPlan, readLedger } from "../../scripts/lib/ledger/store.ts";
import { reconcile } from "../../scripts/lib/step/reconcile.ts";
import { CliError } from "../../scripts/lib/system/rules/cli_error.ts";

/** A ledger that cannot be read comes back as the `CliError` that says so. */
export async function reconciled(place: PlanLocation): Promise<OpenPlan | CliError> {
  try {
    const work = { ...place, ledger: readLedger(place) };
    await reconcile(work, "write unless busy");
    return work;
  } catch (error) {
    if (error instanceof CliError) return error;
    throw error;
  }
}
