// One evaluation under way: what is judged, and what has been learned so far.
import type { GateResult } from "../../../schema/gates.ts";
import { gateKey, isWaived } from "../ledger/rules/objections.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import type { Candidate } from "./checks/check.ts";

export interface Trial {
  /** With a copy of the ledger, which takes what is learned on the way, such as a late baseline. */
  work: OpenPlan;
  candidate: Candidate;
  /** The command that runs this again. */
  retryCommand: string;
  /** For the user. */
  notes: string[];
}

/** The candidate's gates that no person has waived. */
export function gatesInForce({ work: { ledger }, candidate: { step } }: Trial): Gate[] {
  return gatesOf(ledger, step).filter(({ name }) => !isWaived(ledger, step, gateKey(name)));
}

/** The results that are red, and that no person has waived. */
export function openFailures({ work, candidate }: Trial, results: GateResult[]): GateResult[] {
  return results.filter(
    ({ name, outcome }) => outcome === "failed" && !isWaived(work.ledger, candidate.step, gateKey(name)),
  );
}
