// The baseline: the failures that a plan's gates had before it. `init` measures it in the worktree. Later it is measured
// in the clean checkout, since an old failure is one that the base has now.
import type { CandidateKind, GateBaseline, Known } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { mainRoot } from "../ledger/paths.ts";
import { allowedFailures, currentBaseline, failureIds, narrowBaseline } from "../ledger/rules/baseline.ts";
import { doubtNotice, openDoubts } from "../ledger/rules/doubts.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { notice, say } from "../system/cli.ts";
import { isAncestor, tryGit } from "../system/git.ts";
import { listed, plural } from "../system/rules/text.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { baseTips, isOnBase } from "../worktree/base_branch.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { type CheckoutOwner, inCleanCheckout } from "./clean/checkout.ts";
import { removesTests } from "./find_weakenings.ts";
import { acceptIgnoredFiles, ignoredPathsMissingIn } from "./ignored_files.ts";
import { type Baseline, isWorse, knownOf } from "./judge.ts";
import { gateNames } from "./rules/probe_gates.ts";
import type { GateRun } from "./run_command.ts";
import { SetupFailure } from "./setup.ts";
import { type GateRuns, hiddenGateNote, runInOrder, withEarlierGates, worktreeSite } from "./site.ts";

type Baselines = Record<string, GateBaseline>;

/** The newest commit of the branch that holds none of the plan's changes: where it began, or the base that it took in since. */
export async function planBase(work: OpenPlan): Promise<string> {
  const { root, ledger } = work;
  const start = ledger.baseline.commit;
  const hasStart = await isAncestor(root, start, ledger.head);
  // A plan that runs on its base may have pushed its own commits there.
  if (hasStart && isOnBase(work)) return start;

  const tips = (await baseTips(work)).map(({ commit }) => commit);
  const merged = (await tryGit(root)`merge-base ${ledger.head} ${tips}`).stdout.trim();
  if (!merged) return hasStart ? start : ledger.head;
  return hasStart && (await isAncestor(root, merged, start)) ? start : merged;
}

/**
 * Unless the files are those of the plan's base, a failure may come from uncommitted edits or from the plan's own commits.
 * Then it is not recorded, and the base is measured when that is needed.
 */
export async function runBaseline(work: OpenPlan, { isBase }: { isBase: boolean }): Promise<void> {
  const hideFrom = [...work.ledger.hideFrom];
  const runs = await runInOrder(worktreeSite(work), gatesOf(work.ledger), { hideFrom, suspicious: true });
  await acceptIgnoredFiles(work);
  say(...hideFrom.filter((name) => !work.ledger.hideFrom.includes(name)).map(hiddenGateNote));
  await update(work, (ledger) => {
    ledger.hideFrom = hideFrom;
    for (const [gate, run] of runs) {
      if (!run.red || isBase) recordBaseline(ledger, gate.name, baselineFrom(ledger.setup, gate, run));
    }
  });
  for (const [gate, run] of runs) say(...baselineLines(gate, run, isBase));
  const isRed = [...runs.values()].some(({ red }) => red);
  const lacking = isRed ? await ignoredPathsMissingIn(mainRoot(work) ?? work.root, work.root) : [];
  if (lacking.length > 0) {
    const way = "If a gate needs one, copy it over and list it in .worktreeinclude, or have the setup make it.";
    say(`The worktree lacks these ignored files of the main checkout: ${listed(lacking)}. ${way}`);
  }
  say(...doubtNotice(openDoubts(work.ledger)));
}

function baselineLines({ name }: Gate, { red, log }: GateRun, isBase: boolean): string[] {
  if (!red) return [`Baseline ${name}: green`];
  const { failures, unreadableReason, caveat } = red.reading;
  if (unreadableReason) {
    const way = `It must go green, or a person waives gate:${name}`;
    const excerpt = failureExcerpt(red.output, 8).map((line) => `  ${line}`);
    return [`Baseline ${name}: red (${red.why}), and ${unreadableReason}. ${way}. Log: ${log}`, ...excerpt];
  }
  const mind = caveat ? ` Mind that ${caveat}.` : "";
  const rule = isBase ? "It passes while it has no new one." : "Only those that the base has too will pass.";
  return [`Baseline ${name}: red, ${plural(failures.length, "failure")}. ${rule}${mind} Log: ${log}`];
}

