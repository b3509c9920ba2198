// Runs a long job (a gate, a setup command, a model's client) in a process group of its own, and leaves none of it behind.
// Time limits count the time for which the machine was awake, so that a closed laptop lid uses none of it up.
import { spawn } from "node:child_process";
import { accessSync, closeSync, constants, fstatSync, ftruncateSync, mkdirSync, openSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { notice, progress } from "./cli.ts";
import { cleanEnvironment } from "./environment.ts";
import { command } from "./rules/text.ts";
import { trace } from "./runtime.cjs";

export const MAX_OUTPUT_BYTES = 64 * 1024 * 1024;
const GRACE_MS = 1000;

// File descriptor 3 is a pipe from us. It closes however we die, SIGKILL included, and the watcher then ends the group.
const WATCHED = `(trap '' TERM; read _ <&3; kill -KILL 0) >/dev/null 2>&1 &
trap : TERM; "$@" 3<&-; code=$?; kill -KILL $!; wait $! 2>/dev/null; exit $code`;

interface Job {
  argv: string[];
  cwd: string;
  /** Time that the machine spends asleep does not count. */
  timeoutMs: number;
  /** Added to our own environment; `undefined` removes a variable. */
  env?: NodeJS.ProcessEnv;
  /** Written to standard input, which is then closed. */
  input?: string;
  /** A file that receives stderr, and stdout too unless `onLine` takes it. */
  log: string;
  onLine?: (line: string) => void;
  signal?: AbortSignal;
}

export interface JobResult {
  /** 128 + n after signal n, as in a shell; 127 where the program is missing. */
  code: number;
  /** Why we ended it, if we did. Then `code` proves nothing. */
  cut?: "timeout" | "output" | "aborted";
  seconds: number;
}

const running = new Set<() => Promise<void>>();
let interrupted: Promise<never> | undefined;

export async function runJob(job: Job): Promise<JobResult> {
  await interrupted;
  mkdirSync(dirname(job.log), { recursive: true });
  const log = openSync(job.log, "w");
  trace("run", `${command(...job.argv)} (in ${job.cwd})`);
  const child = spawn("sh", ["-c", WATCHED, "sh", ...job.argv], {
    cwd: job.cwd,
    env: cleanEnvironment(job.env),
    stdio: [job.input === undefined ? "ignore" : "pipe", job.onLine ? "pipe" : log, log, "pipe"],
    detached: true,
  });
  const exited = new Promise<number>((resolve, reject) => {
    child.on("exit", (code) => resolve(code ?? 137)).on("error", reject);
  });
  const closed = new Promise((resolve) => child.on("close", resolve));
  child.stdin?.on("error", () => {}).end(job.input); // A job may exit without reading; its code says why.
  if (child.stdout && job.onLine) createInterface({ input: child.stdout }).on("line", job.onLine);

  let cut: JobResult["cut"];
  const end = async (why: JobResult["cut"] = "aborted"): Promise<void> => {
    cut ??= why;
    signalGroup(child.pid, "SIGTERM");
    await Promise.race([exited, sleep(GRACE_MS, undefined, { ref: false })]);
    signalGroup(child.pid, "SIGKILL");
  };
  const tooLong = (): boolean => fstatSync(log).size > MAX_OUTPUT_BYTES;
  const timer = startAwakeTimer(() => {
    if (cut) return;
    if (timer.elapsedMs() > job.timeoutMs) void end("timeout");
    else if (tooLong()) void end("output");
    else if (job.signal?.aborted) void end();
  });
  if (running.add(end).size === 1) forwardSignals("on");
  try {
    const code = await exited;
    signalGroup(child.pid, "SIGKILL");
    await Promise.race([closed, sleep(GRACE_MS, undefined, { ref: false })]);
    if (tooLong()) {
      cut ??= "output";
      ftruncateSync(log, MAX_OUTPUT_BYTES);
    }
    await interrupted;
    return { code, cut, seconds: timer.elapsedMs() / 1000 };
  } finally {
    timer.stop();
    closeSync(log);
    for (const stream of child.stdio) stream?.destroy();
    running.delete(end);
    if (running.size === 0) forwardSignals("off");
  }
}

function signalGroup(leader: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (leader) process.kill(-leader, signal);
  } catch {
    // The group is gone already.
  }
}

