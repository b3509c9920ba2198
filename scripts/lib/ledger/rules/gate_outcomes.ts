// How a gate's outcome reads in a commit, the ledger and the terminal.
import type { GateResult } from "../../../../schema/gates.ts";

/** A gate that failed or did not run gets into a commit only with a waiver. */
const TEXTS: Record<GateResult["outcome"], string> = {
  passed: "passed",
  "no-worse": "no new failures",
  flaky: "flaky",
  failed: "failed, waived",
  skipped: "not run, waived",
};

export function outcomeText({ outcome }: GateResult): string {
  return TEXTS[outcome];
}
