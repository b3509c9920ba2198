// What each gate gives in the worktree when the plan begins. `late_baseline.ts` measures it again where that is outdated.
import type { GateBaseline } from "../../../schema/gates.ts";
import { failureIds } from "../ledger/rules/baseline.ts";
import { doubtNotice, openDoubts } from "../ledger/rules/doubts.ts";
import { type Gate, gatesOf } from "../ledger/rules/settings.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { clip, oneLine, plural } from "../system/rules/text.ts";
import { toBaseline } from "../toolchains/failures/compare.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { testsRan } from "../toolchains/failures/tests_ran.ts";
import { hiddenGateNote } from "./gate_results.ts";
import { tailOf } from "./logs.ts";
import type { GateRun } from "./run_command.ts";
import { worktreeSite } from "./run_gates.ts";
import { runInOrder } from "./run_in_order.ts";

const NAMED_FAILURES = 5;

export function baselineFrom(setup: string | null, { command }: Gate, { red, log }: GateRun): GateBaseline {
  return { command, setup, known: red && toBaseline(red.reading), ran: testsRan(tailOf(log)) };
}

/**
 * Unless the files are those of the plan's base, a failure may come from uncommitted edits or from the plan's own commits.
 * Then it is not recorded, and the base is measured when that is needed.
 */
export async function runBaseline(work: OpenPlan, { isBase }: { isBase: boolean }): Promise<void> {
  const hideFrom = [...work.ledger.hideFrom];
  const runs = await runInOrder(worktreeSite(work), gatesOf(work.ledger), { hideFrom, suspicious: true });
  say(...hideFrom.filter((name) => !work.ledger.hideFrom.includes(name)).map(hiddenGateNote));
  await update(work, (ledger) => {
    ledger.hideFrom = hideFrom;
    ledger.baseline.greenAtStart = [];
    for (const [gate, run] of runs) {
      if (!run.red) ledger.baseline.greenAtStart.push(gate.command);
      else (ledger.baseline.failingAtStart ??= {})[gate.name] = failureIds(toBaseline(run.red.reading));
      if (!run.red || isBase) ledger.baseline.gates[gate.name] = baselineFrom(ledger.setup, gate, run);
    }
  });
  for (const [gate, run] of runs) say(...baselineLines(gate, run, isBase));
  say(...doubtNotice(openDoubts(work.ledger)));
}

function baselineLines({ name }: Gate, { red, log }: GateRun, isBase: boolean): string[] {
  if (!red) return [`Baseline ${name}: green`];
  const { failures, unreadableReason, caveat } = red.reading;
  if (unreadableReason) {
    const way = `It must go green, or a person waives gate:${name}`;
    const excerpt = failureExcerpt(red.output, 8).map((line) => `  ${line}`);
    return [`Baseline ${name}: red (${red.why}), and ${unreadableReason}. ${way}. Log: ${log}`, ...excerpt];
  }
  const mind = caveat ? ` Mind that ${caveat}.` : "";
  const rule = isBase ? "It passes while it has no new one." : "Only those that the base has too will pass.";
  const lines = [`Baseline ${name}: red, ${plural(failures.length, "failure")}. ${rule}${mind}`];
  for (const { text } of failures.slice(0, NAMED_FAILURES)) lines.push(`  ${clip(oneLine(text), 160)}`);
  if (failures.length > NAMED_FAILURES) lines.push(`  and ${failures.length - NAMED_FAILURES} more. Log: ${log}`);
  return lines;
}
