// Measures the time for which the machine was awake, so that a closed laptop lid uses up no time limit.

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
