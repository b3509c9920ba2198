// What a check is given, and what it answers.
import type { CandidateKind, Doubt, GateResult, Objection } from "../../../../schema/gates.ts";
import type { Step } from "../../../../schema/ledger.ts";
import type { Allowed, Probe } from "../../../../schema/probes.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../../ledger/store.ts";

/** A tree that asks to become a commit, or to land. */
export interface Candidate {
  /** While the candidate is judged, its ledger is a copy that takes what is learned, such as a late baseline. */
  work: OpenPlan;
  kind: CandidateKind;
  tree: WorkingTree;
  /** The commit or tree against which its changes are judged. For a merge, that is git's own result. */
  from: string;
  step?: Step;
  /** The files to withhold in the commits that go out with the tree, which itself may no longer have them. */
  inHistory?: Objection[];
  /** The command that has it judged again. */
  retryCommand: string;
  /** Run every gate, even one that has passed on this tree. */
  fresh?: boolean;
}

export interface CheckInput extends Candidate {
  results: GateResult[];
  /** The ignored files that a step has made. */
  newIgnored: string[];
}

/** A check stores nothing itself. */
export interface CheckOutput {
  /** Each stops the commit until it is mended or waived. */
  objections?: Objection[];
  /** Each lets the commit through, and stops the plan from landing until it is settled or waived. */
  doubts?: Doubt[];
  /** The earlier doubts that this check has looked at anew: whole keys, or beginnings that end in a colon. */
  settled?: string[];
  /** For the reviewers. */
  remarks?: string[];
  /** For the agent, who hears each once. */
  warnings?: string[];
  /** They take the place of those that the step has. */
  probes?: Probe[];
  /** The suspects that need no waiver. They too take the place of the earlier ones. */
  allowed?: Allowed[];
}
