// A session: one fresh headless Claude Code process on one step. It goes on record at once, and is ended early if the
// login fails, a limit is reached or it falls silent.
import { appendFileSync, mkdirSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import type { Ledger, Step } from "../../../schema/ledger.ts";
import { type AgentSession, TESTER_SESSION } from "../../../schema/run.ts";
import { backupOf, lockOf, ownPath } from "../ledger/paths.ts";
import { stepById } from "../ledger/rules/steps.ts";
import { reloadLedger } from "../ledger/store.ts";
import { jsonOf } from "../models/clients.ts";
import { duration, spendingOf, sum } from "../report/rules/spending.ts";
import { isLocked, readIfExists } from "../system/files.ts";
import { runJob, startAwakeTimer } from "../system/process.ts";
import { clip } from "../system/rules/text.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";
import { denialOf, permissionFlags, testCommandsOf } from "./permissions.ts";
import { AgentEvent, type AgentOutcome, recordEvent } from "./rules/events.ts";
import { deadlineOf, leftForStep, stepSessions, usdLeft } from "./rules/limits.ts";
import { saveRecord, STDERR_LOG, type UnattendedRun, WITHOUT_PARENT } from "./unattended_run.ts";

const GRACE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The first 401 may only mean that a token needs renewing. Left alone, the client would retry for minutes. */
const MAX_REFUSALS = 2;
const MAX_MESSAGE_CHARACTERS = 2000;
const SILENCE_SECONDS = Number(process.env.DEV_LOOP_SILENCE_TIMEOUT) || 20 * 60;

const TESTER_PROMPT = `Run \`dev-loop review --branch\`, launch the subagents that it names, each with its prompt word for word, and run
it again once they have finished. Change nothing, and end your turn then. Nobody can answer a question or approve a tool.`;

export async function runSession(run: UnattendedRun, step: Step): Promise<[AgentSession, AgentOutcome]> {
  const { ledger } = run.work;
  const stepsBefore = ledger.steps.map(({ id }) => id);
  const began = new Date().toISOString();
  const name = step.id === TESTER_SESSION ? "tester" : `step-${step.id}`;
  const log = join("logs", `${name}-${began.replaceAll(":", "")}.jsonl`);
  const retry = stepSessions(run).at(-1)?.wait !== undefined;
  const session: AgentSession = { step: step.id, retry, began, log, denied: [], added: [], withheld: [] };
  run.record.sessions.push(session);
  await saveRecord(run);

  const outcome = await runAgent(run, session);
  const { result, tokens, causes } = outcome;
  session.ended = new Date().toISOString();
  // Unknown where the model answered, but the process ended without telling the cost.
  session.usd = result?.total_cost_usd ?? (tokens.size > 0 ? undefined : 0);
  session.denied = result?.permission_denials.map((call) => denialOf(call, causes.get(call.tool_use_id))) ?? [];
  if (result?.result && !result.is_error) session.message = clip(result.result, MAX_MESSAGE_CHARACTERS);
  if (outcome.cut === "silence") session.failure = `claude was silent for ${duration(SILENCE_SECONDS)}`;
  else if (!outcome.cut && !result) session.failure = `claude gave no result (${outcome.complaint})`;

  reloadLedger(run.work);
  const expected = [stepsBefore, step.verification.review?.followups].flat();
  session.added = ledger.steps.map(({ id }) => id).filter((id) => !expected.includes(id));
  await saveRecord(run);
  return [session, outcome];
}

/** `session` gets its id as soon as the client tells it, so that it can be resumed even if the run is killed. */
async function runAgent(run: UnattendedRun, session: AgentSession): Promise<AgentOutcome> {
  const { work, display } = run;
  const sessions = stepSessions(run);
  const step = session.step === TESTER_SESSION ? undefined : stepById(work.ledger, session.step);
  const title = step ? `step ${step.id}, attempt ${spendingOf(sessions).attempts}` : "the tester";
  const deadline = Math.min(deadlineOf(run), Date.now() + leftForStep(run).seconds * 1000);
  const eventLog = join(backupOf(work).folder, session.log);
  mkdirSync(dirname(eventLog), { recursive: true });
  const outcome: AgentOutcome = { phase: "read", tokens: new Map(), refusals: 0, causes: new Map(), complaint: "" };
  const kill = new AbortController();
  let pid: number | undefined;
  let silentMs = 0;
  let saving: Promise<void> | undefined;

  function killSoon(): void {
    setTimeout(() => kill.abort(), GRACE_MS).unref();
  }

  function watch(tickMs = 0): void {
    // A verb that runs the gates holds the work lock, and each gate has a time limit of its own.
    silentMs = isLocked(lockOf(work, "work")) ? 0 : silentMs + tickMs;
    if (outcome.cut || outcome.result || !pid) return;
    if (run.signal.aborted || Date.now() >= deadline) outcome.cut = "limit";
    else if (outcome.refusals >= MAX_REFUSALS) outcome.cut = "login";
    else if (silentMs > SILENCE_SECONDS * 1000) outcome.cut = "silence";
    else return;
    // On SIGINT the client ends its commands and reports its cost. On the SIGTERM that `runJob` sends, it reports nothing.
    interrupt(pid);
    killSoon();
  }

  function onEvent(line: string): void {
    appendFileSync(eventLog, `${line}\n`);
    const event = AgentEvent.safeParse(jsonOf(line)).data;
    // Not every line is a sign of life: the client also sends a heartbeat while a command hangs.
    if (!event) return;
    silentMs = 0;
    recordEvent(outcome, event);
    if (event.type === "result") killSoon();
    if (outcome.sessionId && !session.id) {
      session.id = outcome.sessionId;
      // The record is saved again after the session, where a failure that lasts is reported.
      saving = saveRecord(run).catch(() => {});
    }
  }

  function onLine(line: string): void {
    if (pid === undefined) pid = Number(line);
    else onEvent(line);
    display.show(title, outcome.phase, sum([...outcome.tokens.values()]));
    watch();
  }

  const timer = startAwakeTimer(watch);
  const { code } = await runJob({
    argv: ["sh", "-c", 'echo $$; exec claude "$@"', "sh", ...argumentsFor(run, step)],
    cwd: work.root,
    env: environment(session.step, deadlineOf(run) - Date.now()),
    input: step ? agentPrompt(work.ledger, step, { isFirst: sessions.length === 1 }) : TESTER_PROMPT,
    log: join(work.root, STDERR_LOG),
    timeoutMs: Infinity,
    signal: kill.signal,
    onLine,
  }).finally(timer.stop);
  await saving;
  const stderr = readIfExists(ownPath(work, STDERR_LOG))?.trim().slice(-500);
  return { ...outcome, complaint: stderr ? `exit code ${code}: ${stderr}` : `exit code ${code}` };
}

function agentPrompt(ledger: Ledger, step: Step, { isFirst }: { isFirst: boolean }): string {
  const testCommands = testCommandsOf(ledger, step).map((line) => `\`${line}\``);
  return [
    `/dev-loop:step ${step.id}`,
    "",
    "This run is unattended, so nobody can answer a question or approve a tool. Where you would ask, block the step.",
    "Give Bash no timeout: its default is long enough. End your turn once this step is committed or blocked.",
    "Your last message goes into the report that a person reads afterwards. Begin it with your reason for anything",
    "that they must accept, such as a skipped test. Then say what you did, and what to check.",
    testCommands.length > 0 ? `To try one test file, add arguments to ${testCommands.join(" or ")}.` : "",
    isFirst ? "" : "An earlier attempt left this step unfinished. Its edits are in the tree.",
  ].join("\n");
}

/** `--plugin-dir` takes the place of an installed plugin of the same name, so the hooks run once. */
function argumentsFor(run: UnattendedRun, step: Step | undefined): string[] {
  const { ledger } = run.work;
  return [
    ...permissionFlags(ledger, step),
    "--print",
    "--verbose",
    "--output-format=stream-json",
    `--plugin-dir=${PLUGIN_ROOT}`,
    `--max-budget-usd=${Math.min(usdLeft(run), leftForStep(run).usd)}`,
    ...(ledger.run.model ? [`--model=${ledger.run.model}`] : []),
    ...run.claudeArguments,
  ];
}

function environment(id: number, msLeft: number): NodeJS.ProcessEnv {
  // Longer than the run, so that only a gate's own timeout or the run's limit cuts it short.
  const timeout = String(Math.min(Math.ceil(msLeft) + 60_000, LONGEST_TIMER_MS));
  return {
    ...WITHOUT_PARENT,
    DEV_LOOP_ONLY_STEP: String(id),
    // The client adds our `bin` to the end, where another copy of dev-loop would win.
    PATH: `${join(PLUGIN_ROOT, "bin")}${delimiter}${process.env.PATH}`,
    BASH_DEFAULT_TIMEOUT_MS: timeout,
    BASH_MAX_TIMEOUT_MS: timeout,
    // Gates and reviewers run in the foreground, so the process has one result, and nothing is running when it comes.
    CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1",
  };
}

function interrupt(pid: number): void {
  try {
    process.kill(pid, "SIGINT");
  } catch {
    // It has ended already.
  }
}
