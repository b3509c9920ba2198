// How a gate's outcome reads in a commit, the ledger and the terminal.
import { GateResult } from "../../../../schema/gates.ts";

export function outcomeText({ outcome }: GateResult): string {
  const waived = { failed: "failed, waived", skipped: "not run, waived" };
  return { passed: "passed", "no-worse": "no new failures", flaky: "flaky", ...waived }[outcome];
}
