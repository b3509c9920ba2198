// Judges each commit by its trailers and its diff, as the checkpoint would have. Nothing of the project's is run.
import { stopsFinder } from "../gates/find_weakenings.ts";
import { declarationsOf } from "../ledger/rules/declarations.ts";
import { settingsFrom } from "../ledger/rules/settings.ts";
import { committedProjectSettings } from "../plan/project_settings.ts";
import { planOfCommit } from "../step/history.ts";
import { stepIdsIn } from "../step/rules/trailers.ts";
import { judgedFrom } from "../worktree/merge_result.ts";
import type { CommitRange } from "./range.ts";
import { type CommitVerdict, verdictOnCommit } from "./rules/commit_verdict.ts";

export async function judgeCommits(root: string, { commits, base }: CommitRange): Promise<CommitVerdict[]> {
  // A commit that holds no plan is judged by the gates of the plan before it, or else by the project's.
  let settings = settingsFrom((base && (await committedProjectSettings(root, base.commit))) ?? {});
  const stopsIn = stopsFinder();
  const verdicts: CommitVerdict[] = [];
  for (const commit of commits) {
    const plan = await planOfCommit(root, commit);
    if (plan) settings = settingsFrom(plan.frontMatter);
    const ids = stepIdsIn(commit);
    const [parent, merged] = commit.parents;
    // A conflict may put back a test that any step has removed on purpose, so for a merge they all speak.
    const steps = plan?.steps.filter(({ id }) => merged !== undefined || ids.includes(id)) ?? [];
    const stops = await stopsIn({
      root,
      from: parent && !merged ? parent : await judgedFrom(root, commit),
      to: commit.hash,
      ignore: [],
      gates: settings.gateCommands,
      stepText: declarationsOf(steps),
    });
    const found = stops.map(({ key, file, line, message }) => ({ key, message: `${file}:${line}: ${message}` }));
    verdicts.push(verdictOnCommit(commit, found));
  }
  return verdicts;
}
