// Takes up one step after another, each as far as its attempts go, until none can go on or a limit is reached.
// The ledger alone says how an attempt went.
import { setTimeout as sleep } from "node:timers/promises";
import type { Ledger, Step } from "../../../schema/ledger.ts";
import type { KeptFinding } from "../../../schema/review.ts";
import { type AgentSession, type Ending, TESTER_SESSION } from "../../../schema/run.ts";
import { openDoubts } from "../ledger/rules/doubts.ts";
import { isOpen, stepInTree } from "../ledger/rules/steps.ts";
import { beginStep, blockStep } from "../ledger/rules/transitions.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { LOGIN_FAILURE, loginAdvice, PASSING_FAILURE } from "../models/ask.ts";
import { claude } from "../models/clients.ts";
import { recordOf } from "../report/rules/record.ts";
import { duration, localTime, workName } from "../report/rules/spending.ts";
import { wholePlan } from "../review/rules/verdict.ts";
import { isTried, wantsTester } from "../review/tester.ts";
import { subjectProblem } from "../step/message_hook.ts";
import { park } from "../step/park.ts";
import { nextAction } from "../step/rules/next.ts";
import { signingProblem } from "../step/signing.ts";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import { clip, listed, oneLine } from "../system/rules/text.ts";
import { runSession } from "./agent.ts";
import type { AgentOutcome } from "./rules/events.ts";
import {
  deadlineOf,
  givingUpTask,
  leftForStep,
  limitReached,
  mustEnd,
  progressMarkOf,
  stepLimitReached,
  stepSessions,
  stepToRun,
  usdLeft,
} from "./rules/limits.ts";
import { callVerb, freshSnapshot, saveRecord, type UnattendedRun, withWorkLock } from "./unattended_run.ts";

const LONGEST_PAUSE_MS = 300_000;
/** The tester goes once, and once more after a step for what it found. Then it is a person's turn. */
const MAX_TRIES = 2;

/** It returns an ending for every failure that we can name, so that what was spent is always reported. */
export async function drive(run: UnattendedRun): Promise<Ending> {
  try {
    return await workThroughSteps(run);
  } catch (error) {
    // Ctrl-C also reaches any git command of ours, which then fails.
    const interrupted = run.signal.aborted && mustEnd(run);
    if (interrupted) return interrupted;
    if (error instanceof CliError) return { reason: "failed", why: error.message, next: error.next };
    await run.notify(recordOf(run.work.ledger), { reason: "failed", why: messageOf(error) });
    throw error;
  }
}

async function workThroughSteps(run: UnattendedRun): Promise<Ending> {
  const { ledger } = run.work;
  let ending: Ending | undefined;
  let tries = 0;
  while (true) {
    const action = nextAction(await freshSnapshot(run));
    if (!ledger.steps.some(isOpen)) {
      const mayTry = !ending && tries < MAX_TRIES && action.kind === "finish" && !mustEnd(run);
      if (!mayTry || !(await wantsTester(run.work)) || (await isTried(run.work.root, ledger))) {
        if (unmetCriteria(ledger).length > 0) {
          return { reason: "person", why: "a criterion is not met", next: "dev-loop report" };
        }
        return { reason: "complete", why: "every step is done or deferred", next: action.command };
      }
      ending = await havePlanTried(run);
      const unmet = unmetCriteria(ledger);
      if (++tries < MAX_TRIES && !ending && unmet.length > 0) await addStepFor(run, unmet);
      else tries = MAX_TRIES;
      continue;
    }
    if (ending) return ending;

    const step = stepToRun(ledger, action);
    if (!step) {
      const why = action.kind === "blocked" ? "no step can go on without a person" : action.why;
      return { reason: "person", why, next: action.command };
    }
    const limit = mustEnd(run);
    if (limit) return limit;
    if (run.night.stepsTaken >= run.limits.steps) return limitReached(run.limits, "steps");
    const failure = run.record.sessions.length === 0 && (await knownFailure(run.work));
    if (failure) return { reason: "failed", why: failure };

    run.night.stepsTaken++;
    run.display.log(`Step ${step.id}: ${oneLine(step.title)}`);
    ending = await workOn(run, step);
    await run.notify(recordOf(ledger));
  }
}

