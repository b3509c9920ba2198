// What a check is given, and what it answers.
import { GateResult, Objection } from "../../../../schema/gates.ts";
import type { Step } from "../../../../schema/ledger.ts";
import type { WorkingTree } from "../../ledger/rules/snapshot.ts";
import type { OpenPlan } from "../../ledger/store.ts";

/** A tree that asks to become a commit, or to land. */
export interface Candidate {
  /** A `merge` of the base, an `adopted` stray commit, or the whole branch at its `finish`. */
  kind: "step" | "merge" | "adopted" | "finish";
  tree: WorkingTree;
  /** The commit or tree against which its changes are judged. */
  from: string;
  step?: Step;
}

export interface CheckInput extends Candidate {
  work: OpenPlan;
  results: GateResult[];
}

export interface CheckOutput {
  /** Each stops the commit until it is mended or waived. */
  objections?: Objection[];
  /** For the reviewers. */
  remarks?: string[];
}

export type Check = (input: CheckInput) => CheckOutput | Promise<CheckOutput>;
