// The plan's state in words and tables: for `status`, and in part for the pull request and a run's report.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { learningText } from "../../ledger/rules/steps.ts";
import { isComplete, judgeRound } from "../../review/rules/verdict.ts";
import { waiverText } from "../../step/rules/trailers.ts";
import { clip, markdownTable } from "../../system/rules/text.ts";

export function doneCount({ steps }: Ledger): number {
  return steps.filter(({ status }) => status === "done").length;
}

export function percentOf(ledger: Ledger): number {
  const done = doneCount(ledger);
  const all = ledger.steps.length;
  return done === all ? 100 : Math.min(99, Math.round((100 * done) / all));
}

/** A done step's verdict, or where an open step's last complete round left it. */
export function verdictOf(ledger: Ledger, step: Step): { verdict: string; rounds: number } | undefined {
  const rounds = step.evidence?.rounds.filter(isComplete) ?? [];
  const last = rounds.at(-1);
  const recorded = step.verification.review;
  if (last) return { verdict: judgeRound(ledger, step, last).state, rounds: rounds.length };
  return recorded?.verdict ? { verdict: recorded.verdict, rounds: recorded.rounds } : undefined;
}

export function verdictText(ledger: Ledger, step: Step): string {
  const review = verdictOf(ledger, step);
  return review ? `${review.verdict}, ${review.rounds}r` : "";
}

export function stepTable(ledger: Ledger): string {
  const rows = ledger.steps.map((step) => {
    const { id, status, title, dependsOn, commit } = step;
    return [
      String(id),
      status,
      clip(title, 80),
      dependsOn.join(", "),
      verdictText(ledger, step),
      commit?.slice(0, 7) ?? "",
    ];
  });
  return markdownTable(["Step", "Status", "Title", "Needs", "Review", "Commit"], rows);
}

export function tasksOf({ steps }: Ledger): string[] {
  return steps.flatMap(({ id, blocked }) => blocked?.tasks.map((task) => `step ${id}: ${task}`) ?? []);
}

/** What was set aside or learned on the way, by heading. */
export function notesOf(ledger: Ledger): Record<string, string[]> {
  const each = (of: (step: Step) => string[]): string[] =>
    ledger.steps.flatMap((step) => of(step).map((text) => `step ${step.id}: ${text}`));
  return {
    Waivers: [
      ...ledger.waivers.map((waiver) => `whole plan: ${waiverText(waiver)}`),
      ...each((step) => step.waivers.map(waiverText)),
    ],
    "Dismissed findings": each((step) => step.dismissed.map(waiverText)),
    "Flaky gates": each(({ verification }) =>
      Object.keys(verification).filter((name) => verification[name] === "flaky"),
    ),
    Deferred: each(({ deferred, title }) => (deferred ? [`${title}: ${deferred}`] : [])),
    Reopened: each(({ reopened }) => (reopened ? [reopened] : [])),
    "To recheck": each(({ recheck }) =>
      recheck?.length ? [`it was built on step ${recheck.join(", ")}, reopened since`] : [],
    ),
    Dropped: Object.entries(ledger.dropped).map(([id, text]) => `step ${id}: ${text}`),
    Learnings: ledger.globalLearnings.map(learningText),
  };
}
