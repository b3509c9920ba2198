// Once a tree's gates are green, decides which further runs it calls for, and says what follows from them.
import type { Ledger } from "../../../../schema/ledger.ts";
import type { Probed } from "../../../../schema/probes.ts";
import { openDoubts } from "../../ledger/rules/doubts.ts";
import { fingerprintOf } from "../../ledger/rules/evidence.ts";
import { gateKey, isWaived } from "../../ledger/rules/objections.ts";
import { gatesOf, STEP_CHECK } from "../../ledger/rules/settings.ts";
import { gitList } from "../../system/git.ts";
import type { CheckInput, CheckOutput } from "../checks/check.ts";
import { type JudgedGate, testGatesAmong } from "../rules/probe_gates.ts";
import { objectionTo, probeLine } from "../rules/probe_verdict.ts";
import { tailOf } from "../run_command.ts";
import { changesOf } from "./changes.ts";
import { checkFacts } from "./early_check.ts";
import { probeOldChecks, type Suspicion } from "./old_checks.ts";
import { noteUnclear, type Probing } from "./test_runs.ts";
import { BLIND_GATE, hasNoticed, probeAllSource, probeBlindGate, probeUnrunTests } from "./unparsable.ts";

type Decided = Required<Pick<Probed, "cleared" | "stops">>;

export async function probe(input: CheckInput, suspicion: Suspicion): Promise<CheckOutput & Decided> {
  const { work, step, tree, from, results } = input;
  const { ledger } = work;
  if (ledger.probes === "off") return { probes: [], cleared: [], stops: {} };
  if (results.some(({ name, outcome }) => outcome === "failed" && !isWaived(ledger, step, gateKey(name)))) {
    const stops = Object.fromEntries(suspicion.suspects.map(({ key }) => [key, "a run decides once the gates pass"]));
    return { probes: step?.probes?.filter(({ kind }) => kind === "early-check") ?? [], cleared: [], stops };
  }

  const judged = judgedGates(input);
  const gates = judged.filter(({ name }) => name !== STEP_CHECK);
  const files = await gitList(work.root)`ls-tree -r -z --name-only ${tree.hash}`;
  const tests = testGatesAmong(gates);
  const probing: Probing = { work, from, tree: tree.hash, files, gates, tests, facts: [], notMeasured: [] };
  const fingerprint = fingerprintOf(ledger, tree.hash, step);
  const probed = earlierResults(ledger, fingerprint, from, suspicion) ?? (await measure(input, probing, suspicion));
  ledger.probed = { ...probed, fingerprint, from };
  if (input.kind === "finish") await probeBeforeLanding(probing);

  const check = judged.find(({ name }) => name === STEP_CHECK);
  const facts = step ? [...checkFacts(step, check), ...probed.probes] : [];
  const notMeasured = new Set([...probed.notMeasured, ...probing.notMeasured]);
  const factsStop = ledger.probes === "stop";
  return {
    probes: facts,
    cleared: probed.cleared ?? [],
    stops: probed.stops ?? {},
    objections: factsStop ? facts.map(objectionTo) : [],
    warnings: [...(factsStop ? [] : facts.map(probeLine)), ...notMeasured],
    doubts: probing.blindness ? [{ key: BLIND_GATE, message: probing.blindness }] : [],
    settled: hasNoticed(probing) ? [BLIND_GATE] : [],
  };
}

function judgedGates({ work, results, step }: CheckInput): JudgedGate[] {
  return gatesOf(work.ledger, step).flatMap((gate) => {
    const result = results.find(({ name }) => name === gate.name);
    const output = tailOf(result?.logs.at(-1) ?? "");
    return result ? [{ ...gate, result, output }] : [];
  });
}

/** A suspect that stopped because a run went wrong, as when the setup lost the network, gets another try. */
function earlierResults(
  { probed }: Ledger,
  fingerprint: string,
  from: string,
  { suspects }: Suspicion,
): Probed | undefined {
  if (probed?.fingerprint !== fingerprint || probed.from !== from) return undefined;
  const isDecided = (key: string): boolean =>
    probed.cleared?.includes(key) === true || (probed.stops?.[key] !== undefined && probed.notMeasured.length === 0);
  return suspects.every(({ key }) => isDecided(key)) ? probed : undefined;
}

/** Outside a step there is no reviewer to read a fact, so only a suspect is worth a run. */
async function measure({ step }: CheckInput, probing: Probing, suspicion: Suspicion): Promise<Probed> {
  if (!step && suspicion.suspects.length === 0) return { probes: [], notMeasured: [] };
  const changes = await changesOf(probing);
  const stops = await probeOldChecks(probing, changes, suspicion);
  const cleared = suspicion.suspects.map(({ key }) => key).filter((key) => !stops[key]);
  // A one-off has no count from before it, so each would cost it a run.
  if (step && !probing.work.ledger.oneOff) {
    await probeBlindGate(probing, changes).catch((error) => noteUnclear(probing, BLIND_GATE, error));
    await probeUnrunTests(probing, changes).catch((error) => noteUnclear(probing, "unrun-test", error));
  }
  return { probes: probing.facts, notMeasured: probing.notMeasured, cleared, stops };
}

/** Makes up for a `blind-gate` probe that the steps put off, and sees whether such a doubt has been mended. */
async function probeBeforeLanding(probing: Probing): Promise<void> {
  const { ledger } = probing.work;
  const isDue = ledger.blindGateIsDue === true || openDoubts(ledger).some(({ key }) => key === BLIND_GATE);
  ledger.blindGateIsDue = undefined;
  if (!isDue || hasNoticed(probing)) return;
  await probeAllSource(probing).catch((error) => noteUnclear(probing, BLIND_GATE, error));
}
