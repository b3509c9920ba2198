#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Work through the plan unattended, with one headless Claude Code process for each step.
//
// Usage: dev-loop run [--all] [LIMITS] [--notify CMD] [-- CLAUDE ARGUMENTS]
//   --all             every open plan, one after another. The limits count for them all together
//   --max-steps N     steps to work on, done or not (20)
//   --max-minutes N   for the whole run, waits included (480)
//   --max-usd N       for the whole run, as Claude Code counts it (25)
//   --max-attempts N  for each step (3)
//   --step-minutes N  block a step that has worked this long, and go on with the others
//   --step-usd N      block a step that has cost this much, and go on with the others
//   --notify CMD      call CMD, with JSON on stdin, when something first needs a person and when the run ends
// The limits can also be set under `run` in .dev-loop.yml.
// The agent may edit the worktree, and run the step verbs and the gates' commands.
// To allow more: -- --allowedTools 'Bash(npm install *)'
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Ending, RunRecord } from "../schema/run.ts";
import { openPlansOf } from "./lib/ledger/find_plan.ts";
import { lockOf, type PlanLocation, requireCheckout } from "./lib/ledger/paths.ts";
import { doubtNotice, openDoubts } from "./lib/ledger/rules/doubts.ts";
import { SCRATCH } from "./lib/ledger/rules/own_files.ts";
import { type OpenPlan, readLedger, soundLedgerIn } from "./lib/ledger/store.ts";
import { claude } from "./lib/models/clients.ts";
import { gatherReport, inWorktree } from "./lib/report/gather.ts";
import { progressText, tasksOf } from "./lib/report/rules/progress.ts";
import { recordOf } from "./lib/report/rules/record.ts";
import type { FullReport } from "./lib/report/rules/report.ts";
import { FILE, reportText, summaryText } from "./lib/report/rules/report_text.ts";
import { secondsBetween, spendingOf } from "./lib/report/rules/spending.ts";
import { drive, knownFailure } from "./lib/run/drive.ts";
import { permissionWarnings } from "./lib/run/permissions.ts";
import { limitsOf, limitsText, type Night, usdSpent } from "./lib/run/rules/limits.ts";
import { saveRecord, type UnattendedRun } from "./lib/run/unattended_run.ts";
import { displayFor, keepAwake, notifierFor } from "./lib/run/watching.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, notice, positive, required, say, slugFlag } from "./lib/system/cli.ts";
import { lock, STALE_MS, writeAtomically } from "./lib/system/files.ts";
import { isOnPath, leaveSignalsToCaller } from "./lib/system/process.ts";
import { CliError, EXIT, messageOf } from "./lib/system/rules/cli_error.ts";
import { beforeDashes } from "./lib/system/rules/decision_list.cjs";
import { command } from "./lib/system/rules/text.ts";

/** These would undo the budget, the event stream, the fresh process, the worktree, the hooks or the transcripts. */
const RESERVED = `--max-budget-usd --input-format --output-format --continue -c --resume -r --worktree -w --bare
  --safe-mode --no-session-persistence`.split(/\s+/);

const text = { type: "string" } as const;
const LIMIT_FLAGS = {
  "max-steps": text,
  "max-minutes": text,
  "max-usd": text,
  "max-attempts": text,
  "step-minutes": text,
  "step-usd": text,
};

const { flags, args } = cli(import.meta.url, { ...LIMIT_FLAGS, all: { type: "boolean" }, notify: text }, Infinity);
const argv = process.argv.slice(2);
const ours = beforeDashes(argv);
const claudeArguments = argv.slice(ours.length + 1);
if (args.length > claudeArguments.length) {
  throw new CliError(EXIT.usage, `Cannot run: unexpected argument "${args[0]}"`);
}
const reserved = claudeArguments.find((word) => RESERVED.includes(word.replace(/=.*/s, "")));
if (reserved) throw new CliError(EXIT.usage, `Cannot pass ${reserved} to claude: a run depends on its own setting`);
const givenLimits = {
  maxSteps: limit("max-steps", "whole"),
  maxMinutes: limit("max-minutes", "decimal"),
  maxUsd: limit("max-usd", "decimal"),
  maxAttempts: limit("max-attempts", "whole"),
  stepMinutes: limit("step-minutes", "decimal"),
  stepUsd: limit("step-usd", "decimal"),
};
const notify = flags.notify === undefined ? undefined : required("--notify CMD", flags.notify);
if (flags.all && slugFlag()) throw new CliError(EXIT.usage, "Cannot run: give --all or --slug, not both");

const log = ours.includes("--json") ? notice : say;
const interruption = new AbortController();
const night: Night = { began: Date.now(), stepsTaken: 0, records: [] };
await (flags.all ? runAll() : runOne());

async function runOne(): Promise<void> {
  const work = await openWithoutWorkLock();
  if (work.ledger.closed) throw refusal("run", await nextFor(work));
  prepare([work]);
  const result = await runPlan(work);
  say("", summaryText(result.report), "", `Saved as ${result.file}`);
  const exit = result.ending.reason === "complete" ? EXIT.ok : EXIT.person;
  done(result.ending.next ?? runAgain(), fieldsOf(result), exit);
}

