// Runs the gates that are due, judges each against its baseline, and retries those that may be retried.
import type { GateResult } from "../../../schema/gates.ts";
import { allowedFailures } from "../ledger/rules/baseline.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { removesTests } from "./find_weakenings.ts";
import { resultOf, skippedResult } from "./gate_results.ts";
import { extendBaselines } from "./late_baseline.ts";
import { planBase } from "./plan_base.ts";
import { gatesInForce } from "./rules/in_force.ts";
import type { GateRun } from "./run_command.ts";
import type { GateRuns } from "./run_in_order.ts";
import type { Trial } from "./trial.ts";

export interface GateJudgement {
  results: GateResult[];
  /** For each gate that ran in this call: its last run, and the lines that say why it failed. */
  ran: Map<string, GateRun & { excerpt: string[] }>;
}

/** `earlier` holds results for the same files. A pass among them is reused, and a failure that now passes is flaky. */
export async function judgeGates(
  trial: Trial,
  earlier: GateResult[],
  run: (due: Gate[]) => Promise<GateRuns>,
): Promise<GateJudgement> {
  const { ledger } = trial.work;
  const { step } = trial.candidate;
  const known = new Map(earlier.filter(({ outcome }) => outcome !== "skipped").map((result) => [result.name, result]));
  const isDue = ({ name }: Gate): boolean => (known.get(name)?.outcome ?? "failed") === "failed";
  const ran: GateJudgement["ran"] = new Map();

  let due = gatesInForce(ledger, step).filter(isDue);
  for (let retries = 0; due.length > 0; retries++) {
    const runs = await run(due);
    if (retries === 0) await extendBaselines(trial, withNewFailures(trial, runs));
    const mayRunFewer = await explainsFewerTests(trial, runs);
    for (const [gate, gateRun] of runs) {
      const { result, excerpt } = resultOf(ledger, gate, gateRun, { failedBefore: known.get(gate.name), mayRunFewer });
      known.set(gate.name, result);
      ran.set(gate.name, { ...gateRun, excerpt });
    }
    due = due.filter((gate) => isDue(gate) && retries < (gate.retries ?? 0));
  }
  const gates = gatesOf(ledger, step);
  return { results: gates.map((gate) => known.get(gate.name) ?? skippedResult(gate)), ran };
}

/** Output that cannot be read is never within a baseline, so none is worth measuring for it. */
function withNewFailures({ work }: Trial, runs: GateRuns): string[] {
  const readable = [...runs].filter(([, { red }]) => red && !red.reading.unreadableReason);
  const failed = readable.filter(([gate, run]) => resultOf(work.ledger, gate, run).result.outcome === "failed");
  return failed.map(([gate]) => gate.name);
}

/** A test that was deleted or skipped has a check of its own, so it does not make a red gate look cut short as well. */
async function explainsFewerTests({ work, candidate }: Trial, runs: GateRuns): Promise<boolean> {
  const ranFewer = [...runs].some(
    ([{ name }, { red }]) => red && (red.reading.ran ?? 0) < (allowedFailures(work.ledger, name)?.ran ?? 0),
  );
  if (!ranFewer) return false;
  return removesTests(work.root, candidate.step ? candidate.from : await planBase(work), candidate.tree.hash);
}
