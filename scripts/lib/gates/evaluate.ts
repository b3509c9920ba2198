// Runs the gates on a tree and records the evidence: for a step, or in full for `sync`, `recover --adopt` and `finish`.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { GateEvidence, GateResult, Objection, Step } from "../../../schema/ledger.ts";
import { SCRATCH } from "../ledger/paths.ts";
import { isWithin } from "../ledger/rules/baseline.ts";
import { objectionLines, waiveCommand } from "../ledger/rules/objections.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { evidenceOf, fingerprintOf, freshGates, isWaived, stepById, unwaived } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { changedPaths } from "../system/git_queries.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { baselineAt, removeScratchCheckout } from "./baseline.ts";
import { printResult, resultOf } from "./gate_results.ts";
import { type GateRun, runGates } from "./run_gates.ts";

export interface EvaluationOptions {
  step?: Step;
  /** The command that runs this again. */
  retryCommand: string;
  /** Run every gate, even one that has passed on this tree. */
  fresh?: boolean;
  /** What else is wrong with the tree, given the results. */
  audit?: (results: GateResult[]) => Promise<Pick<GateEvidence, "objections" | "remarks">>;
}

export async function verify(
  work: OpenPlan,
  tree: WorkingTree,
  { step, retryCommand, fresh, audit }: EvaluationOptions,
): Promise<GateEvidence> {
  if (tree.unhashable) {
    throw new CliError(EXIT.refused, `Cannot run the gates: ${tree.unhashable.why}`, tree.unhashable.command);
  }
  const fingerprint = fingerprintOf(work.ledger, tree.hash, step);
  const gates = gatesOf(work.ledger, step);
  const earlier = freshGates(work.ledger, tree.hash, step)?.results ?? [];
  const results = new Map(
    earlier.filter(({ outcome }) => !fresh || outcome === "failed").map((result) => [result.name, result]),
  );
  const isDue = ({ name }: Gate): boolean =>
    (results.get(name)?.outcome ?? "failed") === "failed" && !isWaived(work.ledger, step, `gate:${name}`);
  const shown = new Map<string, string[]>();
  if (existsSync(join(work.root, SCRATCH, "base"))) await removeScratchCheckout(work);

  for (
    let attempt = 0, due = gates.filter(isDue);
    due.length > 0;
    due = due.filter((gate) => isDue(gate) && attempt <= (gate.retries ?? 0))
  ) {
    const runs = await runGates(work, due);
    await refuseChanges(work, tree, retryCommand);
    if (attempt++ === 0) await extendBaseline(work, runs);
    for (const [gate, run] of runs) {
      const { result, lines } = resultOf(work, gate, run, results.get(gate.name));
      results.set(gate.name, result);
      shown.set(gate.name, lines);
    }
  }

  const all = gates.map(
    ({ name, command, partial }): GateResult =>
      results.get(name) ?? { name, command, partial, outcome: "skipped", seconds: 0, logs: [] },
  );
  for (const result of all) printResult(result, shown.get(result.name));
  const objections: Objection[] = all
    .filter(({ outcome }) => outcome === "failed")
    .map(({ name, why }) => ({ key: `gate:${name}`, message: `${name} failed: ${why}` }));
  if (gates.length === 0) {
    objections.push({
      key: "no-gates",
      message: "there are no gates, so nothing was checked; add one to gateCommands in the ledger",
    });
  }
  const more = await audit?.(all);
  const evidence = {
    fingerprint,
    tree: tree.hash,
    results: all,
    objections: [...objections, ...(more?.objections ?? [])],
    remarks: more?.remarks ?? [],
  };
  await update(work, (ledger) => {
    if (step) evidenceOf(stepById(ledger, step.id)).gates = evidence;
    else ledger.checked = evidence;
  });
  return evidence;
}

/** Runs the full gates outside a step, and stops unless they pass. */
export async function verifyInFull(
  work: OpenPlan,
  tree: WorkingTree,
  what: string,
  options: EvaluationOptions & { advice: string },
): Promise<GateEvidence> {
  const evidence = await verify(work, tree, options);
  const objections = unwaived(work.ledger, undefined, evidence.objections);
  const [first] = objections;
  if (!first) return evidence;
  const waive = waiveCommand(first, "--plan-wide");
  const lines = objectionLines(objections);
  if (first.key === "no-gates") throw new CliError(EXIT.person, `Cannot ${what}:\n${lines}`, waive);
  const message = `Cannot ${what}: the gates failed. ${options.advice}, or a person accepts that with \`${waive}\`\n${lines}`;
  throw new CliError(EXIT.failed, message, options.retryCommand, { gates: evidence.results });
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
