// Makes a plan's report: its record, and what the repository knows beyond the ledger.
import { join, resolve } from "node:path";
import { type Action, nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import type { Checkout } from "../system/checkout.cjs";
import { command } from "../system/rules/text.ts";
import { changesOf } from "./changes.ts";
import type { FoundPlan } from "./find_plan.ts";
import { type Changes, changeSizeOf } from "./rules/diff.ts";
import { afterLanding } from "./rules/landing.ts";
import { type Need, planNeed, worktreeNeeds } from "./rules/needs.ts";
import { recordOf } from "./rules/record.ts";
import type { FullReport, StepReport } from "./rules/report.ts";
import type { StepRecord } from "./rules/step_record.ts";
import { isRunAtWork } from "./run_at_work.ts";

export interface Gathered {
  report: FullReport;
  changes: Changes;
  /** The command that takes the plan on from `checkout`. */
  next: string | null;
}

/**
 * `checkout` is where the reader stands. From another than the plan's own, each command begins with a `cd`.
 * `landed` is the base that holds the plan's work already, if one does.
 */
export async function gatherReport(checkout: Checkout, plan: FoundPlan, landed?: string): Promise<Gathered> {
  const { ledger, work } = plan;
  const snapshot = work && (await takeSnapshot(work));
  const action = snapshot && nextAction(snapshot);
  const changes = await changesOf(work?.root ?? checkout.root, ledger, snapshot?.tree.hash);
  const record = recordOf(ledger);
  const running = work !== undefined && isRunAtWork(work);
  const fromHere = (line: string): string =>
    work && work.root !== checkout.root ? `${command("cd", work.root)} && ${line}` : line;

  const ofWorktree = snapshot && action && !running ? worktreeNeeds(snapshot, action) : [];
  const needs = plan.isArchived ? [] : [...lostWorktreeNeeds(plan), ...ofWorktree, ...record.needsYou];
  const report: FullReport = {
    ...record,
    needsYou: needs.map((need) => withCommands(need, fromHere)),
    questions: record.questions.map((asked) => ({ ...asked, command: asked.command && fromHere(asked.command) })),
    steps: record.steps.map((step) => stepReport(step, plan, changes)),
    worktree: work?.root ?? null,
    closed: ledger.closed?.how ?? null,
    landed: landed ?? null,
    running,
  };
  const next = action ? nextCommand(report, action) : needs[0]?.command;
  return { report, changes, next: next ? fromHere(next) : null };
}

function lostWorktreeNeeds({ ledger, work }: FoundPlan): Need[] {
  if (work || ledger.closed) return [];
  const resume = command("dev-loop", "resume", ledger.slug);
  return [planNeed("The plan has lost its worktree", "its commits and its ledger's backup remain", resume)];
}

function withCommands(need: Need, change: (line: string) => string): Need {
  const alternative = need.alternative && { ...need.alternative, command: change(need.alternative.command) };
  return { ...need, command: change(need.command), alternative };
}

function stepReport(step: StepRecord, { folder, work }: FoundPlan, changes: Changes): StepReport {
  const change = changes.get(step.id);
  return {
    ...step,
    change: change ? changeSizeOf(change.files) : null,
    logs: step.logs.map((log) => join(folder, log)),
    gates: step.gates.map((gate) => ({ ...gate, logs: work ? gate.logs.map((log) => resolve(work.root, log)) : [] })),
  };
}

/** A plan that was worked unattended goes on that way. */
function nextCommand({ running, runs, landed }: FullReport, action: Action): string | null {
  if (running) return "dev-loop status";
  const isAgentsTurn = action.kind !== "dirty" && ["pending", "in-progress"].includes(action.step?.status ?? "");
  return runs.length > 0 && isAgentsTurn ? "dev-loop run" : afterLanding(action, landed).command;
}
