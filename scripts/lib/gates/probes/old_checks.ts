// Runs the tests and settings, as they were before a change, on the new code. One such run gives the facts
// `changed-test` and `fewer-tests`, and decides on what the finder suspects.
import { currentBaseline } from "../../ledger/rules/baseline.ts";
import { listed, plural } from "../../system/rules/text.ts";
import { compare } from "../../toolchains/failures/compare.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { belongsToTests, isLoadableCode } from "../rules/probe_files.ts";
import { gateNames, type JudgedGate, whyLeftOut } from "../rules/probe_gates.ts";
import type { Changes } from "./changes.ts";
import {
  type AlteredRun,
  countBefore,
  noteUnclear,
  type Probing,
  requireControl,
  requireRunnable,
  riseInCount,
  runAltered,
  Unclear,
} from "./test_runs.ts";

/** Each becomes a trailer. */
const MAX_KEPT_TESTS = 50;

export interface Suspicion {
  /** Lost tests and changes to what a gate runs, for the run to decide. */
  suspects: Weakening[];
  /** Whether the plan lets the step change the file. It then stays new, so that it counts against no suspect. */
  mayChange: (file: string) => boolean;
  /** The finder has named a lost or skipped test, whatever comes of that. */
  losesTests: boolean;
}

const unmeasurable = (why: string): string => `no run can clear that, since ${why}`;

/** By key, why a suspect stops the commit. The others are cleared. */
export async function probeOldChecks(
  probing: Probing,
  changes: Changes,
  suspicion: Suspicion,
): Promise<Record<string, string>> {
  const stops: Record<string, string> = {};
  for (const suspect of suspicion.suspects) {
    const why = whyUnmeasurable(probing, suspect);
    if (why) stops[suspect.key] = unmeasurable(why);
  }
  const suspects = suspicion.suspects.filter(({ key }) => !stops[key]);
  const unmeasured = (error: unknown): string => unmeasurable(noteUnclear(probing, "changed-test", error));
  const failure = await whyOldChecksFail(probing, changes, { ...suspicion, suspects }).catch(unmeasured);

  const settings = suspects.filter(({ kind }) => kind === "gate-change");
  const hidden = !failure && settings.length > 0 && (await whyFailuresAreHidden(probing, settings).catch(unmeasured));
  for (const suspect of suspects) {
    const stop = failure ?? (settings.includes(suspect) && hidden);
    if (stop) stops[suspect.key] = stop;
  }
  if (changes.mixed.length > 0) {
    const mixed = new Unclear(`${listed(changes.mixed, 5)} may be part of both the tests and the product`);
    noteUnclear(probing, "changed-test", mixed);
  }
  return stops;
}

function whyUnmeasurable({ gates, tests }: Probing, { kind, file }: Weakening): string | undefined {
  if (tests.length === 0) return "no gate is known to run tests";
  const concerned = kind === "gate-change" ? gates : tests;
  const quick = concerned.find(({ partial }) => partial);
  if (quick) return `only the quick form of gate ${quick.name} runs in a step`;
  const uncounted = tests.find(({ result }) => result.ran === undefined);
  const why =
    whyLeftOut(concerned) ?? (uncounted && `gate ${uncounted.name} prints no count of tests that can be read`);
  if (why || kind === "gate-change") return why;
  if (file.endsWith(".rs") && !belongsToTests(file)) return "tests and code share the file";
  const countsPackages = file.endsWith(".go") && !tests.some(({ output }) => output.includes("=== RUN"));
  return countsPackages ? "`go test` counts tests only with -v" : undefined;
}

