// What the whole branch brings to its base, for a squash's message and a pull request's body.
import { findWeakenings } from "../gates/find_weakenings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import type { Weakening } from "../toolchains/weakened/finding.ts";
import type { BaseTip } from "../worktree/base_branch.ts";
import { plainCommitsOf } from "./plain_commits.ts";
import { subjectLine } from "./rules/landing_messages.ts";

export interface BranchContent {
  background: string;
  /** The subjects of the commits that no step made. */
  plainCommits: string[];
  /** Tests that are gone or skipped, and gates that were changed. Each was declared or waived where it was made. */
  weakenings: Weakening[];
}

/** The branch holds `base` by now. */
export async function branchContentOf(work: OpenPlan, base: BaseTip | undefined): Promise<BranchContent> {
  const { root, ledger } = work;
  const { background } = await acceptedPlan(work);
  const from = base?.commit ?? "HEAD";
  const found = await findWeakenings({ root, from, to: "HEAD", ignore: [], gates: ledger.gateCommands, stepText: "" });
  const onBranch = (await plainCommitsOf(work, base ? [base] : [])).map(subjectLine);
  const plainCommits = [...(ledger.squashed?.plainCommits ?? []), ...onBranch];
  return { background, plainCommits, weakenings: found.stops };
}
