// Which of a step's gates the probes run: those that run tests, and what builds before them.
import type { GateResult } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Gate } from "../../ledger/rules/settings.ts";

const MAX_SECONDS = 300;
const TEST_GATE = /test|spec|\bunit\b|e2e/i;
const TEST_SCRIPT = /(?:test|spec)\S*\.(?:[cm]?[jt]s|py|rb|sh)\b/;
/** They would notice an unparsable file without running it, and they build nothing. */
const ONLY_READS = /lint|format|fmt|type|style|vet|clippy|audit|prettier/i;

export interface JudgedGate extends Gate {
  result: GateResult;
  /** Absent where no test runner that we know spoke. */
  testsRan?: number;
  output: string;
}

export interface ProbedGates {
  tests: JudgedGate[];
  /** The gates to run, in their order: `tests`, and the builds before them. */
  inOrder: JudgedGate[];
  /** Why a test gate is not among them. */
  leftOut?: string;
}

/** Among a step's gates, the one that is not the plan's. */
export function isStepCheck({ gateCommands }: Ledger, { name }: Gate): boolean {
  return !Object.hasOwn(gateCommands, name);
}

export function gatesToProbe(gates: JudgedGate[]): ProbedGates {
  const recognized = gates.filter(({ name, testsRan }) => testsRan !== undefined || isNamedForTests(name));
  const runsScript = ({ name, command }: Gate): boolean => !ONLY_READS.test(name) && TEST_SCRIPT.test(command);
  const all = recognized.length > 0 ? recognized : gates.filter(runsScript);
  const tests = all.filter((gate) => !whyLeftOut(gate));
  const last = gates.findLastIndex((gate) => tests.includes(gate));
  const builds = (gate: JudgedGate): boolean => !ONLY_READS.test(gate.name) && !whyLeftOut(gate);
  const inOrder = gates.filter((gate, at) => tests.includes(gate) || (at < last && builds(gate)));
  return { tests, inOrder, leftOut: all.map(whyLeftOut).find(Boolean) };
}

function isNamedForTests(name: string): boolean {
  return TEST_GATE.test(name) && !ONLY_READS.test(name);
}

function whyLeftOut({ name, result }: JudgedGate): string | undefined {
  if (result.seconds > MAX_SECONDS) return `gate ${name} takes over five minutes`;
  return result.outcome === "skipped" || result.outcome === "failed" ? `gate ${name} is waived` : undefined;
}

/** A first build in the clean checkout is slower than one in the worktree, but an old test that hangs must end. */
export function probeTimeout({ timeout, result }: JudgedGate): number {
  return Math.min(timeout, Math.max(MAX_SECONDS, Math.ceil(3 * result.seconds)));
}
