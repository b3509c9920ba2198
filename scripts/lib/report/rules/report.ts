// A plan's record, with what only the repository can add to it, and the sentences that its text and its page share.
import type { KeptFinding } from "../../../../schema/review.ts";
import { type Denial, type RunRecord, TESTER_SESSION } from "../../../../schema/run.ts";
import { criteriaLine, type CriterionRecord } from "../../review/rules/criteria.ts";
import { command, plural } from "../../system/rules/text.ts";
import type { PlanRecord, StepRecord } from "./record.ts";
import { costText, duration, localTime, secondsBetween, spendingOf } from "./spending.ts";
import { waivedItem } from "./waived.ts";

export interface ChangeSize {
  files: number;
  added: number;
  removed: number;
}

export interface StepReport extends StepRecord {
  /** Of its commit, its parked edits or its edits in the tree. Null where there is none of these. */
  change: ChangeSize | null;
  /** An image's path is whole. */
  criteria: CriterionRecord[];
}

/** Its commands run from where the report was asked for, and its logs' paths are whole. */
export interface FullReport extends PlanRecord {
  steps: StepReport[];
  /** Null where the plan is archived, or has lost its worktree. */
  worktree: string | null;
  /** How it was finished, if it was. */
  closed: string | null;
  /** The base that holds its work already, while the plan waits for its cleanup. */
  landed: string | null;
  running: boolean;
}

/** For a plan whose run lock is held. */
export function atWorkText({ runs }: PlanRecord): string {
  const session = runs.at(-1)?.sessions.at(-1);
  if (session?.step === TESTER_SESSION) return "an unattended run is having the plan tried";
  if (session && !session.ended) return `an unattended run is at work on step ${session.step}`;
  if (session?.wait && Date.parse(session.wait.until) > Date.now()) {
    return `an unattended run is waiting until ${localTime(session.wait.until)}, to go on with step ${session.step}`;
  }
  return "an unattended run is at work";
}

export function criteriaOfDone({ steps }: FullReport): CriterionRecord[] {
  return steps.flatMap(({ status, criteria }) => (status === "done" ? criteria : []));
}

/** How the plan stands, and how its last run went. */
export function situationOf(report: FullReport): string[] {
  const lastRun = report.runs.at(-1);
  const criteria = criteriaOfDone(report);
  const lines = criteria.length > 0 ? [`${criteriaLine(criteria)}.`] : [];
  if (report.closed) lines.push(`The plan is closed (finish ${report.closed}).`);
  if (report.landed) lines.push(`Its work has landed on ${report.landed}, so only the cleanup is left.`);
  if (report.running) lines.push(`Now ${atWorkText(report)}.`);
  else if (lastRun) lines.push(...runText(lastRun));
  return lines;
}

function runText({ began, sessions, ending }: RunRecord): string[] {
  const cost = costText(spendingOf(sessions));
  if (!ending) return [`The last run began at ${localTime(began)} and cost ${cost}.`, "It was killed before its end."];
  const time = duration(secondsBetween(began, ending.at));
  return [
    `The last run began at ${localTime(began)}, took ${time} and cost ${cost}.`,
    `It ended because ${ending.why.replace(/\.$/, "")}.`,
  ];
}

function effortText(step: StepRecord): string {
  if (step.attempts === 0) {
    const { startedAt, completedAt } = step;
    return startedAt && completedAt ? `${duration(secondsBetween(startedAt, completedAt))} from start to commit` : "";
  }
  const effort = `${plural(step.attempts, "attempt")}, ${duration(step.seconds)}, ${costText(step)}`;
  return step.retries > 0 ? `${effort}, waited ${plural(step.retries, "time")} for the service` : effort;
}

export function fateText({ fate, reason }: KeptFinding): string {
  const words = fate === "open" ? "left open" : fate;
  return reason ? `${words}: ${reason}` : words;
}

export function denialText({ tool, call, rules }: Denial): string {
  const remedy =
    rules.length > 0 ? `to allow it: ${command("--", "--allowedTools", ...rules)}` : "no allow rule applies";
  return `${tool} ${call} (${remedy})`;
}

/** A step's particulars by label, but for its findings and the closing message. No list is empty. */
export function factsOf(step: StepReport): [string, string[]][] {
  const size = step.change && `${plural(step.change.files, "file")}, +${step.change.added} -${step.change.removed}`;
  const change = [size, step.commit && `commit ${step.commit.slice(0, 7)}`];
  const failedGates = step.gates.filter(({ outcome }) => outcome === "failed");
  const facts = {
    Goal: [step.goal],
    Change: [change.filter(Boolean).join(", ")],
    Gates: [step.gates.map(({ name, outcome }) => `${name}: ${outcome}`).join("; ")],
    Probe: step.probes.map(({ message }) => message),
    Review: [step.review],
    Waived: step.waivers.map((waiver) => `${waivedItem(waiver)} (${waiver.reason})`),
    Answered: step.answers.map(({ question, answer }) => `${question} → ${answer}`),
    Effort: [effortText(step)],
    Denied: step.denied.map(denialText),
    Log: [...step.logs, ...failedGates.flatMap(({ logs }) => logs)],
    Session: step.sessions.map((id) => command("claude", "--resume", id)),
  };
  return Object.entries(facts).filter(([, lines]) => lines.some(Boolean));
}
