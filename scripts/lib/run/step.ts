// Takes one step as far as its attempts go. The ledger alone says how an attempt went.
import { setTimeout as sleep } from "node:timers/promises";
import { stepById, stepInTree } from "../ledger/rules/steps.ts";
import { blockStep } from "../ledger/rules/transitions.ts";
import { update } from "../ledger/store.ts";
import { claude } from "../models/claude.ts";
import { causeAndRemedy, failureCauseIn } from "../models/failure_causes.ts";
import { park } from "../step/park.ts";
import { nextAction } from "../step/rules/next.ts";
import { clip, oneLine } from "../system/rules/text.ts";
import { runAgent, type Session } from "./agent.ts";
import { callVerb, freshSnapshot, type UnattendedRun, withWorkLock } from "./plan.ts";
import { backOffMs, deadlineOf, duration, type Ending, exhausted, limitReached, type Spent } from "./rules/account.ts";
import { givingUpTask, progressMarkOf, stepToRun } from "./rules/attempts.ts";
import { denialsOf } from "./rules/events.ts";

export function mustEnd({ signal, account }: UnattendedRun): Ending | undefined {
  return signal.aborted ? { reason: "interrupted", why: "it was interrupted" } : exhausted(account, Date.now());
}

/** Returns why the whole run must end, if it must. The step then stays in progress, with its edits in the tree. */
export async function workOn(run: UnattendedRun, spent: Spent): Promise<Ending | undefined> {
  const { work, display } = run;
  const { id } = spent;
  const { status, parked } = stepById(work.ledger, id);
  // Started here, the step owns the agent's edits even if the agent never calls `start`.
  if (status !== "in-progress" || parked) await callVerb(run, "start", String(id));
  for (let mark = progressMarkOf(await freshSnapshot(run), id); ;) {
    const early = mustEnd(run);
    if (early) return early;
    spent.attempts++;
    const { ending, lastWords } = await attempt(run, spent);
    const snapshot = await freshSnapshot(run);
    const action = nextAction(snapshot);
    if (stepById(work.ledger, id).status !== "in-progress") return leave(run, id).then(() => ending);
    if (ending || stepToRun(work.ledger, action)?.id !== id) return ending;

    const before = mark;
    const last = spent.attempts >= run.account.limits.attempts;
    mark = progressMarkOf(snapshot, id);
    display.log(`Step ${id} is not done after attempt ${spent.attempts}: ${oneLine(action.why)}`);
    if (mark === before || last) {
      const task = givingUpTask(snapshot, spent, mark !== before, lastWords);
      await update(work, (ledger) => blockStep(stepById(ledger, id), "request", [task]));
      return leave(run, id).then(() => undefined);
    }
  }
}

/** One agent process, and one more after each rate limit or outage. */
async function attempt(run: UnattendedRun, spent: Spent): Promise<{ ending?: Ending; lastWords: string }> {
  for (let failures = 0; ; failures++) {
    const session = await runAgent(run, spent.id, spent.attempts);
    charge(spent, session);

    const { result } = session;
    const lastWords = result?.result ?? result?.errors.join(" ") ?? "";
    const failure = failureOf(session);
    if (session.cut === "limit") return { ending: mustEnd(run), lastWords };
    if (result?.subtype === "error_max_budget_usd") {
      return { ending: limitReached(run.account.limits, "usd"), lastWords };
    }
    if (failure !== "passing") return { ending: failure, lastWords };
    if (stepById((await freshSnapshot(run)).ledger, spent.id).status !== "in-progress") return { lastWords };

    spent.retries++;
    if (result?.total_cost_usd) failures = 0; // The service answered in between.
    const wait = Math.max(0, Math.min(backOffMs(failures), deadlineOf(run.account) - Date.now()));
    run.display.log(`Step ${spent.id} waits ${duration(wait / 1000)}: ${clip(oneLine(lastWords), 200)}`);
    run.display.show(`step ${spent.id}, attempt ${spent.attempts}`, "waiting");
    await sleep(wait, undefined, { signal: run.signal }).catch(() => {});
    const ending = mustEnd(run);
    if (ending) return { ending, lastWords };
  }
}

function charge(spent: Spent, session: Session): void {
  const { result, tokens } = session;
  spent.denied.push(...denialsOf(session));
  spent.usd += result?.total_cost_usd ?? 0;
  spent.costMissing ||= !result && tokens.size > 0;
  if (result) spent.sessions.push(result.session_id);
}

/** Trouble with the client or the service, which is no fault of the step's. Waiting mends the "passing" kind. */
function failureOf({ cut, result, complaint }: Session): Ending | "passing" | undefined {
  const why = `Claude could not log in: ${causeAndRemedy("login", claude, 0)}`;
  const login: Ending = { reason: "login", why, next: claude.login };
  if (cut) return cut === "login" ? login : undefined;
  if (!result) return { reason: "failed", why: `claude gave no result (${complaint})`, next: "dev-loop doctor" };
  // An API error has the subtype "success". The others, such as too many turns, are an attempt like any other.
  if (!result.is_error || result.subtype !== "success") return undefined;

  const status = result.api_error_status ?? 0;
  const trouble = failureCauseIn(`status ${status}: ${result.result}`);
  if (trouble === "login") return login;
  if (status >= 500 || status === 429 || status === 408 || (trouble && !status)) return "passing";
  return { reason: "failed", why: `claude failed: ${clip(result.result ?? "", 500)}` };
}

/** Says how the step ended, and parks a blocked one's edits unless something else must be put right first. */
async function leave(run: UnattendedRun, id: number): Promise<void> {
  const { work, display } = run;
  const { kind } = nextAction(await freshSnapshot(run));
  const step = stepById(work.ledger, id);
  const detail = step.blocked?.tasks.join("; ") ?? step.commit?.slice(0, 7) ?? "";
  display.log(`Step ${id} is ${step.status}: ${oneLine(detail)}`);
  if (kind === "blocked" && stepInTree(work.ledger) === step) await withWorkLock(run, () => park(work, step));
}