/** Notes the facts, and answers why the suspects stop the commit. */
async function whyOldChecksFail(probing: Probing, changes: Changes, suspicion: Suspicion): Promise<string | undefined> {
  const { gates, tests, facts } = probing;
  const { suspects, mayChange, losesTests } = suspicion;
  const noteFewer = (fewer: string | undefined): string | undefined => {
    if (fewer && !losesTests) facts.push({ kind: "fewer-tests", message: fewer });
    return fewer;
  };
  if (suspects.length === 0 && !mayFailUnnoticed(probing, changes)) {
    return noteFewer(fewerTests(tests, (gate) => countBefore(probing, gate)));
  }
  // One gate that can run again may show a fact, although it takes all of them to clear a suspect.
  if (tests.every((gate) => whyLeftOut([gate]))) requireRunnable(probing, tests);

  const hasSettings = suspects.some(({ kind }) => kind === "gate-change");
  const ofTests = changes.ofTests.filter((file) => suspects.length === 0 || !mayChange(file));
  const old = [...new Set([...ofTests, ...suspects.map(({ file }) => file)])];
  const reason = `with the old ${hasSettings ? "tests and settings" : "tests"}, since the change alters them`;
  const runs = await runAltered(probing, hasSettings ? gates : tests, { reason, old });

  // The old tests do not cover the new code, so they miss a coverage threshold. That counts only if it may have been lowered.
  const missesCoverage = ({ red }: AlteredRun): boolean =>
    red?.reading.unreadableReason?.startsWith("coverage") === true;
  const worse = runs.filter((run) => run.isWorse && (hasSettings || !missesCoverage(run) || failingIn(run).length > 0));
  await requireControl(probing, worse);

  const fewer = fewerTests(tests, (gate) => runs.find((run) => run.gate === gate)?.ran);
  const failing = [...new Set(worse.flatMap(failingIn))];
  if (failing.length > 0) {
    const fact = `these tests, as they were before the step, fail on the new code: ${listed(failing)}`;
    const message = fewer ? `${fact}. Also, ${fewer}` : fact;
    facts.push({ kind: "changed-test", message, tests: failing.slice(0, MAX_KEPT_TESTS) });
    return fact;
  }
  const [first] = worse;
  if (first) {
    const isRed = `gate ${first.gate.name} is red (${first.red?.why})`;
    if (hasSettings) return `with the old settings, ${isRed}. Log: ${first.log}`;
    throw new Unclear(`with the old tests, ${isRed}, but names no failing test. Log: ${first.log}`);
  }
  requireRunnable(probing, tests);
  const uncounted = runs.find(({ gate, ran }) => gate.result.ran !== undefined && ran === undefined);
  if (uncounted) throw new Unclear(`with the old tests, gate ${uncounted.gate.name} prints no count`);
  return noteFewer(fewer);
}

/** Whether an old test could fail on the new code, or have stopped running, although the gates are green. */
function mayFailUnnoticed(probing: Probing, { oldTests, touchesProduct }: Changes): boolean {
  const { tests, work } = probing;
  if (oldTests === "untouched") return false;
  if (oldTests === "extended" && (work.ledger.oneOff || riseInCount(probing) > 0)) return false;
  // Where only tests changed, the old ones have run on this very code: unless some were red, that is all there is to know.
  return touchesProduct || tests.some(({ name }) => currentBaseline(work.ledger, name)?.known);
}

/** Only what a test runner names counts, and only if it does not fail in its new form too. */
function failingIn({ gate, red }: AlteredRun): string[] {
  if (red?.reading.ran === undefined) return [];
  const { known } = gate.result;
  const failures = known ? compare(known, red.reading).fresh : red.reading.failures;
  return failures.map(({ id }) => id.replace(/^FAILED /, ""));
}

function fewerTests(tests: JudgedGate[], before: (gate: JudgedGate) => number | undefined): string | undefined {
  const gate = tests.find((candidate) => (candidate.result.ran ?? Infinity) < (before(candidate) ?? 0));
  return gate && `gate ${gate.name} runs ${plural(gate.result.ran!, "test")}, where it ran ${before(gate)}`;
}

/** `|| true` fails no old test and loses none. It shows when the gate is given something to fail on. */
async function whyFailuresAreHidden(probing: Probing, settings: Weakening[]): Promise<string | undefined> {
  const old = [...new Set(settings.map(({ file }) => file))];
  const unparsable = probing.files.filter((file) => isLoadableCode(file) && !old.includes(file));
  const exitingZero = (runs: AlteredRun[]): JudgedGate[] =>
    runs.filter(({ red }) => !red || red.exitedZero).map(({ gate }) => gate);

  const reason = "with all code made unparsable, to see that the changed gate can still fail";
  const green = exitingZero(await runAltered(probing, probing.gates, { reason, unparsable }));
  if (green.length === 0) return undefined;
  const blind = green.filter((gate) => probing.tests.includes(gate));
  // A gate such as `npm audit` reads no code, and passed like that before as well.
  const again = { reason: "like that with the old settings, to compare", old, unparsable };
  const before = blind.length > 0 ? [] : exitingZero(await runAltered(probing, green, again));
  const hiding = blind.length > 0 ? blind : green.filter((gate) => !before.includes(gate));
  return hiding.length > 0 ? `gate ${gateNames(hiding)} exits 0 with the source and tests made unparsable` : undefined;
}
