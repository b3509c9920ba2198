// How a gate's outcome reads in a commit, the ledger and the terminal.
import type { GateResult } from "../../../../schema/gates.ts";
import { STEP_CHECK } from "./settings.ts";

/** A gate that failed or did not run gets into a commit only with a waiver. */
const TEXTS: Record<GateResult["outcome"], string> = {
  passed: "passed",
  "no-worse": "no new failures",
  flaky: "flaky",
  failed: "failed, waived",
  skipped: "not run, waived",
};

export function outcomeText({ name, outcome, partial }: GateResult): string {
  const wasQuickForm = partial && name !== STEP_CHECK && outcome !== "failed" && outcome !== "skipped";
  return wasQuickForm ? `${TEXTS[outcome]} (quick form)` : TEXTS[outcome];
}
