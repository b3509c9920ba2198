// A site is a checkout in which gates run: the plan's worktree, or its clean checkout. This runs gates there in their
// order, and keeps our own files out of their way and safe from them.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { backupOf, ownPath } from "../ledger/paths.ts";
import { DRAFT, LEDGER, mentionsOwnFiles, SCRATCH } from "../ledger/rules/own_files.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { type OpenPlan, withLedgerLock } from "../ledger/store.ts";
import { withOwnFilesAside } from "../worktree/during_gates.ts";
import { type GateCommand, type GateRun, runInFolder } from "./run_command.ts";

export interface GateSite {
  folder: string;
  run(gate: GateCommand): Promise<GateRun>;
  withoutOwnFiles(body: () => Promise<void>): Promise<void>;
}

export type GateRuns = Map<Gate, GateRun>;

export type StopRule = (gate: Gate, run: GateRun) => boolean;

interface OrderOptions {
  /** The names of the gates that run without our own files. A gate that turns out to need that is added. */
  hideFrom: string[];
  /** Also try without them a gate that fails without saying why. A baseline is worth that extra run. */
  suspicious?: boolean;
  /** Whether the later gates need not run after this. */
  stopsAt?: StopRule;
}

/** Gates marked `parallel` run together, then the others one by one. */
export async function runInOrder(site: GateSite, gates: Gate[], options: OrderOptions): Promise<GateRuns> {
  const together = gates.filter(({ parallel }) => parallel);
  const alone = gates.filter(({ parallel }) => !parallel).map((gate) => [gate]);
  const runs: GateRuns = new Map();
  for (const batch of [together, ...alone]) {
    await runBatch(site, batch, runs, options);
    if ([...runs].some(([gate, run]) => options.stopsAt?.(gate, run))) break;
  }
  return new Map([...runs].sort(([one], [other]) => gates.indexOf(one) - gates.indexOf(other)));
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
export function withEarlierGates(gates: Gate[], wanted: { name: string }[]): Gate[] {
  const last = gates.findLastIndex((gate) => wanted.some(({ name }) => name === gate.name));
  return gates.filter((gate, at) => at <= last || gate.parallel);
}

export function worktreeSite(work: OpenPlan): GateSite {
  return {
    folder: work.root,
    run: (gate) => runCommand(work, gate),
    withoutOwnFiles: (body) => withOwnFilesAside(work, body),
  };
}

export async function runCommand(work: OpenPlan, gate: GateCommand): Promise<GateRun> {
  const restoreOwnFiles = rememberOwnFiles(work);
  const logFolder = join(ownPath(work, SCRATCH), "logs");
  const run = await runInFolder({ folder: work.root, logFolder }, gate);
  // While our files are set aside the log is written there, and it comes back with them.
  const log = join(work.root, SCRATCH, "logs", basename(run.log));
  return { ...run, log, deletedOwnFiles: await restoreOwnFiles() };
}

/** Returns a function that puts back the ledger and the plan if they have been deleted since, and says if it had to. */
function rememberOwnFiles(work: OpenPlan): () => Promise<boolean> {
  const ledger = ownPath(work, LEDGER);
  const plans = [work.ledger.planDoc, DRAFT].map((file) => ownPath(work, file)).filter(existsSync);
  const contents = new Map(plans.map((path) => [path, readFileSync(path)]));
  return async () => {
    if ([ledger, ...plans].every(existsSync)) return false;
    await withLedgerLock(work, () => {
      contents.set(ledger, readFileSync(backupOf(work).ledger));
      for (const [path, content] of contents) {
        mkdirSync(dirname(path), { recursive: true });
        if (!existsSync(path)) writeFileSync(path, content);
      }
    });
    return true;
  };
}

export function hiddenGateNote(name: string): string {
  const advice = "Have its tool ignore .claude/ and .dev-loop/, for when you or your CI run it.";
  return `Gate ${name} reads dev-loop's own files, or deletes them, so it runs with them set aside. ${advice}`;
}
