// SessionStart. After a start, `/clear` or compaction: the plan, the step and the next command, in a few lines.
import { type Answer, Payload } from "../schema/hooks.ts";
import { overrideWarning } from "../scripts/lib/doctor/copies.ts";
import { currentStepOf } from "../scripts/lib/ledger/rules/steps.ts";
import { update } from "../scripts/lib/ledger/store.ts";
import { progressText } from "../scripts/lib/report/rules/progress.ts";
import { reconciled } from "../scripts/lib/step/reconcile.ts";
import { nextFor } from "../scripts/lib/step/snapshot.ts";
import { howToEnter } from "../scripts/lib/system/environment.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { clip, listed, neutralize, oneLine } from "../scripts/lib/system/rules/text.ts";
import { inform, nextLine } from "./lib/answers.ts";
import { planAt, type PlanHeader, plansNear, sessionPlan } from "./lib/session_plans.ts";

const MAX_PLANS = 3;

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const near = plansNear(payload.cwd);
  // `/clear` gives the session a new id and, after a `cd`, its old folder. Its process stays the same.
  const cleared = payload.source === "clear" ? near.find((plan) => wasOurs(payload, plan)) : undefined;
  if (cleared) await takeBack(payload, cleared);
  const mine = cleared ?? sessionPlan(payload);
  const lines = await (mine ? describe(payload, mine) : describeOthers(payload, near));
  const isElsewhere = mine && planAt(payload.cwd)?.root !== mine.root;
  if (isElsewhere) lines.splice(-1, 0, howToEnter(mine.root));
  return inform("SessionStart", lines.length > 0 ? [...overrideWarning(), ...lines] : []);
}

function wasOurs({ cwd }: Payload, { ledger: { owner }, root }: PlanHeader): boolean {
  if (owner?.pid) return owner.pid === (process.env.CLAUDE_PID ?? String(process.ppid));
  return owner !== undefined && planAt(cwd)?.root === root;
}

async function takeBack({ session_id: session }: Payload, plan: PlanHeader): Promise<void> {
  const work = await reconciled(plan);
  if (!session || work instanceof CliError) return;
  await update(work, (ledger) => (ledger.owner = { ...ledger.owner, session }));
}

async function describeOthers(payload: Payload, plans: PlanHeader[]): Promise<string[]> {
  if (plans.length === 0) return [];
  const lines = [
    "dev-loop plans run in other folders. They matter only if the user asks for one (/step, /plan-status):",
  ];
  for (const plan of plans.slice(0, MAX_PLANS)) lines.push(...(await describe(payload, plan)));
  if (plans.length > MAX_PLANS) lines.push(`Also: ${listed(plans.slice(MAX_PLANS).map(({ slug }) => slug))}`);
  return lines;
}

async function describe(payload: Payload, plan: PlanHeader): Promise<string[]> {
  const work = await reconciled(plan);
  if (work instanceof CliError) {
    return [`dev-loop plan ${plan.slug}: ${neutralize(work.message)}`, nextLine(payload, plan, work.next)];
  }
  const { ledger } = work;
  const { why, command } = await nextFor(work);
  const step = currentStepOf(ledger);
  const stepText = step ? `Step ${step.id} (${step.status}): ${clip(oneLine(step.title), 80)}. ` : "";
  return [
    `dev-loop plan ${plan.slug} in ${plan.root}: ${progressText(ledger)}.`,
    `${stepText}Now: ${clip(oneLine(why), 200)}`,
    nextLine(payload, plan, command),
  ];
}
