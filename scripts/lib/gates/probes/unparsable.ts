// The `blind-gate` and `unrun-test` probes: a gate that stays green when a file cannot be parsed does not load it.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { listed, plural } from "../../system/rules/text.ts";
import { belongsToTests, isLoadableCode, namesFile } from "../rules/probe_files.ts";
import { gateNames, isLoneRunner, mayRunTests, whyLeftOut } from "../rules/probe_gates.ts";
import { found, NOTHING_FOUND, notMeasured, together } from "../rules/probe_verdict.ts";
import type { Changes } from "./changes.ts";
import {
  type AlteredRun,
  riseInCount,
  identityOf,
  type Probing,
  runAltered,
  UNPARSABLE,
  whyRedProvesNothing,
} from "./test_runs.ts";

export const BLIND_GATE = "blind-gate";

const isWorse = (run: AlteredRun): boolean => run.isWorse;

/** It is due until the test gates have been seen, once in the plan, to notice the source. */
export async function probeBlindGate(probing: Probing, { source, newTests }: Changes): Promise<ProbeResults> {
  const { work, tests } = probing;
  if (tests.length === 0 || source.length + newTests.size === 0) return NOTHING_FOUND;
  const names = gateNames(tests);
  const ranNoTests = found({ kind: "blind-gate", message: `gate ${names} passed, but ran no tests` });
  const countsNone = tests.every((gate) => gate.testsRan === 0);
  // A lone runner's count is the whole gate's. A script may also run tests whose output we cannot read.
  if (countsNone && tests.every(isLoneRunner)) return ranNoTests;
  const isInDoubt = work.ledger.doubts?.some(({ key }) => key === BLIND_GATE) === true;
  if (source.length === 0 || isInDoubt || (hasNoticed(probing) && !countsNone)) return NOTHING_FOUND;
  // New tests that pass have very likely seen the new code, so one run at the finish will do for all such steps.
  if (riseInCount(probing) > 0) {
    work.ledger.blindGateIsDue = true;
    return NOTHING_FOUND;
  }
  const leftOut = whyLeftOut(tests);
  if (leftOut) return notMeasured("blind-gate", leftOut);

  const reason = "with the changed source made unparsable, to see once in this plan that the tests load it";
  const runs = await runAltered(probing, tests, { reason, unparsable: source });
  if (!runs.some(isWorse)) {
    const fact = `with ${listed(source, 5)} made unparsable, these gates stay green: ${names}`;
    const cause = await probeAllSource(probing, { paths: source, runs });
    return found({ kind: "blind-gate", message: cause ? `${fact}. ${cause}` : fact });
  }
  // As when the runner ignores the worktree's folder.
  if (countsNone && runs.some((run) => run.testsRan)) return ranNoTests;
  if (countsNone) {
    return notMeasured("blind-gate", `gate ${names} counts no tests, but may run some that it does not count`);
  }
  const doubt = await whyUnnoticed(probing, runs, source);
  return doubt ? notMeasured("blind-gate", doubt) : NOTHING_FOUND;
}

/**
 * Tells a file that no test loads from a gate that tests another copy of the code, and says which it is. The second is
 * noted in `probing`, and becomes a doubt. `earlier` spares the run where it has broken every source file already.
 */
export async function probeAllSource(
  probing: Probing,
  earlier?: { paths: string[]; runs: AlteredRun[] },
): Promise<string | undefined> {
  const { tests, files } = probing;
  const unparsable = files.filter((file) => isLoadableCode(file) && !belongsToTests(file));
  if (unparsable.length === 0 || tests.length === 0 || whyLeftOut(tests)) return undefined;
  const reason = "with all source made unparsable, to see whether the tests load another copy of it";
  const runs =
    earlier?.paths.length === unparsable.length
      ? earlier.runs
      : await runAltered(probing, tests, { reason, unparsable });
  if (runs.some(isWorse)) {
    return (await whyUnnoticed(probing, runs, unparsable)) ? undefined : "No test loads that code";
  }

  const passing = runs.filter((run) => (run.testsRan ?? 0) > (run.red?.reading.failures.length ?? 0));
  if (passing.length === 0) return undefined;
  const count = plural(passing[0]!.testsRan!, "test");
  probing.blindness =
    `gate ${passing[0]!.gate.name} runs ${count} as before although all of the source is unparsable, so it may test ` +
    "another copy (an editable install, a linked node_modules, an old build)";
  return "They do so with all of the source unparsable, so the tests may load another copy of it";
}

