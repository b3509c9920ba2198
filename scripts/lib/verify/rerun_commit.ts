// Runs one commit's gates, and judges a red one against the base, failure by failure.
import { GateBaseline } from "../../../schema/gates.ts";
import type { Settings } from "../../../schema/settings.ts";
import { type CheckoutOwner, inCleanCheckout, runGatesClean } from "../gates/clean_checkout.ts";
import { removesTests } from "../gates/find_weakenings.ts";
import type { GateRun } from "../gates/run_command.ts";
import { type GateSite, runInOrder } from "../gates/run_in_order.ts";
import { SetupFailure } from "../gates/setup.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { hash } from "../system/rules/hash.ts";
import { compare, toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import type { CommitVerdict, RerunResult } from "./rules/commit_verdict.ts";

type Owner = CheckoutOwner & { ledger: Settings };

type LastRun = GateRun & { retried: boolean };

/** Each red gate's failures, by the gate's name. */
type Baseline = Map<string, GateBaseline["known"]>;

/** By commit and settings, since most commits of a range share one. */
const baselines = new Map<string, Baseline>();

export async function rerunCommit(
  owner: Owner,
  { commit, waivedGates }: CommitVerdict,
  base: string | undefined,
): Promise<RerunResult[]> {
  const gates = gatesOf(owner.ledger);
  const due = gates.filter(({ name }) => !waivedGates.includes(name));
  let runs: Map<string, LastRun>;
  try {
    runs = await inCleanCheckout(owner, commit, (site) => runWithRetries(site, due), { exact: true });
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
    return [{ name: "setup", outcome: "failed", why: "no gate could run", excerpt: failureExcerpt(error.output) }];
  }

  const results: RerunResult[] = [];
  for (const { name } of gates) {
    const run = runs.get(name);
    if (!run) results.push({ name, outcome: "skipped", excerpt: [] });
    else if (!run.red) results.push({ name, outcome: run.retried ? "flaky" : "passed", excerpt: [] });
    else results.push(await judgeRed(owner, { name, ...run.red }, { commit, base }));
  }
  return results;
}

async function runWithRetries(site: GateSite, gates: Gate[]): Promise<Map<string, LastRun>> {
  const runs = new Map<string, LastRun>();
  const hideFrom: string[] = [];
  let due = gates;
  for (let retries = 0; due.length > 0; retries++) {
    for (const [{ name }, run] of await runInOrder(site, due, { hideFrom })) {
      runs.set(name, { ...run, retried: retries > 0 });
    }
    due = due.filter((gate) => runs.get(gate.name)?.red && retries < (gate.retries ?? 0));
  }
  return runs;
}

async function judgeRed(
  owner: Owner,
  { name, ...red }: { name: string } & NonNullable<GateRun["red"]>,
  { commit, base }: { commit: string; base: string | undefined },
): Promise<RerunResult> {
  const known = base && (await baselineAt(owner, base)).get(name);
  const comparison = known
    ? compare(known, red.reading, { partial: await removesTests(owner.root, base, commit) })
    : undefined;
  if (comparison?.noWorse) return { name, outcome: "no-worse", excerpt: [] };
  const why = comparison?.why ? `${red.why}, ${comparison.why}` : red.why;
  return { name, outcome: "failed", why, excerpt: failureExcerpt(red.output, 10) };
}

/** A base that cannot be set up excuses nothing. */
async function baselineAt(owner: Owner, base: string): Promise<Baseline> {
  const key = hash([base, owner.ledger]);
  const measured = baselines.get(key);
  if (measured) return measured;

  const baseline: Baseline = new Map();
  baselines.set(key, baseline);
  try {
    for (const [{ name }, { red }] of await runGatesClean(owner, base, gatesOf(owner.ledger))) {
      baseline.set(name, red && toBaseline(red.reading));
    }
  } catch (error) {
    if (!(error instanceof SetupFailure)) throw error;
  }
  return baseline;
}
