// Which of a plan's gates the probes run, and which of those run tests.
import type { GateResult } from "../../../../schema/gates.ts";
import type { Gate } from "../../ledger/rules/settings.ts";

const MAX_SECONDS = 300;
const TEST_GATE = /test|spec|\bunit\b|e2e/i;
const TEST_SCRIPT = /(?:test|spec)\S*\.(?:[cm]?[jt]s|py|rb|sh)\b/;
/** They would notice an unparsable file without running it, and they build nothing. */
const ONLY_READS = /lint|format|fmt|type|style|vet|clippy|audit|prettier/i;
const ONLY_BUILDS = /build|compile|bundle/i;
const RUNNER = /(?:^|[\s/])(?:(?:go|cargo) test|node --test|pytest|unittest|jest|vitest|mocha)(?:\s|$)/;

/** A gate, and how it did on the files as they are. */
export interface JudgedGate extends Gate {
  result: GateResult;
  output: string;
}

export function isNamedForTests({ name }: Gate): boolean {
  return TEST_GATE.test(name) && !ONLY_READS.test(name);
}

/** Those in which a test runner spoke or that are named for tests, or else those that run a script of such a name. */
export function testGatesAmong(gates: JudgedGate[]): JudgedGate[] {
  const known = gates.filter((gate) => gate.result.ran !== undefined || isNamedForTests(gate));
  if (known.length > 0) return known;
  return gates.filter(({ name, command }) => !ONLY_READS.test(name) && TEST_SCRIPT.test(command));
}

/** As `smoke: make smoke` may, without our knowing. */
export function mayRunTests({ name }: Gate): boolean {
  return !ONLY_READS.test(name) && !ONLY_BUILDS.test(name);
}

/** The `wanted` gates that can run again, in their order, with whatever may build for them. */
export function withBuilds(gates: JudgedGate[], wanted: JudgedGate[]): JudgedGate[] {
  const runnable = gates.filter((gate) => !whyLeftOut([gate]));
  const last = runnable.findLastIndex((gate) => wanted.includes(gate));
  return runnable.filter((gate, at) => wanted.includes(gate) || (at < last && !ONLY_READS.test(gate.name)));
}

/** Why one of these gates is not run again. */
export function whyLeftOut(gates: JudgedGate[]): string | undefined {
  const slow = gates.find(({ result }) => result.seconds > MAX_SECONDS);
  if (slow) return `gate ${slow.name} takes over five minutes`;
  const waived = gates.find(({ result }) => result.outcome === "skipped" || result.outcome === "failed");
  return waived && `gate ${waived.name} is waived`;
}

/** Its command is one call of a runner whose count we can read. */
export function isLoneRunner({ command }: Gate): boolean {
  return RUNNER.test(command) && !/[;&|\n]/.test(command.trim());
}

export function gateNames(gates: Gate[]): string {
  return gates.map(({ name, partial }) => (partial ? `${name} (quick form)` : name)).join(", ");
}

/** A first build in the clean checkout is slower than one in the worktree, but an old test that hangs must end. */
export function probeTimeout({ timeout, result }: JudgedGate): number {
  return Math.min(timeout, Math.max(MAX_SECONDS, Math.ceil(3 * result.seconds)));
}
