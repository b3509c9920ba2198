// Where a candidate is judged. Steps and merges are judged in the worktree, and what lands in the clean checkout.
// A step goes there too where its pass may rest on a file that the commit lacks.
import type { GateEvidence, GateResult, Objection } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { openDoubts } from "../ledger/rules/doubts.ts";
import { openObjections } from "../ledger/rules/evidence.ts";
import { gateKey, isWaived } from "../ledger/rules/objections.ts";
import { type Gate, STEP_CHECK } from "../ledger/rules/settings.ts";
import { say } from "../system/cli.ts";
import { deletedPaths, gitList } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { withTreeStaged } from "../worktree/during_gates.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { baselineOfPlan, planBase } from "./baseline.ts";
import type { Candidate, CheckOutput } from "./checks/check.ts";
import { flakyGates } from "./checks/table.ts";
import { cleanCheckoutOf, inCleanCheckout, pointEnvironmentBack } from "./clean/checkout.ts";
import { ignoredPathsMissingIn } from "./ignored_files.ts";
import { afterFailedSetup, type Baseline, judge, type Judgement, type RunGates } from "./judge.ts";
import { isDocumentation } from "./rules/probe_files.ts";
import { isSetupDue, runSetup, SETUP, SetupFailure, setupGate } from "./setup.ts";
import { type GateRuns, runInOrder, withEarlierGates, worktreeSite } from "./site.ts";
import { onUnchangedFiles, refuseChanges } from "./unchanged_files.ts";

const CLEAN = "clean-checkout:";

interface SiteJudgement extends Judgement {
  /** Absent unless the gates ran in the clean checkout. */
  clean?: GateEvidence["clean"];
  /** What follows from the two sites together. */
  found?: CheckOutput;
}

interface Hearing {
  candidate: Candidate;
  gates: Gate[];
  waived: string[];
  baseline: Baseline;
  /** Evidence on the same files. */
  earlier: GateEvidence | undefined;
  newIgnored: string[];
}

export async function judgeAtSites(
  candidate: Candidate,
  gates: Gate[],
  earlier: GateEvidence | undefined,
  newIgnored: string[],
): Promise<SiteJudgement> {
  const { work, kind, step, from, tree } = candidate;
  const names = [SETUP, ...gates.map(({ name }) => name)];
  const waived = names.filter((name) => isWaived(work.ledger, step, gateKey(name)));
  const baseline = baselineOfPlan(work, kind, { from, to: tree.hash });
  const hearing = { candidate, gates, waived, baseline, earlier, newIgnored };
  return kind === "finish" ? cleanFirst(hearing) : worktreeFirst(hearing);
}

async function worktreeFirst(hearing: Hearing): Promise<SiteJudgement> {
  const { earlier } = hearing;
  const here = await judgeInWorktree(hearing, earlier?.results ?? []);
  if (here.failed.length > 0 || !(await callsForCleanCheckout(hearing))) return here;
  if (earlier?.clean === "passed" && here.excerpts.size === 0) return { ...here, clean: "passed" };
  const there = await judgeInClean(hearing, objectedBefore(earlier));
  return { ...here, ...(await compareSites(hearing, there)) };
}

/** Old build output hides a deleted source file, and a new ignored file stands in for one that the commit lacks. */
async function callsForCleanCheckout({ candidate, newIgnored }: Hearing): Promise<boolean> {
  const { work, step, from, tree } = candidate;
  if (!step || work.ledger.oneOff) return false;
  // Where the base fails there too, only the finish looks again.
  if (work.ledger.doubts?.some(({ key }) => key.startsWith(CLEAN) && key !== CLEAN + STEP_CHECK)) return false;
  if (newIgnored.length > 0) return true;
  const deleted = await deletedPaths(work.root, from, tree.hash);
  return deleted.some((path) => !isDocumentation(path));
}

