// SessionStart. After a start, `/clear` or compaction: the plan, the step and the next command, in a few lines.
import { type Answer, Payload } from "../schema/hooks.ts";
import { currentStepOf } from "../scripts/lib/ledger/rules/steps.ts";
import { update } from "../scripts/lib/ledger/store.ts";
import { doneCount } from "../scripts/lib/report/rules/overview.ts";
import { nextFor } from "../scripts/lib/step/snapshot.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { clip, listed, neutralize, oneLine } from "../scripts/lib/system/rules/text.ts";
import { reconciled } from "./lib/reconciled_plan.ts";
import { commandFrom, planAt, type PlanHeader, plansNear, sessionPlan } from "./lib/session_plans.ts";

const MAX_PLANS = 3;

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const near = plansNear(payload.cwd);
  // `/clear` gives the session a new id and, after a `cd`, its old folder. Its process stays the same.
  const cleared = payload.source === "clear" ? near.find((plan) => wasOurs(payload, plan)) : undefined;
  const mine = cleared ?? sessionPlan(payload);
  const lines: string[] = [];
  if (mine) lines.push(await describe(payload, mine, cleared !== undefined));
  else if (near.length > 0) {
    lines.push("dev-loop plans run in other folders. They matter only if the user asks for one (/step, /plan-status):");
    for (const plan of near.slice(0, MAX_PLANS)) lines.push(await describe(payload, plan, false));
    if (near.length > MAX_PLANS) lines.push(`Also: ${listed(near.slice(MAX_PLANS).map(({ slug }) => slug))}`);
  }
  return lines.length > 0
    ? { hookSpecificOutput: { hookEventName: "SessionStart", additionalContext: lines.join("\n") } }
    : undefined;
}

function wasOurs({ cwd }: Payload, { ledger: { owner }, root }: PlanHeader): boolean {
  return owner?.pid
    ? owner.pid === (process.env.CLAUDE_PID ?? String(process.ppid))
    : owner !== undefined && planAt(cwd)?.root === root;
}

async function describe({ cwd, session_id: session }: Payload, plan: PlanHeader, takeBack: boolean): Promise<string> {
  const work = await reconciled(plan);
  if (work instanceof CliError) {
    return `dev-loop plan ${plan.slug}: ${neutralize(work.message)}\nNext: ${commandFrom(cwd, plan, work.next ?? null)}`;
  }
  if (takeBack && session) await update(work, (ledger) => (ledger.owner = { ...ledger.owner, session }));
  const { ledger } = work;
  const { why, command } = await nextFor(work);
  const step = currentStepOf(ledger);
  return [
    `dev-loop plan ${plan.slug} in ${plan.root}: ${doneCount(ledger)} of ${ledger.steps.length} steps done.`,
    `${step ? `Step ${step.id} (${step.status}): ${clip(oneLine(step.title), 80)}. ` : ""}Now: ${clip(oneLine(why), 200)}`,
    `Next: ${commandFrom(cwd, plan, command)}`,
  ].join("\n");
}
