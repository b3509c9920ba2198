// What a run may spend, and what it has spent on each step.
import { plural } from "../../system/rules/text.ts";
import type { Denial } from "./permissions.ts";

export interface Limits {
  steps: number;
  minutes: number;
  usd: number;
  attempts: number;
}

export interface Spent {
  id: number;
  attempts: number;
  /** Processes that a rate limit or an outage ended. They count as no attempt. */
  retries: number;
  seconds: number;
  usd: number;
  /** A process ended without saying what it cost, so `usd` is too low. */
  costMissing: boolean;
  sessions: string[];
  denied: Denial[];
}

export interface Account {
  limits: Limits;
  /** Milliseconds since the epoch. */
  began: number;
  steps: Spent[];
}

/** Why a run ended. `next` is given where running it again is not the way forward. */
export interface Ending {
  reason: "complete" | "person" | "steps" | "minutes" | "usd" | "interrupted" | "login" | "failed";
  why: string;
  next?: string | null;
}

export function nothingSpent(id: number): Spent {
  return { id, attempts: 0, retries: 0, seconds: 0, usd: 0, costMissing: false, sessions: [], denied: [] };
}

export function usdOf({ steps }: Account): number {
  return steps.reduce((sum, { usd }) => sum + usd, 0);
}

export function deadlineOf({ began, limits }: Account): number {
  return began + limits.minutes * 60_000;
}

export function limitReached(limits: Limits, reason: "steps" | "minutes" | "usd"): Ending {
  return { reason, why: `it reached --max-${reason} ${limits[reason]}` };
}

/** Whether the time or the money has run out. */
export function exhausted(account: Account, now: number): Ending | undefined {
  if (now >= deadlineOf(account)) return limitReached(account.limits, "minutes");
  return usdOf(account) >= account.limits.usd ? limitReached(account.limits, "usd") : undefined;
}

/** One second, doubling up to five minutes. */
export function backOffMs(failures: number): number {
  return Math.min(1000 * 2 ** failures, 300_000);
}

export function limitsText({ steps, minutes, usd, attempts }: Limits): string {
  return `${plural(steps, "step")}, ${plural(minutes, "minute")}, $${usd}, ${plural(attempts, "attempt")} a step`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const h = Math.floor(whole / 3600);
  const m = Math.floor(whole / 60) % 60;
  const s = whole % 60;
  return h > 0 ? `${h}h ${m}m` : m > 0 ? `${m}m ${s}s` : `${s}s`;
}