/** The worktree only tells a plainly red gate from one that is red in the clean checkout alone. */
async function cleanFirst(hearing: Hearing): Promise<SiteJudgement> {
  const { candidate, earlier } = hearing;
  const results = earlier?.results ?? [];
  const failures = results.filter(({ outcome }) => outcome === "failed");
  if (earlier?.clean === "failed" && !candidate.fresh && isAccepted(candidate.work.ledger, earlier)) {
    const objections = earlier.objections.filter(({ key }) => key.startsWith(CLEAN));
    return { results, excerpts: new Map(), failed: [], clean: "failed", found: { objections } };
  }
  const reusable = earlier?.clean === "passed" && !candidate.fresh ? results : failures;
  const there = await judgeInClean(hearing, [...reusable, ...objectedBefore(earlier)]);
  if (there.failed.length === 0) return { ...there, ...(await compareSites(hearing, there)) };
  const here = await judgeInWorktree(hearing, earlier?.clean === "failed" ? failures : []);
  return here.failed.length > 0 ? { ...here, clean: "failed" } : { ...here, ...(await compareSites(hearing, there)) };
}

function isAccepted(ledger: Ledger, evidence: GateEvidence): boolean {
  const isInDoubt = openDoubts(ledger).some(({ key }) => key.startsWith(CLEAN) || key.startsWith("check:"));
  return !isInDoubt && openObjections(ledger, undefined, evidence).length === 0;
}

/** The gates that the clean checkout has objected to on these files. If one passes now, it is flaky. */
function objectedBefore(earlier: GateEvidence | undefined): GateResult[] {
  const results = earlier?.results ?? [];
  const objected = results.filter(({ name }) => earlier?.objections.some(({ key }) => key === CLEAN + name));
  return objected.map((result) => ({ ...result, outcome: "failed" }));
}

/** With the tree staged, and on files that stay unchanged. */
async function judgeInWorktree(hearing: Hearing, earlier: GateResult[]): Promise<Judgement> {
  const { candidate, gates, waived, baseline } = hearing;
  const { work } = candidate;
  const run: RunGates = async (due, stopsAt) => {
    if (!waived.includes(SETUP)) await pointEnvironmentBack(work);
    const inOrder = (): Promise<GateRuns> =>
      runInOrder(worktreeSite(work), due, { hideFrom: work.ledger.hideFrom, stopsAt });
    return withTreeStaged(work, candidate.tree.hash, () => onUnchangedFiles(candidate, inOrder));
  };
  const setup = setupGate(work.ledger);
  if (!setup || !(await isSetupDue(work, candidate.tree.hash))) return judge(run, gates, baseline, { earlier, waived });
  if (waived.includes(SETUP)) return judge(run, [setup, ...gates], baseline, { earlier, waived });
  try {
    await runSetup(work);
  } catch (error) {
    if (error instanceof SetupFailure) return afterFailedSetup(error, gates);
    throw error;
  }
  say("Ran the setup first, since it, a manifest or a lockfile has changed.");
  await takeSetupChanges(candidate);
  return judge(run, gates, baseline, { waived });
}

/** A lockfile that the setup has brought up to date belongs in the commit, if that is still to be made. */
async function takeSetupChanges(candidate: Candidate): Promise<void> {
  const tree = await workingTree(candidate.work);
  const isUncommitted = candidate.kind === "step" || candidate.kind === "merge";
  if (isUncommitted && !tree.unhashable && tree.withheld.length === 0) candidate.tree = tree;
  else await refuseChanges(candidate);
}

interface CleanJudgement extends Judgement {
  /** The tree's files that the gates changed there. */
  rewritten: string[];
}

