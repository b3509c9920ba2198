// Decides which probes a step calls for, and runs them. One that changes only docs or settings calls for none.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { gitList } from "../../system/git.ts";
import { CliError } from "../../system/rules/cli_error.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, listed, oneLine } from "../../system/rules/text.ts";
import type { CheckInput } from "../checks/check.ts";
import { gatesToProbe, isLoneRunner, isStepCheck, type JudgedGate, otherGatesToProbe } from "../rules/probe_gates.ts";
import { namesFile } from "../rules/probe_names.ts";
import { NOTHING_FOUND, notMeasured, together } from "../rules/probe_verdict.ts";
import { probeChangedTests } from "./changed_tests.ts";
import { type StepChanges, stepChanges } from "./changes.ts";
import { countsNoTest, explainZeroCount, ranNoTest } from "./no_tests.ts";
import type { Probing } from "./test_runs.ts";
import { cannotTell, type ProbedFile, probeUnparsable } from "./unparsable.ts";

/** It notes in the input's ledger, which is a copy, when the test gates have been seen to notice the source. */
export async function measure({ work, from, tree }: CheckInput, judged: JudgedGate[]): Promise<ProbeResults> {
  const { ledger } = work;
  const changes = await stepChanges(work.root, from, tree.hash);
  // The step's Check is no test gate: a test that only it runs will never run again.
  const ofPlan = judged.filter((gate) => !isStepCheck(ledger, gate));
  const gates = gatesToProbe(ofPlan);
  const otherGates = otherGatesToProbe(ofPlan);
  const commands = hash(gates.tests.map(({ command }) => command));
  const files = await gitList(work.root)`ls-tree -r -z --name-only ${tree.hash}`;
  const noticedSource = ledger.seenToNotice === commands;
  const probing: Probing = { work, tree: tree.hash, files, gates, otherGates, runs: 0, noticedSource };

  const changed = await changedTests(probing, from, changes);
  // Old tests that fail only on the new code have seen that code.
  if (changed.probes.length > 0 && changes.source.length > 0) probing.noticedSource = true;
  const isZero = countsNoTest(gates) && changes.source.length + changes.newTests.length > 0;
  const unloaded = await (isZero ? afterZeroCount(probing, changes) : unloadedFiles(probing, changes));

  if (probing.noticedSource && !isZero) ledger.seenToNotice = commands;
  return together(unloaded, changed, inlineTests(changes));
}

function unloadedFiles(probing: Probing, changes: StepChanges): Promise<ProbeResults> {
  return unparsableFiles(probing, [...unprovenSource(probing, changes), ...unprovenTests(probing, changes)]);
}

/** A lone runner's count is the whole gate's. A script may also run tests whose output we cannot read. */
async function afterZeroCount(probing: Probing, changes: StepChanges): Promise<ProbeResults> {
  if (probing.gates.tests.every(isLoneRunner)) {
    return together(ranNoTest(probing.gates), await unparsableFiles(probing, unprovenTests(probing, changes)));
  }
  probing.noticedSource = false;
  const unloaded = await unloadedFiles(probing, changes);
  if (unloaded.probes.some(({ kind }) => kind === "blind-gate")) return unloaded;
  return together(await orElse(explainZeroCount(probing), (why) => notMeasured("blind-gate", why)), unloaded);
}

async function changedTests(probing: Probing, from: string, changes: StepChanges): Promise<ProbeResults> {
  const { tests, leftOut } = probing.gates;
  if (changes.testFilesToRestore.length === 0) return NOTHING_FOUND;
  const unmeasured = (why: string): ProbeResults => notMeasured("changed-test", why);
  if (tests.length === 0) return unmeasured(leftOut ?? "no gate is known to run tests");
  const results = await orElse(probeChangedTests(probing, from, changes.testFilesToRestore), unmeasured);
  return leftOut ? together(results, unmeasured(leftOut)) : results;
}

function inlineTests({ withInlineTests }: StepChanges): ProbeResults {
  if (withInlineTests.length === 0) return NOTHING_FOUND;
  return notMeasured("changed-test", `tests and code share a file in ${listed(withInlineTests, 5)}`);
}

function unprovenSource({ gates, noticedSource }: Probing, { source }: StepChanges): ProbedFile[] {
  const hasTestGate = gates.tests.length > 0 || gates.leftOut !== undefined;
  return hasTestGate && !noticedSource && source.length > 0 ? [{ kind: "blind-gate", paths: source }] : [];
}

/** A runner that lists a file in its own output has run it. npm's echo of a script, after `> `, does not count. */
function unprovenTests({ gates, files }: Probing, { newTests }: StepChanges): ProbedFile[] {
  const outputs = gates.tests.filter(({ testsRan }) => testsRan).map(({ output }) => output.replace(/^> .*/gm, ""));
  const unlisted = newTests.filter((path) => !outputs.some((output) => namesFile(output, path, files)));
  return unlisted.map((path) => ({ kind: "unrun-test", paths: [path] }));
}

async function unparsableFiles(probing: Probing, suspects: ProbedFile[]): Promise<ProbeResults> {
  if (suspects.length === 0) return NOTHING_FOUND;
  const { tests, leftOut } = probing.gates;
  if (tests.length === 0) return cannotTell(suspects, leftOut ?? "no gate is known to run tests");
  return orElse(probeUnparsable(probing, suspects), (why) => cannotTell(suspects, why));
}

/** A clean checkout that cannot be made or set up is no reason to stop a step. */
async function orElse(
  results: Promise<ProbeResults>,
  unmeasured: (why: string) => ProbeResults,
): Promise<ProbeResults> {
  try {
    return await results;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return unmeasured(`the clean checkout failed: ${clip(oneLine(error.message), 300)}`);
  }
}
