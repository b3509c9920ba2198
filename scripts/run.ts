#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Work through the plan unattended, with one headless Claude Code process for each step.
//
// Usage: dev-loop run [--max-steps N] [--max-minutes N] [--max-usd N] [--max-attempts N] [-- CLAUDE ARGUMENTS]
//   --max-steps     steps to work on, done or not (20)
//   --max-minutes   for the whole run, waits included (480)
//   --max-usd       for the whole run, as Claude Code counts it (25)
//   --max-attempts  for each step (3)
// The agent may edit the worktree and run the step verbs. To allow more: -- --allowedTools 'Bash(npm test *)'
import { join } from "node:path";
import { SCRATCH } from "./lib/ledger/rules/own_files.ts";
import { isOpen } from "./lib/ledger/rules/steps.ts";
import { readLedger } from "./lib/ledger/store.ts";
import { claude } from "./lib/models/claude.ts";
import { displayFor } from "./lib/run/display.ts";
import { freshSnapshot, takeRunLock, type UnattendedRun } from "./lib/run/plan.ts";
import { type Account, type Ending, limitReached, limitsText, nothingSpent } from "./lib/run/rules/account.ts";
import { stepToRun } from "./lib/run/rules/attempts.ts";
import { reportFields, reportText } from "./lib/run/rules/report.ts";
import { mustEnd, workOn } from "./lib/run/step.ts";
import { openWithoutWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor } from "./lib/step/snapshot.ts";
import { cli, done, positive, say } from "./lib/system/cli.ts";
import { writeAtomically } from "./lib/system/files.ts";
import { isOnPath, leaveSignalsToCaller } from "./lib/system/process.ts";
import { CliError, EXIT, messageOf } from "./lib/system/rules/cli_error.ts";
import { command, oneLine } from "./lib/system/rules/text.ts";

/** These would undo the budget, the event stream, the fresh process, the worktree or the plugin's hooks. */
const RESERVED =
  /^(?:--(?:max-budget-usd|(?:in|out)put-format|continue|resume|worktree|bare|safe-mode)(?:=|$)|-[crw]$)/;

const argv = process.argv.slice(2);
const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
const extra = argv.slice(own.length + 1);
const options = {
  "max-steps": { type: "string", default: "20" },
  "max-minutes": { type: "string", default: "480" },
  "max-usd": { type: "string", default: "25" },
  "max-attempts": { type: "string", default: "3" },
} as const;
const { flags, args } = cli(import.meta.url, options, Infinity);
const limits = {
  steps: positive("--max-steps", flags["max-steps"]),
  minutes: positive("--max-minutes", flags["max-minutes"], "decimal"),
  usd: positive("--max-usd", flags["max-usd"], "decimal"),
  attempts: positive("--max-attempts", flags["max-attempts"]),
};
if (args.length > extra.length) throw new CliError(EXIT.usage, `Cannot run: unexpected argument "${args[0]}"`);
const reserved = extra.find((word) => RESERVED.test(word));
if (reserved) throw new CliError(EXIT.usage, `Cannot pass ${reserved} to claude: a run depends on its own setting`);

const work = await openWithoutWorkLock();
if (work.ledger.closed) throw refusal("run", await nextFor(work));
if (!isOnPath("claude")) throw new CliError(EXIT.person, "Cannot run: claude is not on the PATH", claude.install);
await takeRunLock(work);

const interruption = new AbortController();
leaveSignalsToCaller();
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => interruption.abort());
const account: Account = { limits, began: Date.now(), steps: [] };
const display = displayFor(account, own.includes("--json"));
const run: UnattendedRun = { work, account, display, extra, signal: interruption.signal };

display.log(`Running ${work.slug} in ${work.root}`);
display.log(`Limits: ${limitsText(limits)}`);
const ending = await drive().catch(afterError);
display.clear();

const outcome = { ledger: readLedger(work), account, ending, seconds: (Date.now() - account.began) / 1000 };
const report = join(work.root, SCRATCH, `run-${new Date(account.began).toISOString().replaceAll(":", "")}.md`);
await writeAtomically(report, `${reportText(outcome)}\n`);
say("", reportText(outcome, oneLine), "", `Saved as ${report}`);
const retryCommand = command("dev-loop", "run", ...own.filter((word) => word !== "--json"), ...argv.slice(own.length));
done(
  ending.next ?? (retryCommand.includes("\n") ? "dev-loop run" : retryCommand),
  { ...reportFields(outcome), report },
  outcome.ledger.steps.some(isOpen) ? EXIT.person : EXIT.ok,
);

async function drive(): Promise<Ending> {
  for (let ended: Ending | undefined; ;) {
    const action = nextAction(await freshSnapshot(run));
    const step = stepToRun(work.ledger, action);
    if (!work.ledger.steps.some(isOpen)) {
      return { reason: "complete", why: "every step is done or deferred", next: action.command };
    }
    if (ended) return ended;
    if (!step) {
      const why = action.kind === "blocked" ? "no step can go on without a person" : action.why;
      return { reason: "person", why, next: action.command };
    }
    ended = mustEnd(run) ?? (account.steps.length >= limits.steps ? limitReached(limits, "steps") : undefined);
    if (ended) return ended;

    const spent = nothingSpent(step.id);
    const began = Date.now();
    account.steps.push(spent);
    display.log(`Step ${step.id}: ${oneLine(step.title)}`);
    ended = await workOn(run, spent).finally(() => (spent.seconds = (Date.now() - began) / 1000));
  }
}

/** What was spent is reported whatever ends the run. Ctrl-C also reaches any git command of ours, which then fails. */
function afterError(error: unknown): Ending {
  const ended = run.signal.aborted ? mustEnd(run) : undefined;
  if (!ended && !(error instanceof CliError)) throw error;
  return ended ?? { reason: "failed", why: messageOf(error), next: error instanceof CliError ? error.next : undefined };
}