/** `isLastTry` runs every gate, after a setup on this very tree. `treeish` is by default the candidate's own. */
async function judgeInClean(
  { candidate, gates, waived, baseline }: Hearing,
  earlier: GateResult[],
  { isLastTry = false, treeish = candidate.tree.hash } = {},
): Promise<CleanJudgement> {
  const { work, kind } = candidate;
  const inForce = gates.filter(({ name }) => !waived.includes(name));
  // What lands holds the plan file, so at the finish each gate meets it first.
  const hideFrom = kind === "finish" ? [] : work.ledger.hideFrom;
  const suspicious = kind === "finish" && work.ledger.hideFrom.length > 0;
  const rewritten: string[] = [];
  const run: RunGates = (due, stopsAt) =>
    inCleanCheckout(work, treeish, { exact: isLastTry || kind === "finish" }, async (site) => {
      const edited = (): Promise<string[]> => gitList(site.folder)`diff -z --name-only --no-ext-diff`;
      const bySetup = await edited();
      // Each use starts from the tree alone, so a gate needs the earlier ones again.
      const runs = await runInOrder(site, withEarlierGates(inForce, due), { hideFrom, suspicious, stopsAt });
      rewritten.push(...(await edited()).filter((path) => !bySetup.includes(path)));
      return runs;
    });
  const judgement = await judge(run, gates, baseline, { earlier, waived, keepGoing: isLastTry });
  await refuseChanges(candidate);
  for (const result of kind === "finish" ? judgement.results : []) {
    if (hideFrom.includes(result.name)) result.mindsPlan = true;
  }
  return { ...judgement, rewritten };
}

/**
 * For gates that pass in the worktree. One that is red in the clean checkout is tried once more, and then the base is
 * tried. If the base passes, the commit is at fault. If not, nobody can tell, which is a doubt.
 */
async function compareSites(hearing: Hearing, first: CleanJudgement): Promise<Pick<SiteJudgement, "clean" | "found">> {
  const { work } = hearing.candidate;
  if (first.failed.length > 0) {
    say(`Trying ${listed(first.failed.map(({ name }) => name))} once more in the clean checkout.`);
  }
  const last = first.failed.length > 0 ? await judgeInClean(hearing, first.results, { isLastTry: true }) : first;
  const { doubts = [] } = flakyGates(last);
  const objections: Objection[] = [];
  const found = { objections, doubts, settled: [CLEAN] };
  if (last.failed.length === 0) {
    // A formatter that mends the files and then passes has not passed on the commit.
    const cause = `the gates pass in a clean checkout only by rewriting files: ${listed(last.rewritten, 20)}`;
    const ways = "Commit them as the gates leave them, or take them out of git and ignore them";
    if (last.rewritten.length > 0) objections.push({ key: `${CLEAN}files`, message: `${cause}. ${ways}.` });
    return { clean: objections.length > 0 ? "failed" : "passed", found };
  }

  const lacks = await whatItLacks(hearing);
  say("Trying the base there too, to see whether the commit is at fault.");
  // A step's Check is meant to fail on the base, and says nothing of the checkout.
  const gates = withEarlierGates(hearing.gates, last.failed).filter(({ name }) => name !== STEP_CHECK);
  const onBase = await judgeInClean({ ...hearing, gates }, [], { isLastTry: true, treeish: await planBase(work) });
  for (const { name, why, logs } of last.failed) {
    const key = CLEAN + name;
    const fails = `${name} passes in the worktree, but fails in a clean checkout`;
    const log = logs.length > 0 ? `Log: ${logs.at(-1)}` : `${why}`;
    if (onBase.failed.some((result) => result.name === name || result.name === SETUP)) {
      const message = `${fails}, as the base does, so nothing shows that a fresh clone would pass`;
      doubts.push({ key, message, details: [lacks, log], items: ["the base fails too"] });
    } else objections.push({ key, message: `${fails} of the same files (${why}). ${lacks} ${log}` });
  }
  return { clean: "failed", found };
}

async function whatItLacks({ candidate: { work }, newIgnored }: Hearing): Promise<string> {
  const missing = await ignoredPathsMissingIn(work.root, cleanCheckoutOf(work) ?? "/");
  const lacking = [...newIgnored, ...missing.filter((path) => !newIgnored.some((file) => file.startsWith(path)))];
  const noSetup = work.ledger.setup ? "" : " The plan has no setup command, so no package is installed there.";
  if (lacking.length === 0) {
    return `It may rely on a package that no manifest lists, or on a file outside the repository.${noSetup}`;
  }
  const ways = "Commit what is needed, have the setup or a gate make it, or list it in .worktreeinclude";
  return `It lacks these files, which git ignores: ${listed(lacking)}. ${ways}.${noSetup}`;
}