/** Notes that the red runs come of the broken source, or says why they may not. */
async function whyUnnoticed(probing: Probing, runs: AlteredRun[], source: string[]): Promise<string | undefined> {
  const worse = runs.filter(isWorse);
  const output = outputOf(worse);
  const isNamed = output.includes(UNPARSABLE) || source.some((path) => namesFile(output, path, probing.files));
  const doubt = isNamed ? undefined : await whyRedProvesNothing(probing, worse);
  if (!doubt) probing.work.ledger.seenToNotice = identityOf(probing, probing.tests);
  return doubt;
}

export function hasNoticed(probing: Probing): boolean {
  return probing.work.ledger.seenToNotice === identityOf(probing, probing.tests);
}

export async function probeUnrunTests(probing: Probing, { newTests }: Changes): Promise<ProbeResults> {
  const { gates, tests, files } = probing;
  const paths = unprovenTests(probing, newTests);
  if (paths.length === 0) return NOTHING_FOUND;
  const concerned = gates.filter((gate) => tests.includes(gate) || mayRunTests(gate));
  const why = tests.length === 0 ? "no gate is known to run tests" : whyLeftOut(concerned);
  if (why) return notMeasured("unrun-test", why);

  const reason = "with the new test files made unparsable, since no count shows that they ran";
  const worse = (await runAltered(probing, concerned, { reason, unparsable: paths })).filter(isWorse);
  const [red] = worse;
  if (!red) {
    const quick = concerned.find(({ partial }) => partial);
    if (!quick) return together(...paths.map((file) => unrunTest(file, gateNames(tests))));
    return notMeasured(
      "unrun-test",
      `only the quick form of gate ${quick.name} ran, and the full one may run ${listed(paths, 5)}`,
    );
  }
  if (!worse.some(({ gate }) => tests.includes(gate))) {
    return notMeasured("unrun-test", `gate ${red.gate.name} may run ${listed(paths, 5)}, which the test gates do not`);
  }
  const output = outputOf(worse);
  const unnamed = paths.filter((path) => !namesFile(output, path, files));
  if (unnamed.length === 0) return NOTHING_FOUND;
  const doubt =
    paths.length > 1
      ? `the gate fails on some of the new test files, and does not name ${listed(unnamed, 5)}`
      : await whyRedProvesNothing(probing, worse);
  return doubt ? notMeasured("unrun-test", doubt) : NOTHING_FOUND;
}

/** New tests have run if the count went up by as many, or if the runner lists their file. */
function unprovenTests(probing: Probing, newTests: Changes["newTests"]): string[] {
  const { tests, files } = probing;
  if (riseInCount(probing) >= [...newTests.values()].reduce((all, count) => all + count, 0)) return [];
  // npm's echo of a script, after `> `, lists nothing.
  const outputs = tests.filter(({ testsRan }) => testsRan).map(({ output }) => output.replace(/^> .*/gm, ""));
  return [...newTests.keys()].filter((path) => !outputs.some((output) => namesFile(output, path, files)));
}

function unrunTest(file: string, names: string): ProbeResults {
  const fact = `with ${file} made unparsable, these gates stay green: ${names}`;
  return found({ kind: "unrun-test", file, message: `no gate of the plan runs this new test file: ${fact}` });
}

function outputOf(runs: AlteredRun[]): string {
  return runs.map(({ red }) => red?.output).join("\n");
}