/** One after another, so that their tests share no port or database. Whatever stops one plan, the next gets its turn. */
async function runAll(): Promise<void> {
  const known = openPlansOf(requireCheckout());
  if (known.length === 0) {
    throw new CliError(EXIT.refused, "Cannot run: there is no open plan. /plan-init makes one", "dev-loop status");
  }
  const readable = known.flatMap(({ place, ledgerFiles }) => {
    const ledger = place && soundLedgerIn(...ledgerFiles);
    return place && ledger ? [{ ...place, ledger }] : [];
  });
  prepare(readable);
  for (const work of readable) {
    const failure = await knownFailure(work);
    if (failure) log(`Warning: ${work.slug} will not start, unless this is mended by its turn: ${failure}`);
  }

  const plans = [];
  for (const { slug, place } of known) {
    try {
      const result = await runPlan(reopen(place));
      log(`${slug}: the run ended because ${result.ending.why}; ${progressText(result.report)}`);
      plans.push({ plan: slug, worktree: place?.root, ended: result.ending.reason, ...fieldsOf(result) });
    } catch (error) {
      log(`${slug} is passed over: ${messageOf(error)}`);
      plans.push({ plan: slug, worktree: place?.root, ended: "failed", why: messageOf(error) });
    }
  }
  const exit = plans.every(({ ended }) => ended === "complete") ? EXIT.ok : EXIT.person;
  done("dev-loop report --all", { plans, seconds: (Date.now() - night.began) / 1000, usd: usdSpent(night) }, exit);
}

/** Hours may have passed since the plans were listed. */
function reopen(place: PlanLocation | undefined): OpenPlan {
  if (!place || !existsSync(place.root)) throw new Error("its worktree is gone");
  const ledger = readLedger(place);
  if (ledger.closed) throw new Error("it was closed in the meantime");
  return { ...place, ledger };
}

/** Says now, while the person is still there, what they would want to know of any plan. */
function prepare(works: OpenPlan[]): void {
  if (!isOnPath("claude")) throw new CliError(EXIT.person, "Cannot run: claude is not on the PATH", claude.install);
  leaveSignalsToCaller();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());
  if (works.some(({ ledger }) => ledger.run.keepAwake !== false)) keepAwake(log);
  for (const work of works) {
    const warnings = permissionWarnings(work).map((warning) => `Warning: ${warning}`);
    const lines = [...warnings, ...doubtNotice(openDoubts(work.ledger))];
    if (flags.all && lines.length > 0) log(`In ${work.root}:`);
    for (const line of lines) log(line);
  }
}

interface Result {
  run: UnattendedRun;
  ending: Ending;
  report: FullReport;
  file: string;
}

/** Drives the plan, records the ending, saves the report as a file, and tells whoever asked to be notified. */
async function runPlan(work: OpenPlan): Promise<Result> {
  // The lock of a run that was killed just now must have the time to go stale.
  const releaseLock = await lock(lockOf(work, "run"), STALE_MS + 2000);
  if (!releaseLock) {
    throw new CliError(EXIT.refused, `Cannot run: another run is working on plan ${work.slug}`, "dev-loop status");
  }
  const record: RunRecord = { began: new Date().toISOString(), sessions: [] };
  night.records.push(record);
  const limits = limitsOf(givenLimits, work.ledger.run);
  const display = displayFor(record, log);
  const account = { limits, night, record, sessionsBeforeStep: 0, signal: interruption.signal };
  await saveRecord({ work, record });
  const run = { ...account, work, claudeArguments, display, notify: notifierFor(work, notify, display) };
  log(`Running ${work.slug} in ${work.root}`);
  log(`Limits: ${limitsText(limits)}`);

  const ending = await drive(run);
  display.clear();
  record.ending = { ...ending, at: new Date().toISOString(), head: work.ledger.head };
  let report: FullReport | undefined;
  try {
    await saveRecord(run);
    ({ report } = await gatherReport(work, inWorktree(work)));
    const file = join(work.root, SCRATCH, `run-${record.began.replaceAll(":", "")}.md`);
    await writeAtomically(file, `${reportText(report, FILE)}\n`);
    return { run, ending, report, file };
  } finally {
    releaseLock();
    // Also where a full disk or a damaged ledger has ended the run, and now keeps its report from being made.
    await run.notify(report ?? recordOf(work.ledger), ending);
  }
}

function limit(name: keyof typeof LIMIT_FLAGS, kind: "whole" | "decimal"): number | undefined {
  const given = flags[name];
  return given === undefined ? undefined : positive(`--${name}`, given, kind);
}

function runAgain(): string {
  return command("dev-loop", "run", ...ours.filter((word) => word !== "--json"), ...argv.slice(ours.length));
}

/** Times and costs here are this run's; `report` sums those of all runs. */
function fieldsOf({ run: { work, limits, record }, ending, report, file }: Result): object {
  const steps = report.steps.map(({ id, title, status, commit, parked, verdict }) => {
    const spending = spendingOf(record.sessions.filter(({ step }) => step === id));
    return { id, title, status, commit, parked, verdict, ...spending };
  });
  return {
    ended: ending.reason,
    why: ending.why,
    limits,
    seconds: secondsBetween(record.began, record.ending?.at ?? record.began),
    usd: spendingOf(record.sessions).usd,
    steps,
    tasks: tasksOf(work.ledger),
    needsYou: report.needsYou,
    decidedAlone: report.decidedAlone,
    report: file,
  };
}
