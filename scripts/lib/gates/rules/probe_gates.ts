// Which of a step's gates the probes run: those that run tests, and what builds before them.
import type { GateResult } from "../../../../schema/gates.ts";
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Gate } from "../../ledger/rules/settings.ts";

const MAX_SECONDS = 300;
const TEST_GATE = /test|spec|\bunit\b|e2e/i;
const TEST_SCRIPT = /(?:test|spec)\S*\.(?:[cm]?[jt]s|py|rb|sh)\b/;
/** They would notice an unparsable file without running it, and they build nothing. */
const ONLY_READS = /lint|format|fmt|type|style|vet|clippy|audit|prettier/i;
const ONLY_BUILDS = /build|compile|bundle/i;
const RUNNER = /(?:^|[\s/])(?:(?:go|cargo) test|node --test|pytest|unittest|jest|vitest|mocha)(?:\s|$)/;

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
  return probedAmong(gates, recognized.length > 0 ? recognized : gates.filter(runsScript));
}

/** The gates that may run tests without our knowing, such as `smoke: make smoke`, as if they were the test gates. */
export function otherGatesToProbe(gates: JudgedGate[]): ProbedGates {
  const { tests } = gatesToProbe(gates);
  const mayRunTests = ({ name }: Gate): boolean => !ONLY_READS.test(name) && !ONLY_BUILDS.test(name);
  const others = gates.filter((gate) => !tests.includes(gate) && mayRunTests(gate));
  const probed = probedAmong(gates, others);
  return { ...probed, inOrder: probed.inOrder.filter((gate) => !tests.includes(gate)) };
}

function probedAmong(gates: JudgedGate[], all: JudgedGate[]): ProbedGates {
  const tests = all.filter((gate) => !whyLeftOut(gate));
  const last = gates.findLastIndex((gate) => tests.includes(gate));
  const builds = (gate: JudgedGate): boolean => !ONLY_READS.test(gate.name) && !whyLeftOut(gate);
  const inOrder = gates.filter((gate, at) => tests.includes(gate) || (at < last && builds(gate)));
  return { tests, inOrder, leftOut: all.map(whyLeftOut).find(Boolean) };
}

/** Its command is one call of a runner whose count we can read. */
export function isLoneRunner({ command }: Gate): boolean {
  return RUNNER.test(command) && !/[;&|\n]/.test(command.trim());
}

export function gateNames(gates: Gate[]): string {
  return gates.map(({ name, partial }) => (partial ? `${name} (quick form)` : name)).join(", ");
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
