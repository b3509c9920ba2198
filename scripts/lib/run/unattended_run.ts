// A run's own dealings with its plan: its lock, its record in the ledger, and the verbs that it calls itself.
// It never keeps the work lock, which the agent's verbs need.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Ending, RunRecord } from "../../../schema/run.ts";
import type { RunSettings } from "../../../schema/settings.ts";
import { lockOf } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import { type OpenPlan, reloadLedger, update } from "../ledger/store.ts";
import { jsonOf } from "../models/clients.ts";
import { gatherReport, inWorktree } from "../report/gather.ts";
import { recordOf } from "../report/rules/record.ts";
import type { FullReport } from "../report/rules/report.ts";
import { FILE, reportText } from "../report/rules/report_text.ts";
import { reconcile } from "../step/reconcile.ts";
import { nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import { lock, STALE_MS, writeAtomically } from "../system/files.ts";
import { runJob } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import { putBack } from "../worktree/during_gates.ts";
import { type Account, deadlineOf, exhausted, limitsOf, type Night } from "./rules/limits.ts";
import { type Display, displayFor, type Notifier, notifierFor } from "./watching.ts";

export interface RunOptions {
  /** The limits that were given as flags, under their settings' names. */
  limits: RunSettings;
  notify?: string;
  /** What follows `--`. */
  claudeArguments: string[];
  json: boolean;
  /** Fires on Ctrl-C. */
  signal: AbortSignal;
}

export interface UnattendedRun extends Account, Pick<RunOptions, "claudeArguments" | "signal"> {
  work: OpenPlan;
  display: Display;
  notifier: Notifier;
  releaseLock: () => void;
}

export async function beginRun(work: OpenPlan, options: RunOptions, night: Night): Promise<UnattendedRun> {
  const releaseLock = await takeRunLock(work);
  const record: RunRecord = { began: new Date().toISOString(), sessions: [] };
  night.records.push(record);
  const display = displayFor(record, options);
  await update(work, (ledger) => {
    // A run that started no agent has nothing to tell once another has followed it.
    ledger.runs = [...(ledger.runs ?? []).filter(({ sessions }) => sessions.length > 0), record];
  });
  return {
    work,
    night,
    record,
    sessionsBeforeStep: 0,
    limits: limitsOf(options.limits, work.ledger.run),
    claudeArguments: options.claudeArguments,
    display,
    notifier: notifierFor(work, options.notify, display.log),
    signal: options.signal,
    releaseLock,
  };
}

export async function saveRecord({ work, record }: UnattendedRun): Promise<void> {
  await update(work, (ledger) => {
    ledger.runs = [...(ledger.runs ?? []).filter(({ began }) => began !== record.began), record];
  });
}

/** Why the run must end now, if it must. */
export function mustEnd(run: UnattendedRun): Ending | undefined {
  if (run.signal.aborted) return { reason: "interrupted", why: "it was interrupted" };
  // What is wrong with the account is wrong for every later plan too.
  const earlier = run.night.records.find(({ ending }) => ending?.reason === "login" || ending?.reason === "usage");
  return earlier?.ending ?? exhausted(run, Date.now());
}

/** Records the ending, saves the report as a file, and tells whoever asked to be notified. */
export async function endRun(run: UnattendedRun, ending: Ending): Promise<{ report: FullReport; file: string }> {
  const { work, record, notifier } = run;
  run.display.clear();
  record.ending = { ...ending, at: new Date().toISOString(), head: work.ledger.head };
  let report: FullReport | undefined;
  try {
    await saveRecord(run);
    ({ report } = await gatherReport(work, inWorktree(work)));
    const file = join(work.root, SCRATCH, `run-${record.began.replaceAll(":", "")}.md`);
    await writeAtomically(file, `${reportText(report, FILE)}\n`);
    return { report, file };
  } finally {
    run.releaseLock();
    // Also where a full disk or a damaged ledger has ended the run, and now keeps its report from being made.
    await notifier.ended(ending, report ?? recordOf(work.ledger));
  }
}

/** A live holder touches it every second; a killed one's goes stale. */
async function takeRunLock(work: OpenPlan): Promise<() => void> {
  const path = lockOf(work, "run");
  const touched = (): number | undefined => statSync(`${path}.lock`, { throwIfNoEntry: false })?.mtimeMs;
  const taken = new CliError(
    EXIT.refused,
    `Cannot run: another run is working on plan ${work.slug}`,
    "dev-loop status",
  );
  const first = touched();
  const release = await lock(path, STALE_MS + 2000, () => {
    if (touched() !== first) throw taken;
  });
  if (!release) throw taken;
  return release;
}

export const STDERR_LOG = join(SCRATCH, "logs", "run.log");

/** A session that starts a run must not own its steps, nor lend the agent its identity or its background subagents. */
export const WITHOUT_PARENT: NodeJS.ProcessEnv = {
  CLAUDE_PID: undefined,
  CLAUDE_CODE_SESSION_ID: undefined,
  CLAUDE_CODE_ENTRYPOINT: undefined,
  CLAUDE_CODE_SSE_PORT: undefined,
  CLAUDE_CODE_FORK_SUBAGENT: undefined,
};

/** Runs `body` with the work lock, on the reconciled ledger. A verb that was killed just now holds it a little longer. */
export async function withWorkLock<T>({ work, display }: UnattendedRun, body: () => Promise<T>): Promise<T> {
  display.clear();
  const release = await lock(lockOf(work, "work"), STALE_MS + 2000);
  if (!release) {
    throw new CliError(EXIT.refused, "another dev-loop command is still running in this plan", "dev-loop status");
  }
  try {
    await putBack(work);
    reloadLedger(work);
    await reconcile(work, "write");
    return await body();
  } finally {
    release();
  }
}

/** The plan as it is now. A stray commit inside a step is undone first, which keeps its files. */
export async function freshSnapshot(run: UnattendedRun): Promise<Snapshot> {
  const fresh = (): Promise<Snapshot> => withWorkLock(run, () => takeSnapshot(run.work));
  const snapshot = await fresh();
  if (!snapshot.stray || nextAction(snapshot).command !== "dev-loop recover") return snapshot;
  await callVerb(run, "recover");
  run.display.log(`Undid the stray commit ${snapshot.stray.head.slice(0, 7)} and kept its files.`);
  return fresh();
}

/** A failure is thrown with the verb's own words. Its exit code is `failed` where the verb's was, and else `person`. */
export async function callVerb(run: UnattendedRun, ...args: string[]): Promise<void> {
  const { work } = run;
  let reply: { error?: string; next?: string } | undefined;
  const { code } = await runJob({
    argv: [process.execPath, join(PLUGIN_ROOT, "bin", "dev-loop"), ...args, "--json"],
    cwd: work.root,
    env: WITHOUT_PARENT,
    log: join(work.root, STDERR_LOG),
    // These verbs are short, and cutting one would leave the tree half changed.
    timeoutMs: Math.max(deadlineOf(run) - Date.now(), 60_000),
    onLine: (line) => (reply = jsonOf(line) as typeof reply),
  });
  if (code === EXIT.ok) return;
  const exit = code === EXIT.failed ? EXIT.failed : EXIT.person;
  throw new CliError(exit, reply?.error ?? `dev-loop ${args[0]} exited ${code}`, reply?.next);
}
