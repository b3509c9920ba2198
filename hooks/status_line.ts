// One line for Claude Code's `statusLine` setting, such as `auth 3/7 · gates green · review 1/3`.
import { type Answer, Payload } from "../schema/hooks.ts";
import { lockOf } from "../scripts/lib/ledger/paths.ts";
import { stepInProgress } from "../scripts/lib/ledger/rules/steps.ts";
import { readLedger } from "../scripts/lib/ledger/store.ts";
import { progressLine } from "../scripts/lib/report/rules/progress.ts";
import { isLocked } from "../scripts/lib/system/files.ts";
import { shownPlan } from "./lib/session_plans.ts";

export function answer(input: unknown): Answer {
  const plan = shownPlan(Payload.parse(input));
  if (!plan) return undefined;
  const ledger = readLedger(plan);
  const busy = isLocked(lockOf(plan, "work"));
  // A result on record may be stale. Only then is it worth hashing the tree.
  if (!busy && stepInProgress(ledger)?.evidence?.gates) return { handOver: "status_line_checked" };
  return progressLine(ledger, busy ? "busy" : undefined);
}
