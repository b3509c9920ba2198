// A plan's full ledger, brought up to date with HEAD, for the hooks that can afford it.
import { readLedger, type Work } from "../scripts/io/ledger.ts";
import type { Place } from "../scripts/io/places.ts";
import { reconcile } from "../scripts/io/reconcile.ts";
import { Stop } from "../scripts/rules/stop.ts";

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