function havePlanTried(run: UnattendedRun): Promise<Ending | undefined> {
  run.display.log("Every step is done, so a tester tries the plan.");
  run.sessionsBeforeStep = run.record.sessions.length;
  // As a step, the session gets the same limits, and waits out an outage in the same way.
  const asStep = { ...wholePlan(run.work.ledger), id: TESTER_SESSION };
  beginStep(asStep, new Date().toISOString());
  return attempt(run, asStep);
}

function unmetCriteria(ledger: Ledger): KeptFinding[] {
  const open = openDoubts(ledger).map(({ key }) => key);
  return (ledger.branchFindings ?? []).filter(({ key, criterion }) => criterion && open.includes(key));
}

/** What the tester saw may quote a command's output, and the plan file is published. So the step only points to it. */
async function addStepFor(run: UnattendedRun, unmet: KeptFinding[]): Promise<void> {
  const criteria = unmet.map(({ criterion = "" }) => criterion);
  const title = `Meet criterion ${listed(criteria, 5)}`;
  const found = clip(unmet.map(({ summary }) => summary).join("; "), 1500);
  await callVerb(run, "add", title, `--goal=Mend what the tester found, which \`dev-loop status\` shows: ${found}`);
}

/** What would refuse a step's commit only once its agent has been paid for. */
export async function knownFailure(work: OpenPlan): Promise<string | undefined> {
  return (await subjectProblem(work)) ?? (await signingProblem(work.root, work.ledger.gateTimeout));
}

/** Returns why the whole run must end, if it must. The step then stays in progress, with its edits in the tree. */
async function workOn(run: UnattendedRun, step: Step): Promise<Ending | undefined> {
  run.sessionsBeforeStep = run.record.sessions.length;
  // Started here, the step owns the agent's edits even if the agent never calls `start`.
  if (step.status !== "in-progress" || step.parked) await callVerb(run, "start", String(step.id));
  else await commitIfVerified(run);

  const { id } = step;
  let ending: Ending | undefined;
  let mark = progressMarkOf(await freshSnapshot(run), id);
  while (step.status === "in-progress") {
    ending = mustEnd(run) ?? (await attempt(run, step));
    const refusedCommit = ending ? undefined : await commitIfVerified(run);
    const snapshot = await freshSnapshot(run);
    const action = nextAction(snapshot);
    if (ending || step.status !== "in-progress" || stepToRun(run.work.ledger, action) !== step) break;

    const why = refusedCommit ?? action.why;
    const failure = stepSessions(run).at(-1)?.failure;
    const newMark = progressMarkOf(snapshot, id);
    const task = givingUpTask(run, { ...action, why }, newMark !== mark);
    mark = newMark;
    if (task) await update(run.work, () => blockStep(step, "request", [task]));
    else run.display.log(`Step ${id} gets another attempt: ${oneLine(failure ?? why)}`);
  }
  if (step.status !== "in-progress") await leave(run, step);
  return ending;
}

/**
 * A verified step needs no agent, and the commit's own answer shows whether one could help. A hook's refusal is
 * returned, for the agent to mend. What only a person can mend, such as a broken signer, would stop every other step
 * too, so it is thrown and ends the run.
 */
async function commitIfVerified(run: UnattendedRun): Promise<string | undefined> {
  if (nextAction(await freshSnapshot(run)).kind !== "commit") return undefined;
  try {
    await callVerb(run, "commit");
    return undefined;
  } catch (error) {
    if (error instanceof CliError && error.exit === EXIT.failed) return error.message;
    throw error;
  }
}