const SIGNALS = { SIGHUP: 129, SIGINT: 130, SIGTERM: 143 };
let forwarding = true;

/** For a verb that handles Ctrl-C itself, and ends its jobs through their `signal`. */
export function leaveSignalsToCaller(): void {
  forwarding = false;
}

/** A group of its own no longer receives Ctrl-C, so we pass it on, and exit once the jobs have gone. */
function forwardSignals(action: "on" | "off"): void {
  if (forwarding) for (const signal of Object.keys(SIGNALS)) process[action](signal, interrupt);
}

function interrupt(signal: keyof typeof SIGNALS): void {
  interrupted ??= Promise.all([...running].map((end) => end())).then(() => process.exit(SIGNALS[signal]));
}

export function isOnPath(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((folder) => {
    try {
      accessSync(join(folder, program), constants.X_OK);
      return true;
    } catch {
      return false;
    }
  });
}

const TICK_MS = 100;
/** A longer gap between two ticks means that we were asleep or stopped. */
const LONGEST_TICK_MS = 1000;

interface AwakeTimer {
  elapsedMs: () => number;
  stop: () => void;
}

/** Calls `onTick` ten times a second, with the awake time since the call before. */
export function startAwakeTimer(onTick: (tickMs: number) => void): AwakeTimer {
  let countedMs = 0;
  let lastTick = performance.now();
  const sinceLastTick = (): number => Math.min(performance.now() - lastTick, LONGEST_TICK_MS);
  const interval = setInterval(() => {
    const tickMs = sinceLastTick();
    countedMs += tickMs;
    lastTick = performance.now();
    onTick(tickMs);
  }, TICK_MS);
  return { elapsedMs: () => countedMs + sinceLastTick(), stop: () => clearInterval(interval) };
}

const FIRST_NOTICE_MS = 2000;
const NOTICE_EVERY_MS = 15_000;

export interface WaitLimit {
  /** Completes "Waiting for …". */
  waitingFor: string;
  seconds: number;
  /** Where only a part of the command is limited: whether it is in that part now. */
  isWaiting?: () => boolean;
}

/** For a command that talks to a remote, such as `waitForRemote("origin to take the push")`. */
export function waitForRemote(waitingFor: string): WaitLimit {
  const seconds = Number(process.env.DEV_LOOP_REMOTE_TIMEOUT);
  return { waitingFor, seconds: seconds > 0 ? seconds : 300 };
}

/** Resolves to whether `command` ended within the limit. A long wait, as for a remote or a signer, is shown. */
export async function endsInTime(command: Promise<unknown>, limit: WaitLimit): Promise<boolean> {
  let waitedMs = 0;
  let nextNoticeMs = FIRST_NOTICE_MS;
  let giveUp: (inTime: false) => void;
  const limitReached = new Promise<false>((resolve) => (giveUp = resolve));
  const timer = startAwakeTimer((tickMs) => {
    if (limit.isWaiting?.() === false) return;
    waitedMs += tickMs;
    if (waitedMs > limit.seconds * 1000) giveUp(false);
    else if (waitedMs > nextNoticeMs) {
      const show = nextNoticeMs === FIRST_NOTICE_MS ? notice : progress;
      nextNoticeMs += NOTICE_EVERY_MS;
      show(`Waiting for ${limit.waitingFor}: ${Math.round(waitedMs / 1000)} s of at most ${limit.seconds}`);
    }
  });
  try {
    return await Promise.race([command.then(() => true), limitReached]);
  } finally {
    timer.stop();
  }
}
