// The `blind-gate` probe, where the test gates pass with a count of no tests.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { testsRan } from "../../toolchains/failures/tests_ran.ts";
import { tailOf } from "../logs.ts";
import { gateNames, type ProbedGates } from "../rules/probe_gates.ts";
import { found, notMeasured } from "../rules/probe_verdict.ts";
import { controlOf, type Probing } from "./test_runs.ts";

export function countsNoTest({ tests }: ProbedGates): boolean {
  return tests.length > 0 && tests.every((gate) => gate.testsRan === 0);
}

export function ranNoTest({ tests }: ProbedGates): ProbeResults {
  return found({ kind: "blind-gate", message: `gate ${gateNames(tests)} passed, but ran no tests` });
}

/**
 * For gates that count no test, and yet were not shown to be blind in the clean checkout. Either their runner finds its
 * tests only there, as when it ignores the worktree's folder, or they also run something whose output we cannot read.
 */
export async function explainZeroCount(probing: Probing): Promise<ProbeResults> {
  const { logs } = await controlOf(probing);
  if (logs.some((log) => testsRan(tailOf(log)))) return ranNoTest(probing.gates);
  const names = gateNames(probing.gates.tests);
  return notMeasured("blind-gate", `gate ${names} counts no tests, but may also run some that it does not count`);
}
