// What `status` tells, in a checkout with a plan and in one without.
import { commandFor } from "../ledger/find_plan.ts";
import { ledgerSettingWarnings } from "../ledger/rules/settings_keys.ts";
import { currentStepOf } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import type { Checkout } from "../system/checkout.cjs";
import { thisSession } from "../system/environment.ts";
import { gitLine } from "../system/git.ts";
import { command } from "../system/rules/text.ts";
import { glanceText, isMain, type PlanGlance } from "./other_plans.ts";
import { afterLanding, CLEAN_UP } from "./rules/landing.ts";
import { worktreeNeeds } from "./rules/needs.ts";
import { percentOf, tasksOf } from "./rules/overview.ts";
import { recordOf } from "./rules/record.ts";
import { atWorkText } from "./rules/report.ts";
import { regressionsOf, statusLines } from "./rules/status_text.ts";
import type { StepRecord } from "./rules/step_record.ts";
import { isRunAtWork } from "./run_at_work.ts";

interface StatusView {
  text: string;
  /** For `--json`. */
  fields: object;
  next: string | null;
}

/** `landed` is the base that holds the plan's work already, if one does. */
export async function statusOf(work: OpenPlan, others: PlanGlance[], landed?: string): Promise<StatusView> {
  const { ledger } = work;
  const snapshot = await takeSnapshot(work);
  const action = nextAction(snapshot);
  const record = recordOf(ledger);
  const running = isRunAtWork(work);
  if (!running) record.needsYou.unshift(...worktreeNeeds(snapshot, action));
  // The run's own agent asks for the status too, and must hear what to do.
  const isOnlooker = running && process.env.DEV_LOOP_ONLY_STEP === undefined;
  const now = isOnlooker ? { why: atWorkText(record), command: "dev-loop report" } : afterLanding(action, landed);

  const lines = [
    ...ledgerSettingWarnings(ledger),
    ...statusLines(ledger, record),
    ...others.map((plan) => `Also: ${glanceText(plan)}`),
    `Now: ${now.why}`,
  ];
  const fields = {
    slug: ledger.slug,
    worktree: work.root,
    branch: ledger.branch,
    planDoc: ledger.planDoc,
    currentStep: currentStepOf(ledger)?.id ?? null,
    percent: percentOf(ledger),
    state: action.kind,
    running,
    landed: landed ?? null,
    needsYou: record.needsYou,
    questions: record.questions,
    steps: record.steps.map(stepFields),
    regressions: regressionsOf(ledger),
    tasks: tasksOf(ledger),
    learnings: ledger.globalLearnings,
    plans: isMain(work) ? others : [],
  };
  return { text: lines.join("\n"), fields, next: now.command };
}

function stepFields({ id, title, status, state, dependsOn, commit, verdict, dismissed, waivers }: StepRecord): object {
  return { id, title, status, state, dependsOn, commit, verdict, dismissed, waivers };
}

export async function statusWithoutPlan(checkout: Checkout, plans: PlanGlance[]): Promise<StatusView> {
  const needsYou = plans.flatMap((plan) => plan.needsYou.map((need) => ({ plan: plan.slug, ...need })));
  const running = plans.some((plan) => plan.running);
  const fields = { currentStep: null, percent: null, running, needsYou, steps: [], plans };
  const first =
    plans.find(hasNews) ?? plans.find(({ landed }) => landed) ?? plans.find(({ closed }) => !closed) ?? plans[0];
  if (first) {
    const lines = [
      "This checkout holds no plan. The repository's plans:",
      ...plans.map((plan) => `- ${glanceText(plan)}`),
    ];
    return { text: lines.join("\n"), fields, next: wayTo(first) };
  }

  const refs = ["refs/heads/dev-loop/", "refs/remotes/origin/dev-loop/"];
  const branches = await gitLine(checkout.root)`for-each-ref '--format=%(refname:lstrip=2)' ${refs}`;
  if (branches) {
    return {
      text: `No plan runs here, but these branches may hold one:\n${branches}`,
      fields,
      next: "dev-loop resume",
    };
  }
  return { text: "No plan runs in this repository. /plan-init makes one.", fields, next: "dev-loop detect" };
}

function hasNews({ needsYou, running }: PlanGlance): boolean {
  return needsYou.length > 0 || running;
}

function wayTo(plan: PlanGlance): string {
  if (!plan.worktree) return command("dev-loop", "resume", plan.slug);
  if (plan.landed) return commandFor(plan.worktree, CLEAN_UP);
  // Inside Claude Code a `cd` may be refused, and leaves the project's deny rules behind.
  if (hasNews(plan) || thisSession()) return command("dev-loop", "report", plan.slug);
  return `${command("cd", plan.worktree)} && dev-loop status`;
}
