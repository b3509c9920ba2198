// One evaluation under way: what is judged, and what has been learned so far.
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
