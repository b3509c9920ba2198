// The probes' row in the table of checks: once a step's gates are green, it runs the tests in other ways.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Probe, ProbeResults } from "../../../../schema/probes.ts";
import { fingerprintOf } from "../../ledger/rules/evidence.ts";
import { gateKey, isWaived } from "../../ledger/rules/objections.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import { testsRan } from "../../toolchains/failures/tests_ran.ts";
import type { CheckInput, CheckOutput } from "../checks/check.ts";
import { tailOf } from "../logs.ts";
import { isStepCheck, type JudgedGate } from "../rules/probe_gates.ts";
import { objectionTo, probeLine } from "../rules/probe_verdict.ts";
import { checkFacts } from "./early_check.ts";
import { measure } from "./measure.ts";

export async function probes(input: CheckInput): Promise<CheckOutput> {
  const { work, step, tree, results } = input;
  const { ledger } = work;
  if (!step || ledger.probes === "off") return { probes: [] };
  const isRed = results.some(({ name, outcome }) => outcome === "failed" && !isWaived(ledger, step, gateKey(name)));
  if (isRed) return { probes: step.probes?.filter(({ kind }) => kind === "early-check") ?? [] };

  const gates = judgedGates(input, step);
  const fingerprint = fingerprintOf(ledger, tree.hash, step);
  const known = ledger.probed?.fingerprint === fingerprint ? ledger.probed : undefined;
  const measured = known ?? (await measure(input, gates));
  const check = gates.find((gate) => isStepCheck(ledger, gate));
  const facts = [...checkFacts(step, check), ...measured.probes];
  const store = (stored: Ledger): void => {
    stored.probed = { ...measured, fingerprint };
    stored.seenToNotice = ledger.seenToNotice;
  };
  return { probes: facts, store, ...consequences(ledger, facts, measured) };
}

function judgedGates({ work, results }: CheckInput, step: Step): JudgedGate[] {
  return gatesOf(work.ledger, step).flatMap((gate) => {
    const result = results.find(({ name }) => name === gate.name);
    const output = tailOf(result?.logs.at(-1) ?? "");
    return result ? [{ ...gate, result, output, testsRan: testsRan(output) }] : [];
  });
}

/** A probe that could not tell has found nothing, so it never stops a step. */
function consequences(ledger: Ledger, facts: Probe[], { notMeasured }: ProbeResults): CheckOutput {
  if (ledger.probes === "stop") return { objections: facts.map(objectionTo), warnings: notMeasured };
  return { warnings: [...facts.map(probeLine), ...notMeasured] };
}
