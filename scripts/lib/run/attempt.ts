// One attempt at a step: an agent's session, and one more after each usage limit or outage. Each goes on record at once.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Step } from "../../../schema/ledger.ts";
import type { AgentSession, Ending } from "../../../schema/run.ts";
import { reloadLedger } from "../ledger/store.ts";
import { duration, localTime } from "../report/rules/spending.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { runAgent } from "./agent.ts";
import { failureOf, lateReset, retryTime } from "./failures.ts";
import { freshSnapshot } from "./plan.ts";
import { deadlineOf, leftForStep, limitReached, stepLimitReached, stepSessions, usdLeft } from "./rules/account.ts";
import { type AgentOutcome, costOf, denialsOf } from "./rules/events.ts";
import { mustEnd, saveRecord, type UnattendedRun } from "./unattended_run.ts";

const MAX_MESSAGE_CHARACTERS = 2000;

/** Returns why the whole run must end, if it must. */
export async function attempt(run: UnattendedRun, step: Step): Promise<Ending | undefined> {
  let failuresInARow = 0;
  while (true) {
    const isRunsBudget = usdLeft(run) <= leftForStep(run).usd;
    const { session, outcome } = await recordedSession(run, step);
    if (outcome.cut === "limit") return mustEnd(run);
    if (outcome.result?.subtype === "error_max_budget_usd" && isRunsBudget) return limitReached(run.limits, "usd");
    const failure = failureOf(outcome);
    if (failure !== "passing") return failure;

    await freshSnapshot(run);
    if (step.status !== "in-progress" || stepLimitReached(run)) return undefined;
    // A session that cost something has had answers, so this failure is a new one.
    if (session.usd) failuresInARow = 0;
    const until = retryTime(outcome, failuresInARow++, Date.now());
    const ending =
      lateReset(outcome, deadlineOf(run)) ?? (await waitUntil(run, session, until, outcome.result?.result));
    if (ending) return ending;
  }
}

async function recordedSession(
  run: UnattendedRun,
  step: Step,
): Promise<{ session: AgentSession; outcome: AgentOutcome }> {
  const { ledger } = run.work;
  const stepsBefore = ledger.steps.map(({ id }) => id);
  const began = new Date().toISOString();
  const session: AgentSession = {
    step: step.id,
    retry: stepSessions(run).at(-1)?.wait !== undefined,
    began,
    log: join("logs", `step-${step.id}-${began.replaceAll(":", "")}.jsonl`),
    denied: [],
    added: [],
    withheld: [],
  };
  run.record.sessions.push(session);
  await saveRecord(run);

  const outcome = await runAgent(run, session);
  session.ended = new Date().toISOString();
  session.usd = costOf(outcome);
  session.denied = denialsOf(outcome);
  const { result } = outcome;
  if (result?.result && !result.is_error) session.message = clip(result.result, MAX_MESSAGE_CHARACTERS);

  reloadLedger(run.work);
  const expected = [...stepsBefore, ...followUpsOf(step)];
  session.added = ledger.steps.map(({ id }) => id).filter((id) => !expected.includes(id));
  await saveRecord(run);
  return { session, outcome };
}

function followUpsOf({ verification }: Step): unknown[] {
  const followups = verification.review?.followups;
  return Array.isArray(followups) ? followups : [];
}

/** Returns why the run must end, if the wait has brought that about. */
async function waitUntil(
  run: UnattendedRun,
  session: AgentSession,
  time: number,
  cause = "",
): Promise<Ending | undefined> {
  const until = Math.min(time, deadlineOf(run));
  const why = clip(oneLine(cause), 200);
  session.wait = { until: new Date(until).toISOString(), why };
  await saveRecord(run);
  const length = duration(Math.max(0, until - Date.now()) / 1000);
  run.display.log(`Step ${session.step} waits ${length}, until ${localTime(until)}: ${why}`);
  run.display.show(`step ${session.step}`, "waiting");
  // In short naps, since a timer stands still while the machine is suspended.
  while (Date.now() < until && !run.signal.aborted) await sleep(Math.min(until - Date.now(), 500));
  return mustEnd(run);
}
