// Which setup and gates `verify --rerun` runs on each commit. The base's settings win, since a branch cannot change them.
import type { Plan } from "../../../schema/plan.ts";
import { Settings } from "../../../schema/settings.ts";
import { gateKey } from "../ledger/rules/objections.ts";
import { type Gate, gatesOf, lastingChecks, settingsFrom, STEP_CHECK } from "../ledger/rules/settings.ts";
import { committedProjectSettings } from "../plan/inputs.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { newestPlan, planOfCommit } from "../step/history.ts";
import { isOfPlan, type PastCommit, stepIdsIn, trailersIn, waiversIn } from "../step/rules/trailers.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { CommitRange } from "./range.ts";

export interface RerunSettings {
  /** Where they came from, in words. */
  source: string;
  byCommit: Map<string, Settings>;
}

export async function settingsToRerun(root: string, { commits, base }: CommitRange): Promise<RerunSettings> {
  const project = settingsFrom((base && (await committedProjectSettings(root, base.commit))) ?? {});
  if (gatesOf(project).length > 0) {
    const byCommit = new Map(commits.map(({ hash }) => [hash, project]));
    return { source: `${PROJECT_SETTINGS} on ${base?.name}`, byCommit };
  }

  const byCommit = new Map<string, Settings>();
  // A commit that holds no plan takes the gates of the one before it, or else of the newest.
  let plan = await newestPlan(root, commits.at(-1)?.hash ?? "HEAD");
  for (const commit of commits) {
    plan = (await planOfCommit(root, commit)) ?? plan;
    const settings = settingsFrom(plan?.frontMatter ?? {});
    if (gatesOf(settings).length === 0) {
      const why = `Cannot run the gates on ${commit.hash.slice(0, 7)}: neither its plan nor the base's ${PROJECT_SETTINGS} names any`;
      throw new CliError(EXIT.refused, why, "dev-loop detect");
    }
    byCommit.set(commit.hash, settings);
  }
  return { source: `the plan, since the base has no ${PROJECT_SETTINGS} with gates`, byCommit };
}

/** The Checks of the steps that the range holds, for its tip. One that a person has waived is left out. */
export async function checksToRerun(root: string, { commits }: CommitRange, settings: Settings): Promise<Gate[]> {
  const paths = new Set(commits.flatMap(({ message }) => trailersIn(message, "Plan")));
  const steps = [];
  for (const planDoc of paths) {
    const own = commits.filter((commit) => isOfPlan({ planDoc }, commit));
    const waived = own.flatMap(({ message }) => waiversIn(message, "Plan-Waiver")).map(({ key }) => key);
    const done = own.flatMap(stepsThatPassedTheirCheck).filter((id) => !waived.includes(`check:${id}`));
    let plan: Plan | undefined;
    for (const commit of own.toReversed()) plan ??= await planOfCommit(root, commit);
    steps.push(...(plan?.steps ?? []).filter(({ id }) => done.includes(id)));
  }
  return lastingChecks(steps, settings);
}

function stepsThatPassedTheirCheck(commit: PastCommit): number[] {
  const ids = stepIdsIn(commit);
  // A squash does not say which of its steps a waiver was for.
  const ofStep = ids.length === 1 ? waiversIn(commit.message, "Waiver") : [];
  const waivers = [...ofStep, ...waiversIn(commit.message, "Plan-Waiver")];
  return waivers.some(({ key }) => key === gateKey(STEP_CHECK)) ? [] : ids;
}

/** For the question that a person is asked first. It runs nothing. */
export async function commandsToRerun(root: string, range: CommitRange): Promise<string[]> {
  const { byCommit } = await settingsToRerun(root, range);
  const lines = [...byCommit.values()].flatMap((settings) => [
    ...(settings.setup ? [`setup: ${settings.setup}`] : []),
    ...gatesOf(settings).map(({ name, command }) => `gate ${name}: ${command}`),
  ]);
  const checks = await checksToRerun(root, range, settingsFrom());
  return [...new Set(lines), ...checks.map(({ name, command }) => `${name}: ${command}`)];
}
