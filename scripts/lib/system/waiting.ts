// Time limits. They count the time for which the machine was awake, so that a closed laptop lid uses none of it up.
// A long wait on something outside, such as a remote or a signer, is shown.
import { notice, progress } from "./cli.ts";

const TICK_MS = 100;
/** A longer gap between two ticks means that we were asleep or stopped. */
const LONGEST_TICK_MS = 1000;

export interface AwakeTimer {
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

/** Resolves to whether `command` ended within the limit. */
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
