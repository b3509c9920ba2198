// Decides which probes a step calls for, and runs them. One that changes only docs or settings calls for none.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { gitList } from "../../system/git.ts";
import { CliError } from "../../system/rules/cli_error.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, listed, oneLine } from "../../system/rules/text.ts";
import type { CheckInput } from "../checks/check.ts";
import {
  gatesToProbe,
  isStepCheck,
  type JudgedGate,
  otherGatesToProbe,
  type ProbedGates,
} from "../rules/probe_gates.ts";
import { namesFile } from "../rules/probe_names.ts";
import { found, NOTHING_FOUND, notMeasured, together } from "../rules/probe_verdict.ts";
import { probeChangedTests } from "./changed_tests.ts";
import { type StepChanges, stepChanges } from "./changes.ts";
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

  const noTests = ranNoTest(gates, changes);
  const changed = await changedTests(probing, from, changes);
  // Old tests that fail only on the new code have seen that code.
  if (changed.probes.length > 0 && changes.source.length > 0) probing.noticedSource = true;
  const source = noTests.probes.length > 0 ? [] : unprovenSource(probing, changes);
  const unparsable = await unparsableFiles(probing, [...source, ...unprovenTests(probing, changes)]);

  if (probing.noticedSource) ledger.seenToNotice = commands;
  return together(noTests, unparsable, changed, inlineTests(changes));
}

/** Read from the logs of the gates' own run, so it costs nothing. */
function ranNoTest({ tests }: ProbedGates, { source, newTests }: StepChanges): ProbeResults {
  const changesCode = source.length + newTests.length > 0;
  if (!changesCode || tests.length === 0 || tests.some(({ testsRan }) => testsRan !== 0)) return NOTHING_FOUND;
  const names = tests.map(({ name }) => name).join(", ");
  return found({ kind: "blind-gate", message: `gate ${names} passed, but ran no tests` });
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
