// One fresh headless Claude Code process on one step, ended early if the login fails or a limit is reached.
import { delimiter, join } from "node:path";
import { ownPath } from "../ledger/paths.ts";
import { jsonOf } from "../models/client.ts";
import { readIfExists } from "../system/files.ts";
import { PLUGIN_ROOT } from "../system/plugin_root.cjs";
import { runJob } from "../system/process.ts";
import { LOG, type UnattendedRun, WITHOUT_PARENT } from "./plan.ts";
import { deadlineOf, usdOf } from "./rules/account.ts";
import { AgentEvent } from "./rules/agent_event.ts";
import { agentPrompt } from "./rules/attempts.ts";
import { type AgentActivity, noActivity, recordEvent, tokensOf } from "./rules/events.ts";
import { PERMISSION_FLAGS } from "./rules/permissions.ts";

export interface Session extends AgentActivity {
  /** Why we ended the process, if we did. */
  cut?: "limit" | "login";
  /** The exit code and the end of stderr, for a process that gave no result. */
  complaint: string;
}

const GRACE_MS = 5000;
const LONGEST_TIMER_MS = 2 ** 31 - 1;
/** The first 401 may only mean that a token needs renewing. Left alone, the client would retry for minutes. */
const MAX_REFUSALS = 2;

export async function runAgent(run: UnattendedRun, id: number, attempt: number): Promise<Session> {
  const { work, account, display } = run;
  const session: Session = { ...noActivity(), complaint: "" };
  const kill = new AbortController();
  let pid: number | undefined;

  function watch(): void {
    if (session.cut || session.result || !pid) return;
    if (run.signal.aborted || Date.now() >= deadlineOf(account)) session.cut = "limit";
    else if (session.refusals >= MAX_REFUSALS) session.cut = "login";
    else return;
    // On SIGINT the client ends its commands and reports its cost. On the SIGTERM that `runJob` sends, it reports nothing.
    interrupt(pid);
    setTimeout(() => kill.abort(), GRACE_MS).unref();
  }

  function onLine(line: string): void {
    pid ??= Number(line);
    const event = AgentEvent.safeParse(jsonOf(line)).data;
    if (event) recordEvent(session, event);
    if (event?.type === "result") setTimeout(() => kill.abort(), GRACE_MS).unref();
    display.show(`step ${id}, attempt ${attempt}`, session.phase, tokensOf(session));
    watch();
  }

  const timer = setInterval(watch, 200);
  const { code } = await runJob({
    argv: ["sh", "-c", 'echo $$; exec claude "$@"', "sh", ...argumentsFor(run)],
    cwd: work.root,
    env: environment(id, deadlineOf(account) - Date.now()),
    input: agentPrompt(id, attempt),
    log: join(work.root, LOG),
    timeoutMs: Infinity,
    signal: kill.signal,
    onLine,
  }).finally(() => clearInterval(timer));
  const stderr = readIfExists(ownPath(work, LOG))?.trim().slice(-500);
  return { ...session, complaint: `exit code ${code}${stderr ? `: ${stderr}` : ""}` };
}

/** `--plugin-dir` takes the place of an installed plugin of the same name, so the hooks run once. */
function argumentsFor({ account, extra }: UnattendedRun): string[] {
  return [
    ...PERMISSION_FLAGS,
    "--print",
    "--verbose",
    "--output-format=stream-json",
    `--plugin-dir=${PLUGIN_ROOT}`,
    `--max-budget-usd=${account.limits.usd - usdOf(account)}`,
    ...extra,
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
