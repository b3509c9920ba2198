// Judges one gate's run against its baseline, and tells the user.
import type { GateResult } from "../../schema/ledger.ts";
import { allowedFailures } from "../rules/baseline.ts";
import { compare, remember } from "../rules/failures/compare.ts";
import { tellingLines } from "../rules/failures/telling.ts";
import { outcomeText } from "../rules/message.ts";
import type { Gate } from "../rules/settings.ts";
import { clip } from "../rules/text.ts";
import { say } from "./cli.ts";
import type { Run } from "./gate_run.ts";
import type { Work } from "./ledger.ts";

export function resultOf(
  work: Work,
  gate: Gate,
  { red, log, seconds }: Run,
  before?: GateResult,
): { result: GateResult; lines: string[] } {
  const { name, command, partial } = gate;
  const common = { name, command, partial, seconds, logs: [...(before?.logs.slice(-1) ?? []), log] };
  if (!red) return { result: { ...common, outcome: before ? "flaky" : "passed" }, lines: [] };

  const known = allowedFailures(work.ledger, name);
  const comparison = known && compare(known, red.reading, { partial });
  if (comparison?.noWorse) {
    return { result: { ...common, outcome: before ? "flaky" : "no-worse", known: remember(red.reading) }, lines: [] };
  }
  const fresh =
    known?.doubt || red.reading.doubt ? [] : (comparison?.fresh ?? []).flatMap(({ text }) => text.split("\n"));
  const lines =
    fresh.length > 0 ? [...fresh.slice(0, 20), ...(fresh.length > 20 ? ["…"] : [])] : tellingLines(red.output);
  const why = [red.why, fresh.length > 0 ? `${comparison?.fresh.length} new against the baseline` : comparison?.why]
    .filter(Boolean)
    .join(", ");
  return { result: { ...common, outcome: "failed", why }, lines };
}

/** `lines` is absent for a result that this call did not run. */
export function report(result: GateResult, lines: string[] | undefined): void {
  const { name, outcome, why, seconds, logs } = result;
  const time = lines ? ` (${seconds.toFixed(1)} s)` : outcome === "skipped" ? "" : " (reused: nothing changed)";
  if (outcome === "flaky") {
    say(`${name}: flaky: it failed, then passed on the same files${time}. Logs: ${logs.join(", ")}`);
  } else if (outcome !== "failed" || !lines) say(`${name}: ${outcomeText(result)}${time}`);
  else say(`${name}: FAILED, ${why}${time}. Log: ${logs.at(-1)}`, ...lines.map((line) => `  ${clip(line, 240)}`));
}
