// Judges one gate's run against its baseline, and puts that into words.
import type { GateResult } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { allowedFailures } from "../ledger/rules/baseline.ts";
import { outcomeText } from "../ledger/rules/gate_outcomes.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { clip } from "../system/rules/text.ts";
import { compare, toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { testsRan } from "../toolchains/failures/tests_ran.ts";
import { tailOf } from "./logs.ts";
import type { GateRun } from "./run_command.ts";

const MAX_EXCERPT_LINES = 20;

interface Circumstances {
  /** An earlier result on the same files. */
  failedBefore?: GateResult;
  mayRunFewer?: boolean;
}

export function resultOf(
  ledger: Ledger,
  { name, command, partial }: Gate,
  { red, log, seconds }: GateRun,
  { failedBefore, mayRunFewer }: Circumstances = {},
): { result: GateResult; excerpt: string[] } {
  const ran = testsRan(tailOf(log));
  const common = { name, command, partial, seconds, ran, logs: [...(failedBefore?.logs.slice(-1) ?? []), log] };
  if (!red) return { result: { ...common, outcome: failedBefore ? "flaky" : "passed" }, excerpt: [] };

  const allowed = allowedFailures(ledger, name);
  const comparison = allowed && compare(allowed, red.reading, { partial: partial || mayRunFewer });
  if (comparison?.noWorse) {
    const outcome = failedBefore ? "flaky" : "no-worse";
    return { result: { ...common, outcome, known: toBaseline(red.reading) }, excerpt: [] };
  }

  const isComparable = comparison && !allowed.doubt && !red.reading.unreadableReason;
  const added = isComparable ? comparison.fresh : [];
  const detail = added.length > 0 ? `${added.length} new against the baseline` : comparison?.why;
  const why = detail ? `${red.why}, ${detail}` : red.why;
  const lines = added.flatMap(({ text }) => text.split("\n"));
  if (lines.length > MAX_EXCERPT_LINES) lines.splice(MAX_EXCERPT_LINES, Infinity, "…");
  const excerpt = lines.length > 0 ? lines : failureExcerpt(red.output);
  return { result: { ...common, outcome: "failed", why }, excerpt };
}

export function skippedResult({ name, command, partial }: Gate): GateResult {
  return { name, command, partial, outcome: "skipped", seconds: 0, logs: [] };
}

/** `excerpt` is absent for a result that this call did not run. */
export function resultLines(result: GateResult, excerpt: string[] | undefined): string[] {
  const { name, outcome, why, seconds, logs } = result;
  if (outcome === "skipped") return [`${name}: ${outcomeText(result)}`];
  const time = excerpt ? `(${seconds.toFixed(1)} s)` : "(reused: nothing changed)";
  if (outcome === "flaky") {
    return [`${name}: flaky: it failed, then passed on the same files ${time}. Logs: ${logs.join(", ")}`];
  }
  if (outcome !== "failed" || !excerpt) return [`${name}: ${outcomeText(result)} ${time}`];
  return [`${name}: FAILED, ${why} ${time}. Log: ${logs.at(-1)}`, ...excerpt.map((line) => `  ${clip(line, 240)}`)];
}

export function hiddenGateNote(name: string): string {
  const advice = "Have its tool ignore .claude/ and .dev-loop/, for when you or your CI run it.";
  return `Gate ${name} reads dev-loop's own files, or deletes them, so it runs with them set aside. ${advice}`;
}
