// A run's result under `--json`. Times and costs here are this run's; `report` sums those of all runs.
import { Ledger } from "../../../../schema/ledger.ts";
import type { Ending } from "../../../../schema/run.ts";
import { tasksOf } from "../../report/rules/overview.ts";
import type { FullReport } from "../../report/rules/report.ts";
import { secondsBetween, spendingOf } from "../../report/rules/spending.ts";
import type { Account } from "./account.ts";

export function runFields(
  { limits, record }: Account,
  ledger: Ledger,
  { reason, why }: Ending,
  report: FullReport,
): object {
  const steps = report.steps.map(({ id, title, status, commit, parked, verdict }) => {
    return {
      id,
      title,
      status,
      commit,
      parked,
      verdict,
      ...spendingOf(record.sessions.filter(({ step }) => step === id)),
    };
  });
  return {
    ended: reason,
    why,
    limits,
    seconds: secondsBetween(record.began, record.ending?.at ?? record.began),
    usd: spendingOf(record.sessions).usd,
    steps,
    tasks: tasksOf(ledger),
    needsYou: report.needsYou,
    decidedAlone: report.decidedAlone,
  };
}
