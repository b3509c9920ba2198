// A run from its beginning to its end, and its record in the ledger.
import { statSync } from "node:fs";
import { join } from "node:path";
import { type Ending, RunRecord } from "../../../schema/run.ts";
import { lockOf } from "../ledger/paths.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { inWorktree } from "../report/find_plan.ts";
import { gatherReport } from "../report/gather.ts";
import { recordOf } from "../report/rules/record.ts";
import type { FullReport } from "../report/rules/report.ts";
import { FILE, reportText } from "../report/rules/report_text.ts";
import { writeAtomically } from "../system/files.ts";
import { lock, STALE_MS } from "../system/lock.ts";
import { leaveSignalsToCaller } from "../system/process.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { type Display, displayFor } from "./display.ts";
import { type Notifier, notifierFor } from "./notify.ts";
import type { RunOptions } from "./options.ts";
import { type Account, exhausted, limitsOf } from "./rules/account.ts";

export interface UnattendedRun extends Account {
  work: OpenPlan;
  claudeArguments: string[];
  display: Display;
  notifier: Notifier;
  /** Fires on Ctrl-C. */
  signal: AbortSignal;
}

export async function beginRun(work: OpenPlan, options: RunOptions): Promise<UnattendedRun> {
  await takeRunLock(work);
  const interruption = new AbortController();
  leaveSignalsToCaller();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());

  const record: RunRecord = { began: new Date().toISOString(), sessions: [] };
  const display = displayFor(record, options);
  await update(work, (ledger) => {
    // A run that started no agent has nothing to tell once another has followed it.
    ledger.runs = [...(ledger.runs ?? []).filter(({ sessions }) => sessions.length > 0), record];
  });
  return {
    work,
    record,
    sessionsBeforeStep: 0,
    limits: limitsOf(options.limits, work.ledger.run),
    claudeArguments: options.claudeArguments,
    display,
    notifier: notifierFor(work, options.notify, display.log),
    signal: interruption.signal,
  };
}

export async function saveRecord({ work, record }: UnattendedRun): Promise<void> {
  await update(work, (ledger) => {
    ledger.runs = [...(ledger.runs ?? []).filter(({ began }) => began !== record.began), record];
  });
}

/** Why the run must end now, if it must. */
export function mustEnd(run: UnattendedRun): Ending | undefined {
  return run.signal.aborted ? { reason: "interrupted", why: "it was interrupted" } : exhausted(run, Date.now());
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
    // Also where a full disk or a damaged ledger has ended the run, and now keeps its report from being made.
    await notifier.ended(ending, report ?? recordOf(work.ledger));
  }
}

/** Keeps the plan's run lock until the process ends. A live holder touches it every second; a killed one's goes stale. */
async function takeRunLock(work: OpenPlan): Promise<void> {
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
}
