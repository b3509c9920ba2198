// Runs gate commands: each with closed stdin, CI=1, a timeout and a log, and reads what a red one printed.
import { closeSync, existsSync, openSync, readdirSync, readSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { ownPath } from "../ledger/paths.ts";
import { mentionsOwnFiles, SCRATCH } from "../ledger/rules/own_files.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { progress, say } from "../system/cli.ts";
import { MAX_OUTPUT_BYTES, runJob } from "../system/process.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { readFailures, type Reading } from "../toolchains/failures/read.ts";
import { stopsEarly } from "../toolchains/failures/wrappers.ts";
import { withOwnFilesAside } from "../worktree/hide_own_files.ts";

const MAX_READ_BYTES = 8 * 1024 * 1024;
const KEPT_LOGS = 200;
const HEARTBEAT_MS = 15_000;

export interface GateRun {
  log: string;
  seconds: number;
  /** Absent when it passed. */
  red?: { why: string; output: string; reading: Reading };
}

function sizeOf(log: string): number {
  return statSync(log, { throwIfNoEntry: false })?.size ?? 0;
}

/** The end of a log. */
export function tailOf(log: string, most = MAX_READ_BYTES): string {
  const size = sizeOf(log);
  if (size === 0) return "";
  const file = openSync(log, "r");
  const buffer = Buffer.alloc(Math.min(size, most));
  readSync(file, buffer, 0, buffer.length, size - buffer.length);
  closeSync(file);
  return buffer.toString();
}

export async function runCommand(
  work: OpenPlan,
  { name, command, timeout }: Omit<Gate, "partial">,
  cwd = work.root,
): Promise<GateRun> {
  const file = join("logs", `${Date.now()}-${name.replaceAll(":", "-")}.log`);
  const log = join(ownPath(work, SCRATCH), file);
  const started = Date.now();
  progress(`Running ${name}: ${clip(oneLine(command), 200)}`);
  const heartbeat = setInterval(() => {
    const last = tailOf(log, 2000).trim().split("\n").at(-1) ?? "";
    progress(`  ${name}: ${Math.round((Date.now() - started) / 1000)} s so far. ${clip(oneLine(last), 100)}`);
  }, HEARTBEAT_MS);
  const env = { CI: "1", NO_COLOR: "1", FORCE_COLOR: undefined };
  const job = { argv: ["sh", "-c", command], cwd, env, log, timeoutMs: timeout * 1000 };
  const { code, cut, seconds } = await runJob(job).finally(() => clearInterval(heartbeat));
  const run = { log: join(work.root, SCRATCH, file), seconds };
  if (code === 0 && !cut) return run;

  const limit = `printed over the limit of ${MAX_OUTPUT_BYTES / 1024 / 1024} MB`;
  const why = cut === "timeout" ? `timed out after ${timeout} s` : cut ? limit : `exit ${code}`;
  const tooLong = sizeOf(log) > MAX_READ_BYTES && "its output is too long to read";
  const unreadableReason = (cut && `it ${why}`) || tooLong || (stopsEarly(command) && "it stops at its first failure");
  const output = tailOf(log, unreadableReason ? 200_000 : MAX_READ_BYTES);
  return {
    ...run,
    red: {
      why,
      output,
      reading: unreadableReason ? { failures: [], unreadableReason } : readFailures(output, cwd, code),
    },
  };
}

/** Gates marked `parallel` run together, then the others one by one.
 * With `suspicious`, as for a baseline, a gate that fails without saying why is also tried without our own files. */
export async function runGates(work: OpenPlan, gates: Gate[], suspicious = false): Promise<Map<Gate, GateRun>> {
  pruneLogs(work);
  const runs = new Map<Gate, GateRun>();
  const runAll = async (batch: Gate[]): Promise<void> => {
    const run = async (gate: Gate): Promise<unknown> => runs.set(gate, await runCommand(work, gate));
    await Promise.all(batch.filter(({ parallel }) => parallel).map(run));
    for (const gate of batch.filter(({ parallel }) => !parallel)) await run(gate);
  };
  const { hideFrom } = work.ledger;
  const objects = (gate: Gate): boolean => {
    const { output = "", reading, why = "" } = runs.get(gate)?.red ?? {};
    return mentionsOwnFiles(output) || (suspicious && why === "exit 1" && reading?.failures.length === 0);
  };
  await runAll(gates.filter(({ name }) => !hideFrom.includes(name)));

  const hidden = gates.filter((gate) => !runs.has(gate) || objects(gate));
  if (hidden.length > 0) await withOwnFilesAside(work, () => runAll(hidden));
  for (const { name } of hidden.filter((gate) => !hideFrom.includes(gate.name) && !objects(gate))) {
    await update(work, (ledger) => ledger.hideFrom.push(name));
    say(
      `Gate ${name} reads dev-loop's own files, so it runs with them set aside. Have its tool ignore .claude/ and .dev-loop/, or it will object when you or your CI run it.`,
    );
  }
  return new Map(gates.flatMap((gate) => (runs.has(gate) ? [[gate, runs.get(gate) as GateRun]] : [])));
}

function pruneLogs(work: OpenPlan): void {
  const folder = join(work.root, SCRATCH, "logs");
  for (const name of existsSync(folder) ? readdirSync(folder).sort().slice(0, -KEPT_LOGS) : []) {
    rmSync(join(folder, name));
  }
}
