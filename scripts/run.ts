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
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { claude } from "./lib/models/claude.ts";
import { summaryText } from "./lib/report/rules/report_text.ts";
import { drive } from "./lib/run/drive.ts";
import { keepAwake } from "./lib/run/keep_awake.ts";
import { readRunOptions, RUN_FLAGS } from "./lib/run/options.ts";
import { permissionWarnings } from "./lib/run/project_permissions.ts";
import { limitsText } from "./lib/run/rules/account.ts";
import { runFields } from "./lib/run/rules/fields.ts";
import { beginRun, endRun } from "./lib/run/unattended_run.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { isOnPath } from "./lib/system/process.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";

const { flags, args } = cli(import.meta.url, RUN_FLAGS, Infinity);
const options = readRunOptions(flags, args);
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
done(ending.next ?? options.retryCommand, { ...runFields(run, work.ledger, ending, report), report: file }, exit);
