// Runs a list of gates in their order, in the worktree or the clean checkout, and finds those that mind our own files.
import { mentionsOwnFiles } from "../ledger/rules/own_files.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import type { GateCommand, GateRun } from "./run_command.ts";

/** A checkout in which gates run. */
export interface GateSite {
  folder: string;
  run(gate: GateCommand): Promise<GateRun>;
  withoutOwnFiles(body: () => Promise<void>): Promise<void>;
}

export type GateRuns = Map<Gate, GateRun>;

export interface OrderOptions {
  /** The names of the gates that run without our own files. A gate that turns out to need that is added. */
  hideFrom: string[];
  /** Also try without them a gate that fails without saying why. A baseline is worth that extra run. */
  suspicious?: boolean;
}

/** Gates marked `parallel` run together, then the others one by one. */
export async function runInOrder(site: GateSite, gates: Gate[], options: OrderOptions): Promise<GateRuns> {
  const together = gates.filter(({ parallel }) => parallel);
  const alone = gates.filter(({ parallel }) => !parallel).map((gate) => [gate]);
  const runs: GateRuns = new Map();
  for (const batch of [together, ...alone]) await runBatch(site, batch, runs, options);
  return new Map(gates.map((gate) => [gate, runs.get(gate) as GateRun]));
}

async function runBatch(site: GateSite, batch: Gate[], runs: GateRuns, options: OrderOptions): Promise<void> {
  const { hideFrom, suspicious } = options;
  const runAll = async (gates: Gate[]): Promise<void> => {
    await Promise.all(gates.map(async (gate) => runs.set(gate, await site.run(gate))));
  };
  const mayMindOwnFiles = (gate: Gate): boolean => {
    const red = runs.get(gate)?.red;
    if (!red) return false;
    const isUnexplained = red.why === "exit 1" && red.reading.failures.length === 0;
    return mentionsOwnFiles(red.output) || (suspicious === true && isUnexplained);
  };

  if (batch.some(({ name }) => hideFrom.includes(name))) return site.withoutOwnFiles(() => runAll(batch));
  await runAll(batch);
  const deleters = batch.filter((gate) => runs.get(gate)?.deletedOwnFiles);
  const suspects = batch.filter(mayMindOwnFiles);
  if (suspects.length > 0) await site.withoutOwnFiles(() => runAll(suspects));
  const helped = suspects.filter((gate) => !mayMindOwnFiles(gate));
  for (const { name } of new Set([...deleters, ...helped])) hideFrom.push(name);
}

/** The gates up to the last of `wanted`. A test needs the build that comes before it. */
export function withEarlierGates(gates: Gate[], wanted: Gate[]): Gate[] {
  const last = gates.findLastIndex((gate) => wanted.some(({ name }) => name === gate.name));
  return gates.filter((gate, at) => at <= last || gate.parallel);
}
