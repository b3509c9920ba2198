// Runs the gates again on each commit, in a clean checkout of its own. Unlike the trailers, this cannot be forged.
import { basename } from "node:path";
import type { GateBaseline } from "../../../schema/gates.ts";
import type { Plan } from "../../../schema/plan.ts";
import { Settings } from "../../../schema/settings.ts";
import { measureAt } from "../gates/baseline.ts";
import { type CheckoutOwner, inCleanCheckout, removeCleanCheckout } from "../gates/clean/checkout.ts";
import { removesTests } from "../gates/find_weakenings.ts";
import { type Baseline, judge, type RunGates } from "../gates/judge.ts";
import { SETUP } from "../gates/setup.ts";
import { runInOrder, withEarlierGates } from "../gates/site.ts";
import { gateKey } from "../ledger/rules/objections.ts";
import { type Gate, gatesOf, lastingChecks, settingsFrom, STEP_CHECK } from "../ledger/rules/settings.ts";
import { committedProjectSettings } from "../plan/inputs.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { newestPlan, planOfCommit } from "../step/history.ts";
import { isOfPlan, type PastCommit, stepIdsIn, trailersIn, waiversIn } from "../step/rules/trailers.ts";
import type { Checkout } from "../system/checkout.cjs";
import { withTemporaryFolder } from "../system/files.ts";
import { commitOf, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import type { CommitRange } from "./range.ts";
import { type CommitVerdict, goesByTip, type RerunResult } from "./rules/commit_verdict.ts";

/** Adds the results to `verdicts`, and returns where the gates came from. */
export async function rerunGates(checkout: Checkout, range: CommitRange, verdicts: CommitVerdict[]): Promise<string> {
  const { root } = checkout;
  const { source, byCommit } = await settingsToRerun(root, range);
  const tip = verdicts.at(-1);
  await withTemporaryFolder(async (logFolder) => {
    let owner: CheckoutOwner | undefined;
    try {
      for (const verdict of verdicts.filter((each) => each === tip || !goesByTip(each))) {
        owner = { ...checkout, slug: basename(logFolder), logFolder, ledger: byCommit.get(verdict.commit) as Settings };
        const before = await commitBefore(root, verdict.commit, range.base?.commit);
        const checks = verdict === tip ? await checksToRerun(root, range, owner.ledger) : [];
        verdict.gates = await rerunCommit(owner, verdict, before, checks);
      }
    } finally {
      if (owner) await removeCleanCheckout(owner);
    }
  });
  return source;
}

/** Where the commit's branch left the base, so that one commit's regression is no old failure for the next. */
async function commitBefore(root: string, commit: string, base: string | undefined): Promise<string | undefined> {
  const fork = base && (await tryGit(root)`merge-base ${commit} ${base}`).stdout.trim();
  return fork && fork !== commit ? fork : commitOf(root, `${commit}^`);
}

/** By commit and settings, since most commits of a range share one base. */
const measuredBases = new Map<string, Record<string, GateBaseline | undefined>>();

/** A red gate is compared with `base`, failure by failure. `checks` are those of done steps, and run after the gates. */
async function rerunCommit(
  owner: CheckoutOwner,
  { commit, waivedGates, passedGates }: CommitVerdict,
  base: string | undefined,
  checks: Gate[],
): Promise<RerunResult[]> {
  const gates = [...gatesOf(owner.ledger), ...checks];
  const inForce = gates.filter(({ name }) => !waivedGates.includes(name));
  const run: RunGates = (due) =>
    inCleanCheckout(owner, commit, { exact: true }, (site) =>
      runInOrder(site, withEarlierGates(inForce, due), { hideFrom: [] }),
    );

  const key = hash([base, owner.ledger]);
  const measured = measuredBases.get(key) ?? {};
  measuredBases.set(key, measured);
  // A gate that is said to have passed on these very files has no excuse.
  const mayBeExcused = (name: string): boolean => name in owner.ledger.gateCommands && !passedGates.includes(name);
  const baseline: Baseline = {
    allowed: (name) => (mayBeExcused(name) ? measured[name]?.known : undefined),
    async measureFor(red) {
      const due = [...red].filter(([{ name }]) => mayBeExcused(name) && !(name in measured));
      const found = base && due.length > 0 ? await measureAt(owner, base, new Map(due)) : {};
      for (const [{ name }] of due) measured[name] = found[name];
    },
    losesTests: () => removesTests(owner.root, base ?? commit, commit),
  };

  const { results, excerpts } = await judge(run, gates, baseline, { waived: waivedGates, keepGoing: true });
  const reached = results[0]?.name === SETUP && results[0].outcome === "failed" ? results.slice(0, 1) : results;
  return reached.map(({ name, outcome, why }) => ({
    name,
    outcome,
    why,
    excerpt: excerpts.get(name)?.slice(0, 10) ?? [],
  }));
}

interface RerunSettings {
  /** Where they came from, in words. */
  source: string;
  byCommit: Map<string, Settings>;
}

/** The setup and gates for each commit. The base's settings win, since a branch cannot change them. */
async function settingsToRerun(root: string, { commits, base }: CommitRange): Promise<RerunSettings> {
  const project = settingsFrom((base && (await committedProjectSettings(root, base.commit))) ?? {});
  if (gatesOf(project).length > 0) {
    const byCommit = new Map(commits.map(({ hash }) => [hash, project]));
    return { source: `${PROJECT_SETTINGS} on ${base?.name}`, byCommit };
  }

  const byCommit = new Map<string, Settings>();
  // A commit that holds no plan takes the gates of the one before it, or else of the newest.
  const newest = commits.findLast(({ message }) => trailersIn(message, "Plan").length > 0);
  let plan = await (newest ? planOfCommit(root, newest) : newestPlan(root, commits.at(-1)?.hash ?? "HEAD"));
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
async function checksToRerun(root: string, { commits }: CommitRange, settings: Settings): Promise<Gate[]> {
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
