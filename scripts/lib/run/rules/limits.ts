// What a run may spend, in all and on one step, and when it gives a step up.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { AgentSession, Ending, RunRecord } from "../../../../schema/run.ts";
import type { RunSettings } from "../../../../schema/settings.ts";
import { gatesPassed } from "../../ledger/rules/evidence.ts";
import type { Snapshot } from "../../ledger/rules/snapshot.ts";
import { readySteps, stepById } from "../../ledger/rules/steps.ts";
import { spendingOf } from "../../report/rules/spending.ts";
import type { Action } from "../../step/rules/next.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, listed, oneLine, plural } from "../../system/rules/text.ts";

export interface Limits {
  steps: number;
  minutes: number;
  usd: number;
  attempts: number;
  stepMinutes?: number;
  stepUsd?: number;
}

/** One call of `run`. Each plan's limits count what was used on the plans before it. */
export interface Night {
  /** In milliseconds since the epoch. */
  began: number;
  stepsTaken: number;
  /** One for each plan so far. */
  records: RunRecord[];
}

export interface Account {
  limits: Limits;
  night: Night;
  record: RunRecord;
  /** How many of the record's sessions came before the current step was taken up. */
  sessionsBeforeStep: number;
  /** Fires on Ctrl-C. */
  signal: AbortSignal;
}

/** A flag wins over the plan's setting, and that over the default. */
export function limitsOf(flags: RunSettings, settings: RunSettings): Limits {
  return {
    steps: flags.maxSteps ?? settings.maxSteps ?? 20,
    minutes: flags.maxMinutes ?? settings.maxMinutes ?? 480,
    usd: flags.maxUsd ?? settings.maxUsd ?? 25,
    attempts: flags.maxAttempts ?? settings.maxAttempts ?? 3,
    stepMinutes: flags.stepMinutes ?? settings.stepMinutes,
    stepUsd: flags.stepUsd ?? settings.stepUsd,
  };
}

export function limitsText({ steps, minutes, usd, attempts, stepMinutes, stepUsd }: Limits): string {
  const forAStep = [plural(attempts, "attempt")];
  if (stepMinutes) forAStep.push(plural(stepMinutes, "minute"));
  if (stepUsd) forAStep.push(`$${stepUsd}`);
  return `${plural(steps, "step")}, ${plural(minutes, "minute")}, $${usd}, ${forAStep.join(" or ")} a step`;
}

/** The current step's limits count these alone, so a step that a person has answered starts afresh. */
export function stepSessions({ record, sessionsBeforeStep }: Account): AgentSession[] {
  return record.sessions.slice(sessionsBeforeStep);
}

/** In milliseconds since the epoch. */
export function deadlineOf({ night, limits }: Account): number {
  return night.began + limits.minutes * 60_000;
}

export function usdSpent({ records }: Night): number {
  return spendingOf(records.flatMap(({ sessions }) => sessions)).usd;
}

export function usdLeft({ limits, night }: Account): number {
  return limits.usd - usdSpent(night);
}

/** `Infinity` where the step has no limit of its own. Waits for the service do not count. */
export function leftForStep(account: Account): { usd: number; seconds: number } {
  const { stepUsd = Infinity, stepMinutes = Infinity } = account.limits;
  const { usd, seconds } = spendingOf(stepSessions(account));
  return { usd: stepUsd - usd, seconds: stepMinutes * 60 - seconds };
}

/** The flag that the step has used up, with its value. */
export function stepLimitReached(account: Account): string | undefined {
  const left = leftForStep(account);
  if (left.usd <= 0) return `--step-usd ${account.limits.stepUsd}`;
  return left.seconds <= 0 ? `--step-minutes ${account.limits.stepMinutes}` : undefined;
}

export function limitReached(limits: Limits, reason: "steps" | "minutes" | "usd"): Ending {
  return { reason, why: `it reached --max-${reason} ${limits[reason]}` };
}

/** Why the run must end now, if it must. */
export function mustEnd(account: Account): Ending | undefined {
  if (account.signal.aborted) return { reason: "interrupted", why: "it was interrupted" };
  // What is wrong with Claude's login or usage limit is wrong for every later plan too.
  const earlier = account.night.records.find(({ ending }) => ending?.reason === "login" || ending?.reason === "usage");
  if (earlier) return earlier.ending;
  if (Date.now() >= deadlineOf(account)) return limitReached(account.limits, "minutes");
  return usdLeft(account) <= 0 ? limitReached(account.limits, "usd") : undefined;
}

/** None where the way forward is a person's: a blocked or deferred step, a dirty tree, a stray commit, a changed plan. */
export function stepToRun(ledger: Ledger, { kind, step }: Action): Step | undefined {
  if (kind === "blocked") return readySteps(ledger)[0];
  return kind === "dirty" || step?.status === "deferred" ? undefined : step;
}

/** Differs after an attempt that changed a file, turned the gates green or moved the review on. */
export function progressMarkOf({ ledger, tree }: Snapshot, id: number): string {
  const step = stepById(ledger, id);
  const reports = step.evidence?.rounds.flatMap((round) => Object.keys(round.reports)) ?? [];
  return hash([tree.hash, tree.withheld, gatesPassed(ledger, tree.hash, step), reports, step.dismissed]);
}

/** The task for a person, where the step gets no further attempt. `action` is what comes next after the last one. */
export function givingUpTask(account: Account, action: Action, madeProgress: boolean): string | undefined {
  const limit = stepLimitReached(account);
  // The objections themselves are in the step's evidence, from which the report lists them.
  if (!limit && (action.kind === "waive" || action.kind === "held")) {
    return "Only a person can accept what the agent left.";
  }

  const sessions = stepSessions(account);
  const { attempts, denied } = spendingOf(sessions);
  const { failure } = sessions.at(-1) ?? {};
  let how: string | undefined;
  if (limit) how = `reached ${limit}`;
  // An agent that changed nothing would change nothing again. One whose process failed has not had its turn.
  else if (!madeProgress && !failure) how = `changed nothing in attempt ${attempts}`;
  else if (attempts >= account.limits.attempts) how = `used up its ${plural(attempts, "attempt")}`;
  if (!how) return undefined;

  const sentences = [`The unattended agent ${how}, and ${action.why}.`];
  const calls = denied.map(({ tool, call }) => clip(`${tool} ${call}`, 60));
  if (calls.length > 0) sentences.push(`It was denied ${listed(calls, 3)}.`);
  if (failure) sentences.push(`In the last attempt, ${failure}.`);
  return oneLine(sentences.join(" "));
}
