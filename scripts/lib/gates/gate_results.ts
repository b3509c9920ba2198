// Judges one gate's run against its baseline, and tells the user.
import type { GateResult } from "../../../schema/gates.ts";
import { allowedFailures } from "../ledger/rules/baseline.ts";
import { outcomeText } from "../ledger/rules/gate_outcomes.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { clip } from "../system/rules/text.ts";
import { compare, toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import type { GateRun } from "./run_gates.ts";

export function resultOf(
  work: OpenPlan,
  gate: Gate,
  { red, log, seconds }: GateRun,
  before?: GateResult,
): { result: GateResult; lines: string[] } {
  const { name, command, partial } = gate;
  const common = { name, command, partial, seconds, logs: [...(before?.logs.slice(-1) ?? []), log] };
  if (!red) return { result: { ...common, outcome: before ? "flaky" : "passed" }, lines: [] };

  const known = allowedFailures(work.ledger, name);
  const comparison = known && compare(known, red.reading, { partial });
  if (comparison?.noWorse) {
    return { result: { ...common, outcome: before ? "flaky" : "no-worse", known: toBaseline(red.reading) }, lines: [] };
  }
  const fresh =
    known?.doubt || red.reading.unreadableReason
      ? []
      : (comparison?.fresh ?? []).flatMap(({ text }) => text.split("\n"));
  const lines =
    fresh.length > 0 ? [...fresh.slice(0, 20), ...(fresh.length > 20 ? ["…"] : [])] : failureExcerpt(red.output);
  const why = [red.why, fresh.length > 0 ? `${comparison?.fresh.length} new against the baseline` : comparison?.why]
    .filter(Boolean)
    .join(", ");
  return { result: { ...common, outcome: "failed", why }, lines };
}

/** `lines` is absent for a result that this call did not run. */
export function printResult(result: GateResult, lines: string[] | undefined): void {
  const { name, outcome, why, seconds, logs } = result;
  const time = lines ? ` (${seconds.toFixed(1)} s)` : outcome === "skipped" ? "" : " (reused: nothing changed)";
  if (outcome === "flaky") {
    say(`${name}: flaky: it failed, then passed on the same files${time}. Logs: ${logs.join(", ")}`);
  } else if (outcome !== "failed" || !lines) say(`${name}: ${outcomeText(result)}${time}`);
  else say(`${name}: FAILED, ${why}${time}. Log: ${logs.at(-1)}`, ...lines.map((line) => `  ${clip(line, 240)}`));
}
