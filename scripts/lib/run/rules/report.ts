// The report of a run. States, commits, verdicts and tasks come from the ledger; time and cost from the run's account.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { unmetDependencies } from "../../ledger/rules/steps.ts";
import { doneCount, tasksOf, verdictOf, verdictText } from "../../report/rules/overview.ts";
import { clip, command, listed, markdownTable, markdownText, oneLine, plural } from "../../system/rules/text.ts";
import {
  type Account,
  dollars,
  duration,
  type Ending,
  limitsText,
  nothingSpent,
  type Spent,
  usdOf,
} from "./account.ts";

export interface Outcome {
  ledger: Ledger;
  account: Account;
  ending: Ending;
  seconds: number;
}

/** `escape` is for the lines outside the table: `markdownText` for the file, `oneLine` for a terminal. */
export function reportText({ ledger, account, ending, seconds }: Outcome, escape = markdownText): string {
  const header = ["Step", "Status", "Title", "Review", "Commit", "Attempts", "Time", "Cost"];
  const rows = ledger.steps.map((step) => rowOf(ledger, step, spentOn(account, step)));
  const each = (of: (spent: Spent) => string[]): string[] =>
    account.steps.flatMap((spent) => [...new Set(of(spent))].map((text) => `step ${spent.id}: ${text}`));
  const lists = {
    "Tasks for people": tasksOf(ledger),
    "Parked edits": ledger.steps.flatMap(({ id, parked }) => (parked ? [`step ${id}: ${parked}`] : [])),
    "Denied tools": each(({ denied }) => denied.map(({ tool, call, rules }) => `${tool} ${call} (${remedy(rules)})`)),
    "Rate limits and outages": each(({ retries }) => (retries > 0 ? [`waited ${plural(retries, "time")}`] : [])),
  };
  const cost = costText(
    usdOf(account),
    account.steps.some(({ costMissing }) => costMissing),
  );
  return [
    `# Run of ${escape(ledger.title)}`,
    `${doneCount(ledger)} of ${plural(ledger.steps.length, "step")} done. The run took ${duration(seconds)} and cost ${cost}.`,
    `It ended because ${escape(ending.why)}`,
    `Limits: ${limitsText(account.limits)}`,
    markdownTable(header, rows),
    ...Object.entries(lists).flatMap(([title, items]) =>
      items.length > 0 ? [`## ${title}`, items.map((item) => `- ${escape(item)}`).join("\n")] : [],
    ),
  ].join("\n\n");
}

export function reportFields({ ledger, account, ending, seconds }: Outcome): object {
  const steps = ledger.steps.map((step) => {
    const { id, title, status, commit, parked = null } = step;
    const spent = spentOn(account, step) ?? nothingSpent(id);
    return { ...spent, title, status, commit, parked, verdict: verdictOf(ledger, step)?.verdict ?? null };
  });
  const { reason: ended, why } = ending;
  return { ended, why, limits: account.limits, seconds, usd: usdOf(account), steps, tasks: tasksOf(ledger) };
}

function spentOn({ steps }: Account, step: Step): Spent | undefined {
  return steps.find(({ id }) => id === step.id);
}

function rowOf(ledger: Ledger, step: Step, spent: Spent | undefined): string[] {
  const unmet = step.status === "pending" ? unmetDependencies(ledger, step).map(({ id }) => id) : [];
  const note = unmet.length > 0 ? `, needs ${listed(unmet)}` : step.status === "done" && !spent ? " earlier" : "";
  return [
    String(step.id),
    step.status + note,
    clip(oneLine(step.title), 60),
    verdictText(ledger, step),
    step.commit?.slice(0, 7) ?? "",
    ...(spent
      ? [String(spent.attempts), duration(spent.seconds), costText(spent.usd, spent.costMissing)]
      : ["", "", ""]),
  ];
}

function costText(usd: number, missing: boolean): string {
  return `${missing ? "at least " : ""}${dollars(usd)}`;
}

function remedy(rules: string[]): string {
  return rules.length > 0 ? `to allow it: ${command("--", "--allowedTools", ...rules)}` : "no allow rule applies";
}