/** Says how the step ended, and parks a blocked one's edits unless something else must be put right first. */
async function leave(run: UnattendedRun, step: Step): Promise<void> {
  const { work, display } = run;
  const snapshot = await freshSnapshot(run);
  const detail = step.blocked?.tasks.join("; ") ?? step.commit?.slice(0, 7) ?? "";
  display.log(`Step ${step.id} is ${step.status}: ${oneLine(detail)}`);
  if (nextAction(snapshot).kind !== "blocked" || stepInTree(work.ledger) !== step) return;

  // Once these files are parked, no look at the tree shows that they wait for a waiver.
  const session = stepSessions(run).at(-1);
  if (session) session.withheld = snapshot.tree.withheld;
  await saveRecord(run);
  await withWorkLock(run, () => park(work, step));
}

/** A session, and one more after each usage limit or outage. Returns why the whole run must end, if it must. */
async function attempt(run: UnattendedRun, step: Step): Promise<Ending | undefined> {
  let failuresInARow = 0;
  while (true) {
    const isRunsBudget = usdLeft(run) <= leftForStep(run).usd;
    const [session, outcome] = await runSession(run, step);
    if (outcome.cut === "limit") return mustEnd(run);
    if (outcome.result?.subtype === "error_max_budget_usd" && isRunsBudget) return limitReached(run.limits, "usd");
    const failure = failureOf(outcome);
    if (failure !== "passing") return failure;

    await freshSnapshot(run);
    if (step.status !== "in-progress" || stepLimitReached(run)) return undefined;
    // A session that cost something has had answers, so this failure is a new one.
    if (session.usd) failuresInARow = 0;
    const { resetsAt = 0 } = outcome;
    if (resetsAt > deadlineOf(run)) {
      const why = `Claude's usage limit resets at ${localTime(resetsAt)}, after the run's time is up`;
      return { reason: "usage", why };
    }
    // The pause also holds where the reset time has passed, as it may by a clock that is ahead of the service's.
    const until = Math.max(resetsAt, Date.now() + Math.min(1000 * 2 ** failuresInARow++, LONGEST_PAUSE_MS));
    await waitUntil(run, session, Math.min(until, deadlineOf(run)), outcome.result?.result);
    const ending = mustEnd(run);
    if (ending) return ending;
  }
}

async function waitUntil(run: UnattendedRun, session: AgentSession, until: number, cause = ""): Promise<void> {
  const why = clip(oneLine(cause), 200);
  session.wait = { until: new Date(until).toISOString(), why };
  await saveRecord(run);
  const length = duration(Math.max(0, until - Date.now()) / 1000);
  run.display.log(`Waiting ${length} for ${workName(session.step)}, until ${localTime(until)}: ${why}`);
  run.display.show(workName(session.step), "waiting");
  // In short naps, since a timer stands still while the machine is suspended.
  while (Date.now() < until && !run.signal.aborted) await sleep(Math.min(until - Date.now(), 500));
}

/** Trouble with the client or the service, which is no fault of the step's. Waiting mends the `passing` kind. */
function failureOf({ cut, result, sessionId, complaint }: AgentOutcome): Ending | "passing" | undefined {
  const why = `Claude could not log in: ${loginAdvice(claude)}`;
  const login: Ending = { reason: "login", why, next: claude.login };
  if (cut) return cut === "login" ? login : undefined;
  // A crash on the way is a failed attempt. A client that cannot even start would fail every step.
  if (!sessionId) return { reason: "failed", why: `claude did not start (${complaint})`, next: "dev-loop doctor" };
  // An API error has the subtype "success". The others, such as too many turns, are an attempt like any other.
  if (!result?.is_error || result.subtype !== "success") return undefined;

  const { api_error_status: status, result: words = "" } = result;
  if (LOGIN_FAILURE.test(`status ${status}: ${words}`)) return login;
  if (PASSING_FAILURE.test(status ? `status ${status}` : words)) return "passing";
  return { reason: "failed", why: `claude failed: ${clip(words, 500)}` };
}
