// Judges each commit by its trailers and its diff, as the checkpoint would have. Nothing of the project's is run.
import { basename } from "node:path";
import { findWeakenings, mayWeaken } from "../gates/find_weakenings.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { committedProjectSettings } from "../plan/inputs.ts";
import { planOfCommit } from "../step/history.ts";
import { type PastCommit, stepIdsIn } from "../step/rules/trailers.ts";
import { type Weakening, weakeningLine } from "../toolchains/weakened/finding.ts";
import { isGitsOwnMerge, judgedFrom } from "../worktree/merge_result.ts";
import type { CommitRange } from "./range.ts";
import { type CommitVerdict, verdictOnCommit } from "./rules/commit_verdict.ts";

export async function judgeCommits(root: string, { commits, base }: CommitRange): Promise<CommitVerdict[]> {
  // A commit that holds no plan is judged by the gates of the plan before it, or else by the project's.
  let settings = settingsFrom((base && (await committedProjectSettings(root, base.commit))) ?? {});
  const verdicts: CommitVerdict[] = [];
  for (const commit of commits) {
    const plan = await planOfCommit(root, commit);
    if (plan) settings = settingsFrom(plan.frontMatter);
    const ids = stepIdsIn(commit);
    const [parent, merged] = commit.parents;
    // A conflict may put back a test that any step has removed on purpose, so for a merge they all speak.
    const steps = plan?.steps.filter(({ id }) => merged !== undefined || ids.includes(id)) ?? [];
    const from = parent && !merged ? parent : await judgedFrom(root, commit);
    const change = { root, from, to: commit.hash, gates: Object.values(settings.gateCommands) };
    const suspects = (await mayWeaken(change)) ? (await findWeakenings(change)).suspects : [];
    const stepText = steps.map(({ text }) => text).join("\n");
    const found = suspects
      .filter((suspect) => !releaseMayHaveAllowed(commit, stepText, suspect))
      .map((suspect) => ({ key: suspect.key, message: weakeningLine(suspect) }));
    const verdict = verdictOnCommit(commit, found);
    if (verdict.trailers === "none" && (await isGitsOwnMerge(root, commit))) {
      verdict.isBareMerge = true;
      // It has no trailers in which to repeat the branch's waivers.
      verdict.waivedGates = verdicts.find((earlier) => earlier.commit === parent)?.waivedGates ?? [];
    }
    verdicts.push(verdict);
  }
  return verdicts;
}

/**
 * Versions 0.1.0 and 0.2.0 suspected less, let a sentence of the step allow the rest, and recorded neither. Their commits
 * stay sound. Nothing in a commit tells its version, unless it has the trailers that they lacked.
 */
function releaseMayHaveAllowed({ message, binding }: PastCommit, stepText: string, suspect: Weakening): boolean {
  const isOfRelease = /^Dev-Loop-Plan:/m.test(message) && !/^Dev-Loop-(?:Cleared|Declared): \S+: /m.test(message);
  if (!isOfRelease || binding === "amended") return false;
  const { file, name, isCoarse } = suspect;
  return isCoarse === true || [basename(file), name].some((word) => word && stepText.includes(word));
}
