// Takes over from `status_line` when the gates have a result, which counts only for the files that they saw.
import { type Answer, Payload } from "../schema/hooks.ts";
import { readLedger } from "../scripts/io/ledger.ts";
import { workingTree } from "../scripts/io/tree.ts";
import { progressLine } from "../scripts/rules/progress_line.ts";
import { shownPlan } from "./_plans.ts";

export async function answer(input: unknown): Promise<Answer> {
  const plan = shownPlan(Payload.parse(input));
  if (!plan) return undefined;
  const ledger = readLedger(plan);
  return progressLine(ledger, await workingTree({ ...plan, ledger }));
}
