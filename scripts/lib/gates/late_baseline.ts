// Measures a baseline in the clean checkout: for a red gate that has none, and at the base's tip during a merge.
// Whatever fails there is allowed to fail from then on, so nothing may fail there for a reason of the checkout's own.
import type { GateBaseline } from "../../../schema/gates.ts";
import { currentBaseline, isWithin, sharedFailures } from "../ledger/rules/baseline.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { progress } from "../system/cli.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { baselineFrom } from "./baseline.ts";
import { inCleanCheckout } from "./clean_checkout.ts";
import { changedSince, ignoredFilesMissingIn, planStart } from "./ignored_files.ts";
import { planBase } from "./plan_base.ts";
import { isInstalled, namedIn } from "./rules/ignored_kinds.ts";
import { gatesInForce } from "./rules/in_force.ts";
import { type GateRuns, type GateSite, runInOrder, withEarlierGates } from "./run_in_order.ts";
import type { Trial } from "./trial.ts";

type Baselines = Record<string, GateBaseline>;
type Measure = (work: OpenPlan, site: GateSite, gates: Gate[]) => Promise<Baselines>;

/** `names` are the gates that have failures beyond what the trial's ledger allows. */
export async function extendBaselines(trial: Trial, names: string[]): Promise<void> {
  const { ledger } = trial.work;
  const red = gatesOf(ledger).filter(({ name }) => names.includes(name));
  const unmeasured = red.filter(({ name }) => !currentBaseline(ledger, name));
  Object.assign(ledger.baseline.gates, await beforeThePlan(trial, unmeasured));
  // What someone has pushed to the plan's own branch is the plan's to answer for.
  if (trial.candidate.kind !== "merge" || !ledger.merging || ledger.merging.ofOwnBranch) return;

  // The base's failures count only where the clean checkout adds none to those that HEAD is known to have.
  const atHead = await measureAt(trial, ledger.head, red, plainly);
  const trusted = red.filter(({ name }) => isWithin(atHead[name], currentBaseline(ledger, name)));
  ledger.merging.baseline = await measureAt(trial, ledger.merging.commit, trusted, plainly);
}

/** A failure is old if the plan's base has it, so that no earlier step brought it, and HEAD has it still. */
async function beforeThePlan(trial: Trial, gates: Gate[]): Promise<Baselines> {
  if (gates.length === 0) return {};
  const { head } = trial.work.ledger;
  const base = await planBase(trial.work);
  const atBase = await measureAt(trial, base, gates, warily);
  // At the finish, HEAD is what is being judged.
  if (base === head || trial.candidate.kind === "finish") return atBase;

  const redAtBase = gates.filter(({ name }) => !atBase[name] || atBase[name].known);
  const atHead = await measureAt(trial, head, redAtBase, warily);
  for (const [name, baseline] of Object.entries(atHead)) {
    // The base may be unable to run a gate or a setup that an earlier step has brought. Then the last baseline stands in.
    const earlier = [atBase[name], trial.work.ledger.baseline.gates[name]].find((one) => one && !one.known?.doubt);
    if (earlier) baseline.known = sharedFailures(earlier.known, baseline.known);
  }
  return { ...atBase, ...atHead };
}

/** Where the commit cannot be set up, nothing is learned. */
async function measureAt({ work, notes }: Trial, commit: string, gates: Gate[], measure: Measure): Promise<Baselines> {
  if (gates.length === 0) return {};
  progress(`Checking whether ${commit.slice(0, 7)} fails in the same way`);
  const inOrder = withEarlierGates(gatesInForce(work.ledger), gates);
  try {
    const measured = await inCleanCheckout(work, commit, (site) => measure(work, site, inOrder), { exact: true });
    return Object.fromEntries(Object.entries(measured).filter(([name]) => gates.some((gate) => gate.name === name)));
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    notes.push(`Warning: no baseline at ${commit.slice(0, 7)}. ${error.message}`);
    return {};
  }
}

async function plainly(work: OpenPlan, site: GateSite, gates: Gate[]): Promise<Baselines> {
  return baselinesOf(work, await runInOrder(site, gates, work.ledger));
}

/** A test may fail for want of an ignored fixture. So a failure counts only if it stays when given those files. */
async function warily(work: OpenPlan, site: GateSite, gates: Gate[]): Promise<Baselines> {
  const runs = await runInOrder(site, gates, work.ledger);
  const baselines = baselinesOf(work, runs);
  if (Object.values(baselines).every(({ known }) => !known)) return baselines;

  const missing = await ignoredFilesMissingIn(work, site.folder);
  const lent = missing.filter((path) => !isInstalled(path));
  copyPaths(lent, work.root, site.folder);
  const withFiles = lent.length > 0 ? await plainly(work, site, gates) : baselines;
  for (const [{ name }, { red }] of runs) {
    const baseline = baselines[name];
    if (!red || !baseline) continue;
    const doubt = reasonToDoubt(work, missing, red.output);
    const known = withFiles[name]?.known;
    // Without the fixture, the gate may not have got as far as its failures.
    baseline.known = red.reading.unreadableReason ? known : sharedFailures(baseline.known, known);
    if (baseline.known && doubt) baseline.known = { failures: {}, doubt };
  }
  return baselines;
}

function reasonToDoubt(work: OpenPlan, missing: string[], output: string): string | undefined {
  const packages = missing.filter((path) => path.endsWith("/"));
  if (packages.length > 0) return `the clean checkout lacks ${listed(packages)}, so the plan needs a setup command`;
  // Build output, say, which holds the very change that is being judged.
  const rebuilt = namedIn(output, missing).filter((path) => changedSince(work.root, path, planStart(work)));
  return rebuilt.length > 0
    ? `it needs ${listed(rebuilt)}, which neither the setup nor an earlier gate makes`
    : undefined;
}

function baselinesOf({ ledger }: OpenPlan, runs: GateRuns): Baselines {
  return Object.fromEntries([...runs].map(([gate, run]) => [gate.name, baselineFrom(ledger.setup, gate, run)]));
}
