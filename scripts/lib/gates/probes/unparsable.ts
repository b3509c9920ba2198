// The `blind-gate` and `unrun-test` probes: a gate that stays green when a file cannot be parsed does not load it.
import { listed, plural } from "../../system/rules/text.ts";
import { belongsToTests, isLoadableCode, namesFile } from "../rules/probe_files.ts";
import { gateNames, isLoneRunner, mayRunTests, whyLeftOut } from "../rules/probe_gates.ts";
import type { Changes } from "./changes.ts";
import {
  type AlteredRun,
  identityOf,
  type Probing,
  requireControl,
  requireRunnable,
  riseInCount,
  runAltered,
  Unclear,
  UNPARSABLE,
} from "./test_runs.ts";

export const BLIND_GATE = "blind-gate";

/** It is due until the test gates have been seen, once in the plan, to notice the source. */
export async function probeBlindGate(probing: Probing, { source, newTests }: Changes): Promise<void> {
  const { work, tests, facts } = probing;
  if (tests.length === 0 || source.length + newTests.size === 0) return;
  const names = gateNames(tests);
  const countsNone = tests.every(({ result }) => result.ran === 0);
  // A lone runner's count is the whole gate's. A script may also run tests whose output we cannot read.
  if (countsNone && tests.every(isLoneRunner)) {
    facts.push({ kind: BLIND_GATE, message: `gate ${names} passed, but ran no tests` });
    return;
  }
  const isInDoubt = work.ledger.doubts?.some(({ key }) => key === BLIND_GATE) === true;
  if (source.length === 0 || isInDoubt || (hasNoticed(probing) && !countsNone)) return;
  // New tests that pass have very likely seen the new code, so one run at the finish will do for all such steps.
  if (riseInCount(probing) > 0) {
    work.ledger.blindGateIsDue = true;
    return;
  }
  requireRunnable(probing, tests);

  const reason = "with the changed source made unparsable, to see once in this plan that the tests load it";
  const runs = await runAltered(probing, tests, { reason, unparsable: source });
  if (countsNone && runs.some(({ isWorse }) => isWorse)) {
    if (!runs.some(({ ran }) => ran)) {
      throw new Unclear(`gate ${names} counts no tests, but may run some that it does not count`);
    }
    // As when the runner ignores the worktree's folder.
    facts.push({ kind: BLIND_GATE, message: `gate ${names} passed, but ran no tests` });
    return;
  }
  if (await notices(probing, runs, source)) return;
  const message = `with ${listed(source, 5)} made unparsable, these gates stay green: ${names}`;
  facts.push({ kind: BLIND_GATE, message });
  await probeAllSource(probing);
}

/** Tells a file that no test loads from a gate that tests another copy of the code. Only the second becomes a doubt. */
export async function probeAllSource(probing: Probing): Promise<void> {
  const { tests, files } = probing;
  const unparsable = files.filter((file) => isLoadableCode(file) && !belongsToTests(file));
  if (unparsable.length === 0 || tests.length === 0 || whyLeftOut(tests)) return;
  const reason = "with all source made unparsable, to see whether the tests load another copy of it";
  const runs = await runAltered(probing, tests, { reason, unparsable });
  if (await notices(probing, runs, unparsable)) return;

  const passing = runs.find(({ ran = 0, red }) => ran > (red?.reading.failures.length ?? 0));
  if (!passing) return;
  probing.blindness =
    `gate ${passing.gate.name} runs ${plural(passing.ran!, "test")} as before although all of the source is ` +
    "unparsable, so it may test another copy (an editable install, a linked node_modules, an old build)";
}

/** Whether the broken `source` turned a gate red. That is remembered for the plan. */
async function notices(probing: Probing, runs: AlteredRun[], source: string[]): Promise<boolean> {
  const worse = runs.filter(({ isWorse }) => isWorse);
  if (worse.length === 0) return false;
  const output = outputOf(worse);
  const isNamed = output.includes(UNPARSABLE) || source.some((path) => namesFile(output, path, probing.files));
  if (!isNamed) await requireControl(probing, worse);
  probing.work.ledger.seenToNotice = identityOf(probing, probing.tests);
  return true;
}

export function hasNoticed(probing: Probing): boolean {
  return probing.work.ledger.seenToNotice === identityOf(probing, probing.tests);
}

export async function probeUnrunTests(probing: Probing, { newTests }: Changes): Promise<void> {
  const { gates, tests, files, facts } = probing;
  const paths = unprovenTests(probing, newTests);
  if (paths.length === 0) return;
  const concerned = gates.filter((gate) => tests.includes(gate) || mayRunTests(gate));
  requireRunnable(probing, concerned);

  const reason = "with the new test files made unparsable, since no count shows that they ran";
  const runs = await runAltered(probing, concerned, { reason, unparsable: paths });
  const worse = runs.filter(({ isWorse }) => isWorse);
  if (worse.length > 0) {
    if (!worse.some(({ gate }) => tests.includes(gate))) {
      throw new Unclear(`gate ${worse[0]!.gate.name} may run ${listed(paths, 5)}, which the test gates do not`);
    }
    const output = outputOf(worse);
    const unnamed = paths.filter((path) => !namesFile(output, path, files));
    if (unnamed.length === 0) return;
    if (paths.length === 1) return requireControl(probing, worse);
    throw new Unclear(`the gate fails on some of the new test files, and does not name ${listed(unnamed, 5)}`);
  }
  const quick = concerned.find(({ partial }) => partial);
  if (quick) {
    throw new Unclear(`only the quick form of gate ${quick.name} ran, and the full one may run ${listed(paths, 5)}`);
  }
  for (const file of paths) {
    const fact = `with ${file} made unparsable, these gates stay green: ${gateNames(tests)}`;
    facts.push({ kind: "unrun-test", file, message: `no gate of the plan runs this new test file: ${fact}` });
  }
}

/** New tests have run if the count went up by as many, or if the runner lists their file. */
function unprovenTests(probing: Probing, newTests: Changes["newTests"]): string[] {
  const { tests, files } = probing;
  if (riseInCount(probing) >= [...newTests.values()].reduce((all, count) => all + count, 0)) return [];
  // npm's echo of a script, after `> `, lists nothing.
  const outputs = tests.filter(({ result }) => result.ran).map(({ output }) => output.replace(/^> .*/gm, ""));
  return [...newTests.keys()].filter((path) => !outputs.some((output) => namesFile(output, path, files)));
}

function outputOf(runs: AlteredRun[]): string {
  return runs.map(({ red }) => red?.output).join("\n");
}
