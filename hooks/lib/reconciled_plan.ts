// A plan's full ledger, brought up to date with HEAD, for the hooks that can afford it.
import type { Place } from "../../scripts/lib/ledger/paths.ts";
import { readLedger, type Work } from "../../scripts/lib/ledger/store.ts";
import { reconcile } from "../../scripts/lib/step/reconcile.ts";
import { Stop } from "../../scripts/lib/system/rules/cli_error.ts";

/** A ledger that cannot be read comes back as the `Stop` that says so. */
export async function reconciled(place: Place): Promise<Work | Stop> {
  try {
    const work = { ...place, ledger: readLedger(place) };
    await reconcile(work, "write unless busy");
    return work;
  } catch (error) {
    if (error instanceof Stop) return error;
    throw error;
  }
}
