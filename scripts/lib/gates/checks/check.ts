// What a check is given, and what it answers.
import type { CandidateKind, Doubt, GateResult, Objection } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Probe } from "../../../../schema/probes.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../../ledger/store.ts";
import type { CleanJudgement } from "../judge_in_clean.ts";

/** A tree that asks to become a commit, or to land. */
export interface Candidate {
  kind: CandidateKind;
  tree: WorkingTree;
  /** The commit or tree against which its changes are judged. For a merge, that is git's own result. */
  from: string;
  step?: Step;
  /** The files to withhold in the commits that go out with the tree, which itself may no longer have them. */
  inHistory?: Objection[];
}

export interface CheckInput extends Candidate {
  /** Its ledger is a copy. A check prints nothing and stores nothing. */
  work: OpenPlan;
  results: GateResult[];
  /** How the gates did in the clean checkout, if they ran there. */
  clean?: CleanJudgement;
  /** The ignored files that a step has made. */
  newIgnored: string[];
}

export interface CheckOutput {
  /** Each stops the commit until it is mended or waived. */
  objections?: Objection[];
  /** Each lets the commit through, and stops the plan from landing until it is settled or waived. */
  doubts?: Doubt[];
  /** The keys of earlier doubts that this check has seen mended. */
  settled?: string[];
  /** For the reviewers. */
  remarks?: string[];
  /** For the agent, who hears each once. */
  warnings?: string[];
  /** Why the commit could not be checked in the clean checkout. */
  unchecked?: string;
  /** They take the place of those that the step has. */
  probes?: Probe[];
  /** What the check wants remembered. The checkpoint calls it when it stores the evidence. */
  store?: (ledger: Ledger) => void;
}

export type Check = (input: CheckInput) => CheckOutput | Promise<CheckOutput>;
