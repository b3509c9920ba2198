// Whether an unattended run is working on a plan.
import { lockOf } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { isLocked } from "../system/files.ts";

/** A run holds its lock until its process ends, which is a moment after it has recorded its ending. */
export function isRunAtWork(work: OpenPlan): boolean {
  return isLocked(lockOf(work, "run")) && work.ledger.runs?.at(-1)?.ending === undefined;
}
