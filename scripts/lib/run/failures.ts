// Trouble with the client or the service, which is no fault of the step's, and how long to wait for it to pass.
import type { Ending } from "../../../schema/run.ts";
import { claude } from "../models/claude.ts";
import { causeAndRemedy, failureCauseIn } from "../models/failure_causes.ts";
import { localTime } from "../report/rules/spending.ts";
import { clip } from "../system/rules/text.ts";
import type { AgentOutcome } from "./rules/events.ts";

/** Waiting mends the `passing` kind. */
export function failureOf({ cut, result, complaint }: AgentOutcome): Ending | "passing" | undefined {
  const why = `Claude could not log in: ${causeAndRemedy("login", claude, 0)}`;
  const login: Ending = { reason: "login", why, next: claude.login };
  if (cut) return cut === "login" ? login : undefined;
  if (!result) return { reason: "failed", why: `claude gave no result (${complaint})`, next: "dev-loop doctor" };
  // An API error has the subtype "success". The others, such as too many turns, are an attempt like any other.
  if (!result.is_error || result.subtype !== "success") return undefined;

  const status = result.api_error_status ?? 0;
  const cause = failureCauseIn(`status ${status}: ${result.result}`);
  if (cause === "login") return login;
  if (status >= 500 || status === 429 || status === 408 || (cause && !status)) return "passing";
  return { reason: "failed", why: `claude failed: ${clip(result.result ?? "", 500)}` };
}

const LONGEST_BACK_OFF_MS = 300_000;

/**
 * When to try again: at a usage limit's reset, or after a pause of one second that doubles with each failure in a row.
 * The pause also holds where the reset time has passed, as it may by a clock that is ahead of the service's.
 */
export function retryTime({ resetsAt = 0 }: AgentOutcome, failuresBefore: number, now: number): number {
  return Math.max(resetsAt, now + Math.min(1000 * 2 ** failuresBefore, LONGEST_BACK_OFF_MS));
}

export function lateReset({ resetsAt = 0 }: AgentOutcome, deadline: number): Ending | undefined {
  if (resetsAt <= deadline) return undefined;
  return { reason: "usage", why: `Claude's usage limit resets at ${localTime(resetsAt)}, after the run's time is up` };
}
