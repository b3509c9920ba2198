// The checkpoint that every commit passes: evaluates a tree, prints how it did, and stores the evidence.
import type { GateEvidence, Objection } from "../../../schema/gates.ts";
import type { Ledger } from "../../../schema/ledger.ts";
import { doubtNotice, openDoubts } from "../ledger/rules/doubts.ts";
import { openObjections } from "../ledger/rules/evidence.ts";
import { gateKey, isAboutGate, isWaived, objectionLines, waiveCommand } from "../ledger/rules/objections.ts";
import { evidenceOf } from "../ledger/rules/steps.ts";
import { confirmRebasedSteps } from "../ledger/rules/transitions.ts";
import { type OpenPlan, update } from "../ledger/store.ts";
import { say } from "../system/cli.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import type { Candidate } from "./checks/check.ts";
import { evaluate, type Evaluation, type EvaluationOptions } from "./evaluate.ts";
import { hiddenGateNote, resultLines } from "./gate_results.ts";

/** A first failure is there to be mended. Only a later one brings the news that a person can waive it. */
export const RED_RUNS_BEFORE_WAIVER = 2;

export async function checkpoint(
  work: OpenPlan,
  candidate: Candidate,
  options: EvaluationOptions,
): Promise<GateEvidence> {
  const previous = candidate.step ? candidate.step.evidence?.gates : work.ledger.checked;
  const evaluation = await evaluate(work, candidate, options);
  const { evidence } = evaluation;
  const isRed = evidence.objections.some(isAboutGate);
  if (isRed) evidence.redRuns = (previous?.redRuns ?? 0) + 1;
  print(work.ledger, candidate, evaluation, previous?.warnings ?? []);
  const known = openDoubts(work.ledger).map(({ key }) => key);
  await update(work, (ledger) => store(ledger, candidate, evaluation));
  // The finish names them all, in its own words.
  const arisen = openDoubts(work.ledger).filter(({ key }) => !known.includes(key));
  if (candidate.kind !== "finish") say(...doubtNotice(arisen));
  return evidence;
}

function print(ledger: Ledger, { kind, step }: Candidate, evaluation: Evaluation, toldBefore: string[]): void {
  const { evidence, ran, notes, learned } = evaluation;
  say(...notes, ...learned.hideFrom.filter((name) => !ledger.hideFrom.includes(name)).map(hiddenGateNote));
  for (const result of evidence.results) {
    const wasNotReached = result.outcome === "skipped" && !isWaived(ledger, step, gateKey(result.name));
    if (!wasNotReached) say(...resultLines(result, ran.get(result.name)?.excerpt));
  }
  if (evidence.clean === "passed" && evidence.results.some(({ outcome }) => outcome !== "skipped")) {
    say(kind === "finish" ? "The gates ran in a clean checkout." : "The gates pass in a clean checkout too.");
  }
  if (evidence.unchecked) say(`Warning: ${evidence.unchecked}`);
  const news = (evidence.warnings ?? []).filter((warning) => !toldBefore.includes(warning));
  say(...news.map((warning) => `Warning: ${warning}`));
}

function store(ledger: Ledger, { step }: Candidate, { evidence, probes, learned, storeForChecks }: Evaluation): void {
  storeForChecks(ledger);
  ledger.baseline = learned.baseline;
  ledger.hideFrom = learned.hideFrom;
  ledger.rewrittenByGates = learned.rewrittenByGates;
  if (ledger.merging) ledger.merging.baseline = learned.merging?.baseline;
  if (step) {
    evidenceOf(step).gates = evidence;
    if (probes) step.probes = probes;
    return;
  }
  ledger.checked = evidence;
  if (openObjections(ledger, undefined, evidence).length === 0) confirmRebasedSteps(ledger);
}

interface Requirement extends EvaluationOptions {
  /** Completes "Cannot …". */
  what: string;
  /** How to mend red gates here. */
  advice: string;
  /** The next command after a refusal, where running this again cannot help. */
  mendCommand?: string;
}

/** The checkpoint outside a step. It stops the verb unless every objection is mended or waived. */
export async function requireCheckpoint(
  work: OpenPlan,
  candidate: Candidate,
  requirement: Requirement,
): Promise<GateEvidence> {
  const evidence = await checkpoint(work, candidate, requirement);
  const objections = openObjections(work.ledger, undefined, evidence);
  const [first] = objections;
  if (!first) return evidence;
  throw refusalOver(first, objections, evidence, requirement);
}

function refusalOver(first: Objection, all: Objection[], evidence: GateEvidence, requirement: Requirement): CliError {
  const { what, advice, retryCommand, mendCommand = retryCommand } = requirement;
  const orWaive = `, or a person accepts that with \`${waiveCommand(first, "--plan-wide")}\``;
  const lines = objectionLines(all);
  const fields = { gates: evidence.results, objections: all };
  if (!isAboutGate(first)) {
    return new CliError(EXIT.person, `Cannot ${what}:\n${lines}\n${advice}${orWaive}`, mendCommand, fields);
  }
  const ways = (evidence.redRuns ?? 0) < RED_RUNS_BEFORE_WAIVER ? advice : advice + orWaive;
  return new CliError(EXIT.failed, `Cannot ${what}: the gates failed. ${ways}\n${lines}`, mendCommand, fields);
}
