// The checkpoint that every commit passes: evaluates a tree, prints how its gates did, and stores the evidence.
import { GateEvidence } from "../../../schema/gates.ts";
import { openObjections } from "../ledger/rules/evidence.ts";
import { isAboutGate, objectionLines, waiveCommand } from "../ledger/rules/objections.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { Candidate } from "./checks/check.ts";
import { evaluate, type EvaluationOptions } from "./evaluate.ts";
import { printResult } from "./gate_results.ts";

export async function checkpoint(
  work: OpenPlan,
  candidate: Candidate,
  options: EvaluationOptions,
): Promise<GateEvidence> {
  const { evidence, excerpts } = await evaluate(work, candidate, options);
  for (const result of evidence.results) printResult(result, excerpts.get(result.name));
  await update(work, (ledger) => {
    if (candidate.step) evidenceOf(candidate.step).gates = evidence;
    else ledger.checked = evidence;
  });
  return evidence;
}

interface Requirement extends EvaluationOptions {
  /** Completes "Cannot …". */
  what: string;
  /** How to mend red gates here. */
  advice: string;
}

/** The checkpoint outside a step. It stops the verb unless every objection is mended or waived. */
export async function requireCheckpoint(
  work: OpenPlan,
  candidate: Candidate,
  requirement: Requirement,
): Promise<GateEvidence> {
  const { what, advice, retryCommand } = requirement;
  const evidence = await checkpoint(work, candidate, requirement);
  const objections = openObjections(work.ledger, undefined, evidence);
  const [first] = objections;
  if (!first) return evidence;
  const waive = waiveCommand(first, "--plan-wide");
  const lines = objectionLines(objections);
  if (!isAboutGate(first)) {
    const ways = `${advice}, or a person accepts that with \`${waive}\``;
    throw new CliError(EXIT.person, `Cannot ${what}:\n${lines}\n${ways}`, retryCommand, { objections });
  }
  const message = `Cannot ${what}: the gates failed. ${advice}, or a person accepts that with \`${waive}\`\n${lines}`;
  throw new CliError(EXIT.failed, message, retryCommand, { gates: evidence.results });
}
