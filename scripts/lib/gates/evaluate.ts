// Evaluates a tree: runs the gates that are due, then walks the table of checks. `checkpoint.ts` prints and stores it.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { type GateEvidence, GateResult } from "../../../schema/gates.ts";
import { isWithin } from "../ledger/rules/baseline.ts";
import { fingerprintOf, freshGates } from "../ledger/rules/evidence.ts";
import { gateKey, isWaived } from "../ledger/rules/objections.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { changedPaths } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { baselineAt, removeScratchCheckout } from "./baseline.ts";
import type { Candidate } from "./checks/check.ts";
import { runChecks } from "./checks/table.ts";
import { resultOf } from "./gate_results.ts";
import { type GateRun, runGates } from "./run_gates.ts";

export interface EvaluationOptions {
  /** The command that runs this again. */
  retryCommand: string;
  /** Run every gate, even one that has passed on this tree. */
  fresh?: boolean;
}

export interface Evaluation {
  evidence: GateEvidence;
  /** For each gate that ran in this call, the lines that say why it failed. */
  excerpts: Map<string, string[]>;
}

export async function evaluate(work: OpenPlan, candidate: Candidate, options: EvaluationOptions): Promise<Evaluation> {
  const { tree, step } = candidate;
  if (tree.unhashable) {
    throw new CliError(EXIT.refused, `Cannot run the gates: ${tree.unhashable.why}`, tree.unhashable.command);
  }
  const fingerprint = fingerprintOf(work.ledger, tree.hash, step);
  const gates = gatesOf(work.ledger, step);
  const earlier = freshGates(work.ledger, tree.hash, step)?.results ?? [];
  const reusable = earlier.filter(({ outcome }) => outcome === "failed" || (outcome !== "skipped" && !options.fresh));
  const known = new Map(reusable.map((result) => [result.name, result]));
  const isDue = ({ name }: Gate): boolean =>
    (known.get(name)?.outcome ?? "failed") === "failed" && !isWaived(work.ledger, step, gateKey(name));
  const excerpts = new Map<string, string[]>();
  if (existsSync(join(work.root, SCRATCH, "base"))) await removeScratchCheckout(work);

  let due = gates.filter(isDue);
  for (let retries = 0; due.length > 0; retries++) {
    const runs = await runGates(work, due);
    await refuseChanges(work, tree, options.retryCommand);
    if (retries === 0) await extendBaseline(work, runs);
    for (const [gate, run] of runs) {
      const { result, lines } = resultOf(work, gate, run, known.get(gate.name));
      known.set(gate.name, result);
      excerpts.set(gate.name, lines);
    }
    due = due.filter((gate) => isDue(gate) && retries < (gate.retries ?? 0));
  }

  const results = gates.map(
    ({ name, command, partial }): GateResult =>
      known.get(name) ?? { name, command, partial, outcome: "skipped", seconds: 0, logs: [] },
  );
  const { objections, remarks } = await runChecks({ ...candidate, work, results });
  return { evidence: { fingerprint, tree: tree.hash, results, objections, remarks }, excerpts };
}

async function refuseChanges(work: OpenPlan, before: WorkingTree, retryCommand: string): Promise<void> {
  const after = await workingTree(work);
  if (after.hash === before.hash && after.withheld.length === 0) return;
  const paths = after.unhashable ? after.changed : await changedPaths(work.root, before.hash, after.hash);
  const names = listed([...paths, ...after.withheld.map(({ message }) => message)], 20);
  const advice = "If a gate wrote them, ignore them in git, or keep them and run again";
  throw new CliError(
    EXIT.failed,
    `Cannot record a pass: files changed while the gates ran, so the result is stale: ${names}. ${advice}`,
    retryCommand,
  );
}

/** Measures the baseline where a red gate has none, and at the base's tip where a merge brings new failures. */
async function extendBaseline(work: OpenPlan, runs: Map<Gate, GateRun>): Promise<void> {
  const { baseline, merging, head } = work.ledger;
  const red = [...runs].filter(
    ([gate, run]) => run.red && !run.red.reading.unreadableReason && !resultOf(work, gate, run).result.known,
  );
  const due = gatesOf(work.ledger).filter(
    ({ name, command }) =>
      red.some(([gate]) => gate.name === name) && (merging || baseline.gates[name]?.command !== command),
  );
  if (due.length === 0) return;
  const atHead = await baselineAt(work, head, due);
  // The temporary checkout may lack something. The base's failures count only where HEAD has none there that are new.
  const trusted = due.filter(({ name }) => !baseline.gates[name] || isWithin(atHead[name], baseline.gates[name]));
  const atBase = merging && trusted.length > 0 ? await baselineAt(work, merging.commit, trusted) : {};
  await update(work, (ledger) => {
    if (ledger.merging) ledger.merging.baseline = atBase;
    else Object.assign(ledger.baseline.gates, atHead);
  });
}
