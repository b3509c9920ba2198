// Small facts about a plan that need no whole record, for the hooks too.
import type { Ledger, Step } from "../../../../schema/ledger.ts";

export function doneCount({ steps }: Ledger): number {
  return steps.filter(({ status }) => status === "done").length;
}

export function percentOf(ledger: Ledger): number {
  const done = doneCount(ledger);
  const all = ledger.steps.length;
  return done === all ? 100 : Math.min(99, Math.round((100 * done) / all));
}

export function tasksOf({ steps }: Ledger): string[] {
  return steps.flatMap(({ id, blocked }) => blocked?.tasks.map((task) => `step ${id}: ${task}`) ?? []);
}

/** The status, but a done step whose commit was rewritten since is not plainly done. */
export function statusWord({ status, amended, rebased }: Step): string {
  if (status !== "done") return status;
  if (amended) return "amended";
  return rebased ? "rebased" : status;
}
