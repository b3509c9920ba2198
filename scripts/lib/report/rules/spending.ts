// What the agent's sessions took and cost, summed and in words.
import type { Ledger } from "../../../../schema/ledger.ts";
import { type AgentSession, type Denial, TESTER_SESSION } from "../../../../schema/run.ts";

export interface Spending {
  attempts: number;
  /** Processes that a usage limit or an outage ended. They count as no attempt. */
  retries: number;
  /** The agent's working time, without the waits. */
  seconds: number;
  usd: number;
  /** A process has not said what it cost, so `usd` is too low. */
  costMissing: boolean;
  /** The ids for `claude --resume`, oldest first. */
  sessions: string[];
  denied: Denial[];
}

/** What a session works on, from its `step`. */
export function workName(step: number): string {
  return step === TESTER_SESSION ? "the tester" : `step ${step}`;
}

export function sessionsOf({ runs = [] }: Ledger): AgentSession[] {
  return runs.flatMap(({ sessions }) => sessions);
}

export function spendingOf(sessions: AgentSession[]): Spending {
  const denials = sessions.flatMap(({ denied }) => denied);
  return {
    attempts: sessions.filter(({ retry }) => !retry).length,
    retries: sessions.filter(({ wait }) => wait).length,
    seconds: sum(sessions.map(({ began, ended = began }) => secondsBetween(began, ended))),
    usd: sum(sessions.map(({ usd = 0 }) => usd)),
    costMissing: sessions.some(({ usd }) => usd === undefined),
    sessions: sessions.flatMap(({ id }) => id ?? []),
    denied: [...new Map(denials.map((denial) => [`${denial.tool} ${denial.call}`, denial])).values()],
  };
}

export function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}

export function secondsBetween(from: string, to: string): number {
  return (Date.parse(to) - Date.parse(from)) / 1000;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(usd > 0 && usd < 0.1 ? 3 : 2)}`;
}

export function costText({ usd, costMissing }: Pick<Spending, "usd" | "costMissing">): string {
  return costMissing ? `at least ${dollars(usd)}` : dollars(usd);
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const hours = Math.floor(whole / 3600);
  const minutes = Math.floor(whole / 60) % 60;
  if (hours > 0) return `${hours}h ${minutes}m`;
  if (minutes === 0) return `${whole}s`;
  return minutes >= 10 || whole % 60 === 0 ? `${minutes}m` : `${minutes}m ${whole % 60}s`;
}

/** In this machine's time zone: "2026-03-02 23:05". */
export function localTime(time: string | number): string {
  return new Date(time).toLocaleString("sv-SE").replace(/:\d\d$/, "");
}
