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

/** Tells of the first thing that comes to need a person in this run, and of the `ending` where one is given. */
export type Notify = (record: PlanRecord, ending?: Ending) => Promise<void>;

const NOTIFY_TIMEOUT_MS = 30_000;

/** The event goes to the standard input of the user's `line`, so no model's words reach a shell line. */
export function notifierFor(work: OpenPlan, line: string | undefined, display: Display): Notify {
  const knownBefore = needsOf(work.ledger).map(({ step }) => step);
  let hasTold = false;

  async function send(event: "needs-you" | "ended", { needsYou }: PlanRecord, fields: object): Promise<void> {
    if (line === undefined) return;
    const input = `${JSON.stringify({ event, plan: work.slug, worktree: work.root, needsYou, ...fields })}\n`;
    const log = join(backupOf(work).folder, "logs", "notify.log");
    const job = { argv: ["sh", "-c", line], cwd: process.cwd(), input, log, timeoutMs: NOTIFY_TIMEOUT_MS };
    try {
      const { code, cut } = await runJob(job);
      if (cut || code !== 0) throw new Error(`${cut ?? `exit code ${code}`}; its output is in ${log}`);
    } catch (error) {
      display.log(`Warning: --notify failed: ${messageOf(error)}`);
    }
  }

  return async (record, ending) => {
    const need = record.needsYou.find(({ step }) => !knownBefore.includes(step));
    if (need && !hasTold) {
      hasTold = true;
      await send("needs-you", record, { step: need.step, message: oneLine(`${work.slug}: ${need.title}`) });
    }
    if (!ending) return;
    const { reason, why } = ending;
    const news = [`the run ended because ${why}`, progressText(record), needsText(record.needsYou)].filter(Boolean);
    await send("ended", record, { ended: reason, why, message: oneLine(`${work.slug}: ${news.join("; ")}`) });
  };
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
