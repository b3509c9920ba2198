// Whether an unattended run is working on a plan.
import { Ledger } from "../../../schema/ledger.ts";
import { lockOf, type PlanLocation } from "../ledger/paths.ts";
import { isLocked } from "../system/lock.ts";

/** A run holds its lock until its process ends, which is a moment after it has recorded its ending. */
export function isRunAtWork(place: PlanLocation, { runs }: Ledger): boolean {
  return isLocked(lockOf(place, "run")) && runs?.at(-1)?.ending === undefined;
}
