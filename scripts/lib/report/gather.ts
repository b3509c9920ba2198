// Makes a plan's report: its record, and what the repository knows beyond the ledger.
import { join, resolve } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { backupOf, lockOf } from "../ledger/paths.ts";
import { stepById } from "../ledger/rules/steps.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { criteriaOfStep } from "../review/rules/criteria.ts";
import { isTried } from "../review/tester.ts";
import { commitsOfPlan } from "../step/history.ts";
import { unreviewedAmong } from "../step/plain_commits.ts";
import { type Action, nextAction } from "../step/rules/next.ts";
import { takeSnapshot } from "../step/snapshot.ts";
import type { Checkout } from "../system/checkout.cjs";
import { isLocked } from "../system/files.ts";
import { command } from "../system/rules/text.ts";
import { baseTips } from "../worktree/base_branch.ts";
import { type Changes, changeSizeOf, changesOf } from "./changes.ts";
import { type Need, planNeed, RUN, worktreeNeeds } from "./rules/needs.ts";
import { type PlanRecord, recordOf, type StepRecord } from "./rules/record.ts";
import type { FullReport, StepReport } from "./rules/report.ts";

export interface FoundPlan {
  ledger: Ledger;
  /** Where its backup and its runs' logs are. */
  folder: string;
  /** Absent where it is archived, or has lost its worktree. */
  work?: OpenPlan;
  isArchived?: boolean;
}

export function inWorktree(work: OpenPlan): FoundPlan {
  return { ledger: work.ledger, folder: backupOf(work).folder, work };
}

export const CLEAN_UP = "dev-loop finish merge";

/** A plan as a look at its worktree shows it. */
interface Standing {
  record: PlanRecord;
  /** For a plan whose work has landed, this is the cleanup. */
  action: Action;
  /** The hash of the working files. */
  tree: string;
  running: boolean;
}

/** `landed` is the base that holds the plan's work already, if one does. */
export async function standingOf(work: OpenPlan, landed?: string): Promise<Standing> {
  const snapshot = await takeSnapshot(work);
  const action = nextAction(snapshot);
  const record = recordOf(work.ledger);
  const running = isRunAtWork(work);
  if (!running) record.needsYou.unshift(...worktreeNeeds(snapshot, action));
  if (landed && ["finish", "closed"].includes(action.kind)) {
    action.why = `the work has landed on ${landed}, so \`${CLEAN_UP}\` only cleans up`;
    action.command = CLEAN_UP;
  }
  return { record, action, tree: snapshot.tree.hash, running };
}

/** A run holds its lock until its process ends, which is a moment after it has recorded its ending. */
export function isRunAtWork(work: OpenPlan): boolean {
  return isLocked(lockOf(work, "run")) && work.ledger.runs?.at(-1)?.ending === undefined;
}

export interface Gathered {
  report: FullReport;
  changes: Changes;
  /** The command that takes the plan on from `checkout`. */
  next: string | null;
}

/** `checkout` is where the reader stands. From another than the plan's own, each command begins with a `cd`. */
export async function gatherReport(checkout: Checkout, plan: FoundPlan, landed?: string): Promise<Gathered> {
  const { ledger, work } = plan;
  const standing = work && (await standingOf(work, landed));
  const { action, tree, record = recordOf(ledger), running = false } = standing ?? {};
  const { root } = work ?? checkout;
  const changes = await changesOf(root, ledger, tree);
  const isFresh = await isTried(root, ledger);
  const fromHere = (line: string): string => (root === checkout.root ? line : `${command("cd", root)} && ${line}`);

  const plain = work && !landed ? await unreviewedAmong(work, await commitsOfPlan(work, await baseTips(work))) : [];
  if (plain.length > 0) record.notes["Commits that no step made"] = plain;

  const resume = command("dev-loop", "resume", ledger.slug);
  const lost = planNeed("The plan has lost its worktree", "its commits and its ledger's backup remain", resume);
  if (!work && !ledger.closed) record.needsYou.unshift(lost);
  const needs = plan.isArchived ? [] : record.needsYou;
  const report: FullReport = {
    ...record,
    needsYou: needs.map((need) => withCommands(need, fromHere)),
    questions: record.questions.map((asked) => ({ ...asked, command: asked.command && fromHere(asked.command) })),
    steps: record.steps.map((step) => stepReport(step, plan, changes, isFresh)),
    worktree: work?.root ?? null,
    closed: ledger.closed?.how ?? null,
    landed: landed ?? null,
    running,
  };
  const next = action ? nextCommand(report, action) : needs[0]?.command;
  return { report, changes, next: next ? fromHere(next) : null };
}

function withCommands(need: Need, change: (line: string) => string): Need {
  const alternative = need.alternative && { ...need.alternative, command: change(need.alternative.command) };
  return { ...need, command: change(need.command), alternative };
}

function stepReport(step: StepRecord, plan: FoundPlan, changes: Changes, isFresh: boolean): StepReport {
  const { ledger, folder, work } = plan;
  const change = changes.get(step.id);
  return {
    ...step,
    change: change ? changeSizeOf(change.files) : null,
    criteria: criteriaOfStep(ledger, stepById(ledger, step.id), isFresh).map((criterion) => ({
      ...criterion,
      image: criterion.image && join(folder, criterion.image),
    })),
    logs: step.logs.map((log) => join(folder, log)),
    gates: step.gates.map((gate) => ({ ...gate, logs: work ? gate.logs.map((log) => resolve(work.root, log)) : [] })),
  };
}

/** A plan that was worked unattended goes on that way. */
function nextCommand({ running, runs }: FullReport, action: Action): string | null {
  if (running) return "dev-loop status";
  const isAgentsTurn = action.kind !== "dirty" && ["pending", "in-progress"].includes(action.step?.status ?? "");
  return runs.length > 0 && isAgentsTurn ? RUN : action.command;
}
