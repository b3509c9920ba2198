#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Work through the plan unattended, with one headless Claude Code process for each step.
//
// Usage: dev-loop run [LIMITS] [--notify CMD] [-- CLAUDE ARGUMENTS]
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
import type { Ending } from "../schema/run.ts";
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { claude } from "./lib/models/clients.ts";
import { tasksOf } from "./lib/report/rules/progress.ts";
import type { FullReport } from "./lib/report/rules/report.ts";
import { summaryText } from "./lib/report/rules/report_text.ts";
import { secondsBetween, spendingOf } from "./lib/report/rules/spending.ts";
import { drive } from "./lib/run/drive.ts";
import { permissionWarnings } from "./lib/run/permissions.ts";
import { limitsText } from "./lib/run/rules/limits.ts";
import { beginRun, endRun, type RunOptions, type UnattendedRun } from "./lib/run/unattended_run.ts";
import { keepAwake } from "./lib/run/watching.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, say, positive, required } from "./lib/system/cli.ts";
import { isOnPath } from "./lib/system/process.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { command } from "./lib/system/rules/text.ts";

/** These would undo the budget, the event stream, the fresh process, the worktree, the hooks or the transcripts. */
const RESERVED = `--max-budget-usd --input-format --output-format --continue -c --resume -r --worktree -w --bare
  --safe-mode --no-session-persistence`.split(/\s+/);

const LIMIT_FLAGS = {
  "max-steps": { type: "string" },
  "max-minutes": { type: "string" },
  "max-usd": { type: "string" },
  "max-attempts": { type: "string" },
  "step-minutes": { type: "string" },
  "step-usd": { type: "string" },
} as const;

const { flags, args } = cli(import.meta.url, { ...LIMIT_FLAGS, notify: { type: "string" } }, Infinity);
const argv = process.argv.slice(2);
const ours = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
const options = readOptions();
const work = await openWithoutWorkLock();
if (work.ledger.closed) throw refusal("run", await nextFor(work));
if (!isOnPath("claude")) throw new CliError(EXIT.person, "Cannot run: claude is not on the PATH", claude.install);

const run = await beginRun(work, options);
run.display.log(`Running ${work.slug} in ${work.root}`);
run.display.log(`Limits: ${limitsText(run.limits)}`);
for (const warning of permissionWarnings(work)) run.display.log(`Warning: ${warning}`);
if (work.ledger.run.keepAwake !== false) keepAwake(run.display.log);

const ending = await drive(run);
const { report, file } = await endRun(run, ending);

say("", summaryText(report), "", `Saved as ${file}`);
const exit = work.ledger.steps.some(isOpen) ? EXIT.person : EXIT.ok;
done(ending.next ?? runAgain(), { ...fieldsOf(run, ending, report), report: file }, exit);

function readOptions(): RunOptions {
  const claudeArguments = argv.slice(ours.length + 1);
  if (args.length > claudeArguments.length) {
    throw new CliError(EXIT.usage, `Cannot run: unexpected argument "${args[0]}"`);
  }
  const reserved = claudeArguments.find((word) => RESERVED.includes(word.replace(/=.*/s, "")));
  if (reserved) throw new CliError(EXIT.usage, `Cannot pass ${reserved} to claude: a run depends on its own setting`);
  const limits = {
    maxSteps: limit("max-steps", "whole"),
    maxMinutes: limit("max-minutes", "decimal"),
    maxUsd: limit("max-usd", "decimal"),
    maxAttempts: limit("max-attempts", "whole"),
    stepMinutes: limit("step-minutes", "decimal"),
    stepUsd: limit("step-usd", "decimal"),
  };
  const notify = flags.notify === undefined ? undefined : required("--notify CMD", flags.notify);
  return { limits, notify, claudeArguments, json: ours.includes("--json") };
}

function limit(name: keyof typeof LIMIT_FLAGS, kind: "whole" | "decimal"): number | undefined {
  const text = flags[name];
  return text === undefined ? undefined : positive(`--${name}`, text, kind);
}

function runAgain(): string {
  return command("dev-loop", "run", ...ours.filter((word) => word !== "--json"), ...argv.slice(ours.length));
}

/** Times and costs here are this run's; `report` sums those of all runs. */
function fieldsOf({ work, limits, record }: UnattendedRun, { reason, why }: Ending, report: FullReport): object {
  const steps = report.steps.map(({ id, title, status, commit, parked, verdict }) => {
    const spending = spendingOf(record.sessions.filter(({ step }) => step === id));
    return { id, title, status, commit, parked, verdict, ...spending };
  });
  return {
    ended: reason,
    why,
    limits,
    seconds: secondsBetween(record.began, record.ending?.at ?? record.began),
    usd: spendingOf(record.sessions).usd,
    steps,
    tasks: tasksOf(work.ledger),
    needsYou: report.needsYou,
    decidedAlone: report.decidedAlone,
  };
}