function baselineFrom(setup: string | null, gate: Gate, { red, ran }: GateRun): GateBaseline {
  return { command: gate.command, setup, known: red && knownOf(gate, red.reading), ran };
}

/** A gate's first baseline is the one that `knownRed` accepts. */
function recordBaseline({ baseline }: Ledger, name: string, measured: GateBaseline): void {
  baseline.gates[name] = measured;
  (baseline.failingAtStart ??= {})[name] ??= measured.known ? failureIds(measured.known) : [];
}

/** For the judge. What it measures goes into the ledger of `work`, which is a copy. */
export function baselineOfPlan(work: OpenPlan, kind: CandidateKind, change: { from: string; to: string }): Baseline {
  const { root, ledger } = work;
  const measured = new Set<string>();
  const allowed = (name: string): Known | undefined => allowedFailures(ledger, name);

  /** A run that has a new failure fails whatever the base does now, so only an excuse is worth checking. */
  const needsBase = (gate: Gate, run: GateRun): boolean => {
    if (!currentBaseline(ledger, gate.name)) return true;
    if (!run.red || isWorse(run, allowed(gate.name))) return false;
    const before = allowed(gate.name)?.errors;
    return (
      kind === "finish" || knownOf(gate, run.red.reading).errors?.some((error) => !before?.includes(error)) === true
    );
  };

  const measureFor = async (red: GateRuns): Promise<void> => {
    const runs = [...red].filter(([{ name }]) => name in ledger.gateCommands && !measured.has(name));
    for (const [{ name }] of runs) measured.add(name);
    const due = runs.filter(([gate, run]) => needsBase(gate, run));
    const atBase = due.length > 0 ? await measureAt(work, await planBase(work), new Map(due)) : {};
    for (const [gate, { red: now }] of due) {
      const before = currentBaseline(ledger, gate.name);
      const again = atBase[gate.name];
      if (again && before) narrowBaseline(before, again);
      else if (again) recordBaseline(ledger, gate.name, again);
      const known = currentBaseline(ledger, gate.name)?.known;
      if (known && now) known.errors = knownOf(gate, now.reading).errors;
    }

    // What someone has pushed to the plan's own branch is the plan's to answer for.
    if (kind !== "merge" || !ledger.merging || ledger.merging.ofOwnBranch) return;
    const worse = runs.filter(([{ name }, run]) => isWorse(run, allowed(name)));
    if (worse.length === 0) return;
    ledger.merging.baseline = {
      ...ledger.merging.baseline,
      ...(await measureAt(work, ledger.merging.commit, new Map(worse))),
    };
  };

  const losesTests = async (): Promise<boolean> =>
    (await removesTests(root, change.from, change.to)) || removesTests(root, await planBase(work), change.to);
  return { allowed, measureFor, losesTests };
}

/**
 * Runs the gates of `red` in full on another commit. Whatever fails there is excused, so the commit is also given the
 * worktree's single ignored files, such as `.env`. Not its folders: an ignored `dist/` holds the very change in question.
 */
export async function measureAt(owner: CheckoutOwner, commit: string, red: GateRuns): Promise<Baselines> {
  const { root, ledger } = owner;
  const gates = withEarlierGates(gatesOf(ledger), [...red.keys()]);
  notice(`Running ${gateNames(gates)} on ${commit.slice(0, 7)}, to see whether the failures are old.`);
  try {
    const runs = await inCleanCheckout(owner, commit, { exact: true }, async (site) => {
      const files = (await ignoredPathsMissingIn(root, site.folder)).filter((path) => !path.endsWith("/"));
      copyPaths(files, root, site.folder);
      return runInOrder(site, gates, { hideFrom: [...(ledger.hideFrom ?? [])] });
    });
    const names = [...red.keys()].map(({ name }) => name);
    const wanted = [...runs].filter(([{ name }]) => names.includes(name));
    return Object.fromEntries(wanted.map(([gate, run]) => [gate.name, baselineFrom(ledger.setup, gate, run)]));
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    notice(`Warning: no baseline at ${commit.slice(0, 7)}. ${error.message}`);
    return {};
  }
}
