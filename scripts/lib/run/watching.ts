// What a run does for the person who is away: it shows its progress, calls `--notify`, and keeps the machine awake.
import { spawn } from "node:child_process";
import { join } from "node:path";
import { type Ending, RunRecord } from "../../../schema/run.ts";
import { backupOf } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { needsOf, needsText } from "../report/rules/needs.ts";
import { progressText } from "../report/rules/progress.ts";
import type { PlanRecord } from "../report/rules/record.ts";
import { dollars, duration, spendingOf } from "../report/rules/spending.ts";
import { isOnPath, runJob } from "../system/process.ts";
import { messageOf } from "../system/rules/cli_error.ts";
import { clip, oneLine } from "../system/rules/text.ts";

export interface Display {
  log: (line: string) => void;
  /** `tokens` are the running process's, whose cost the client tells only at its end. */
  show: (what: string, phase: string, tokens?: number) => void;
  /** Takes the live line away, so that something else can print. */
  clear: () => void;
}

const ERASE = "\r\u001B[K";

/** A terminal gets one live line under the log; a pipe gets a line for each change of phase. */
export function displayFor(record: RunRecord, print: (line: string) => void): Display {
  const live = process.stdout.isTTY && process.stderr.isTTY && process.env.TERM !== "dumb";
  let now: { text: string; tokens: number } | undefined;

  function spent(): string {
    const seconds = (Date.now() - Date.parse(record.began)) / 1000;
    return `${duration(seconds)} · ${dollars(spendingOf(record.sessions).usd)}`;
  }
  function draw(): void {
    if (!live || !now) return;
    const tokens = now.tokens > 0 ? ` + ${Math.ceil(now.tokens / 1000)}k tokens` : "";
    process.stderr.write(ERASE + clip(`${now.text} · ${spent()}${tokens}`, (process.stderr.columns || 80) - 1));
  }
  function clear(): void {
    if (live && now) process.stderr.write(ERASE);
    now = undefined;
  }
  function log(line: string): void {
    clear();
    print(line);
  }
  function show(what: string, phase: string, tokens = 0): void {
    const text = `${what} · ${phase}`;
    if (!live && text !== now?.text) log(`  ${text} · ${spent()}`);
    now = { text, tokens };
    draw();
  }
  setInterval(draw, 1000).unref();
  return { log, show, clear };
}

export interface Notifier {
  /** Tells of the first thing that comes to need a person in this run. The run does not wait for the command. */
  noticeNeeds: (record: PlanRecord) => void;
  /** Resolves once every call has ended. */
  ended: (ending: Ending, record: PlanRecord) => Promise<void>;
}

const NOTIFY_TIMEOUT_MS = 30_000;

/** The event goes to the standard input of the user's `line`, so no model's words reach a shell line. */
export function notifierFor(work: OpenPlan, line: string | undefined, log: (line: string) => void): Notifier {
  const knownBefore = needsOf(work.ledger).map(({ step }) => step);
  let hasTold = false;
  let calls = Promise.resolve();

  function send(event: "needs-you" | "ended", record: PlanRecord, fields: object): void {
    if (line === undefined) return;
    const payload = { event, plan: work.slug, worktree: work.root, needsYou: record.needsYou, ...fields };
    const input = `${JSON.stringify(payload)}\n`;
    calls = calls
      .then(() => call(work, line, input))
      .catch((error: unknown) => log(`Warning: --notify failed: ${messageOf(error)}`));
  }

  function noticeNeeds(record: PlanRecord): void {
    const need = record.needsYou.find(({ step }) => !knownBefore.includes(step));
    if (hasTold || !need) return;
    hasTold = true;
    send("needs-you", record, { step: need.step, message: oneLine(`${work.slug}: ${need.title}`) });
  }

  function ended({ reason, why }: Ending, record: PlanRecord): Promise<void> {
    noticeNeeds(record);
    const news = [`the run ended because ${why}`, progressText(record), needsText(record.needsYou)].filter(Boolean);
    send("ended", record, { ended: reason, why, message: oneLine(`${work.slug}: ${news.join("; ")}`) });
    return calls;
  }

  return { noticeNeeds, ended };
}

async function call(work: OpenPlan, line: string, input: string): Promise<void> {
  const log = join(backupOf(work).folder, "logs", "notify.log");
  const argv = ["sh", "-c", line];
  const { code, cut } = await runJob({ argv, cwd: process.cwd(), input, log, timeoutMs: NOTIFY_TIMEOUT_MS });
  if (cut) throw new Error(`it was stopped after ${NOTIFY_TIMEOUT_MS / 1000} s; its output is in ${log}`);
  if (code !== 0) throw new Error(`exit code ${code}; its output is in ${log}`);
}

/** Each holds off sleep while the command that follows it runs. */
const INHIBITORS = {
  caffeinate: ["-i"],
  "systemd-inhibit": ["--what=idle:sleep", "--who=dev-loop", "--why=An unattended run is at work"],
};

/** For as long as this process lives. */
export function keepAwake(log: (line: string) => void): void {
  const [program, options = []] = Object.entries(INHIBITORS).find(([name]) => isOnPath(name)) ?? [];
  if (!program) return;
  // `cat` ends when its input closes, which happens however this process ends.
  const child = spawn(program, [...options, "cat"], { stdio: ["pipe", "ignore", "ignore"], detached: true });
  const warn = (): void => log(`Warning: ${program} failed, so the machine may go to sleep during the run.`);
  child.on("error", warn);
  child.on("exit", (code) => code !== 0 && warn());
  child.unref();
}
