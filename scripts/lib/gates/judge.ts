// The one judge: runs gates at a site and compares each red one with its baseline. Steps, merges, adopted commits, the
// finish and `verify --rerun` differ only in the site and the baseline that they hand it.
import type { GateResult, Known } from "../../../schema/gates.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { hash } from "../system/rules/hash.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { compare, toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import type { Reading } from "../toolchains/failures/read.ts";
import { isNamedForTests } from "./rules/probe_gates.ts";
import type { GateRun } from "./run_command.ts";
import { SetupFailure } from "./setup.ts";
import type { GateRuns, StopRule } from "./site.ts";

const MAX_EXCERPT_LINES = 20;

/** Runs gates on one tree at one site. It may throw a `SetupFailure`. */
export type RunGates = (gates: Gate[], stopsAt?: StopRule) => Promise<GateRuns>;

/** The failures that a red gate may have. */
export interface Baseline {
  allowed(name: string): Known | undefined;
  /** Sees the red runs before they are judged, and may measure the base for them. */
  measureFor(red: GateRuns): Promise<void>;
  /** Whether tests were deleted or skipped. That has a check of its own, so the gate does not look cut short as well. */
  losesTests(): Promise<boolean>;
}

interface Options {
  /** Results on the same files. A pass among them is reused, and a failure that now passes is flaky. */
  earlier?: GateResult[];
  /** The names of the gates that are not run. */
  waived?: string[];
  /** Run the later gates after one has failed. */
  keepGoing?: boolean;
}

export interface Judgement {
  /** One for each gate. A setup that failed comes first, as a gate named `setup`. */
  results: GateResult[];
  /** For each gate that ran in this call, the lines that say why it failed. */
  excerpts: Map<string, string[]>;
  /** The results that keep the tree from passing. */
  failed: GateResult[];
}

export async function judge(
  run: RunGates,
  gates: Gate[],
  baseline: Baseline,
  options: Options = {},
): Promise<Judgement> {
  const { earlier = [], waived = [], keepGoing = false } = options;
  const known = new Map(earlier.filter(({ outcome }) => outcome !== "skipped").map((result) => [result.name, result]));
  const excerpts = new Map<string, string[]>();
  const tries = new Map<string, number>();
  const inForce = gates.filter(({ name }) => !waived.includes(name));
  const isDue = ({ name, retries = 0 }: Gate): boolean =>
    (known.get(name)?.outcome ?? "failed") === "failed" && (tries.get(name) ?? 0) <= retries;
  // A done step's Check may be outdated on purpose, so it stops nothing.
  const hasLost = (gate: Gate): boolean => !gate.ofSteps && !isDue(gate) && known.get(gate.name)?.outcome === "failed";
  const resultsNow = (): GateResult[] => gates.map((gate) => known.get(gate.name) ?? skippedResult(gate));

  while (inForce.some(isDue) && (keepGoing || !inForce.some(hasLost))) {
    const due = inForce.filter(isDue);
    const stopsAt: StopRule = (gate, gateRun) =>
      !keepGoing && !gate.ofSteps && due.includes(gate) && isWorse(gateRun, baseline.allowed(gate.name));
    let runs: GateRuns;
    try {
      runs = new Map([...(await run(due, stopsAt))].filter(([gate]) => due.includes(gate)));
    } catch (error) {
      if (error instanceof SetupFailure) return afterFailedSetup(error, gates);
      throw error;
    }

    // Output that cannot be read is within no baseline, so none is worth measuring for it.
    const red = new Map([...runs].filter(([, { red }]) => red && !red.reading.unreadableReason));
    await baseline.measureFor(red);
    const ranFewer = [...red].some(
      ([{ name }, { red }]) => (red?.reading.ran ?? 0) < (baseline.allowed(name)?.ran ?? 0),
    );
    const mayRunFewer = ranFewer && (await baseline.losesTests());

    for (const [gate, gateRun] of runs) {
      const { result, excerpt } = resultOf(gate, gateRun, baseline.allowed(gate.name), mayRunFewer);
      const before = known.get(gate.name);
      if (before && result.outcome !== "failed") {
        result.outcome = "flaky";
        result.logs.unshift(...before.logs.slice(-1));
        result.withinRetries = !earlier.some(({ name, outcome }) => name === gate.name && outcome === "failed");
      }
      known.set(gate.name, result);
      excerpts.set(gate.name, excerpt);
      tries.set(gate.name, (tries.get(gate.name) ?? 0) + 1);
    }
  }
  const results = resultsNow();
  const lost = inForce.filter(hasLost).map(({ name }) => name);
  return { results, excerpts, failed: results.filter(({ name }) => lost.includes(name)) };
}

export function afterFailedSetup({ result, excerpt }: SetupFailure, gates: Gate[]): Judgement {
  return {
    results: [result, ...gates.map(skippedResult)],
    excerpts: new Map([[result.name, excerpt]]),
    failed: [result],
  };
}

/** Whether a run has a failure beyond those allowed, however many tests it ran. */
export function isWorse({ red }: GateRun, allowed: Known | undefined): boolean {
  return red !== undefined && !(allowed && compare(allowed, red.reading, { partial: true }).noWorse);
}

/** What the ledger keeps of a red run. */
export function knownOf(gate: Gate, reading: Reading): Known {
  const runsTests = reading.ran !== undefined || isNamedForTests(gate);
  return {
    ...toBaseline(reading),
    nonePassed: (runsTests && !reading.passed) || undefined,
    examples: reading.failures.slice(0, 5).map(({ text }) => clip(oneLine(text), 160)),
    // Numbers are left out, since lines move and ports and durations vary.
    errors: [...new Set(reading.failures.map(({ text }) => hash(text.replace(/\d+/g, ""), 8)))],
  };
}

function resultOf(
  gate: Gate,
  { red, log, seconds, ran }: GateRun,
  allowed: Known | undefined,
  mayRunFewer: boolean,
): { result: GateResult; excerpt: string[] } {
  const { name, command, partial } = gate;
  const common = { name, command, partial, seconds, ran, logs: [log] };
  if (!red) return { result: { ...common, outcome: "passed" }, excerpt: [] };

  const known = knownOf(gate, red.reading);
  const comparison = allowed && compare(allowed, red.reading, { partial: partial || mayRunFewer });
  // As where a linter that comes first in the script is red, so that the tests never start.
  const checksNothing = known.nonePassed && !allowed?.nonePassed;
  if (comparison?.noWorse && !checksNothing) return { result: { ...common, outcome: "no-worse", known }, excerpt: [] };

  const isComparable = comparison && !allowed.doubt && !red.reading.unreadableReason;
  const added = isComparable ? comparison.fresh : [];
  let detail = added.length > 0 ? `${added.length} new against the baseline` : comparison?.why;
  if (comparison?.noWorse) detail = "and it counts no passing test";
  const lines = added.flatMap(({ text }) => text.split("\n"));
  if (lines.length > MAX_EXCERPT_LINES) lines.splice(MAX_EXCERPT_LINES, Infinity, "…");
  return {
    result: { ...common, outcome: "failed", why: detail ? `${red.why}, ${detail}` : red.why },
    excerpt: lines.length > 0 ? lines : failureExcerpt(red.output),
  };
}

function skippedResult({ name, command, partial }: Gate): GateResult {
  return { name, command, partial, outcome: "skipped", seconds: 0, logs: [] };
}
