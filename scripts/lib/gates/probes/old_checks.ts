// Runs the tests and settings, as they were before a change, on the new code. One such run gives the facts
// `changed-test` and `fewer-tests`, and decides on what the finder suspects.
import type { ProbeResults } from "../../../../schema/probes.ts";
import { currentBaseline } from "../../ledger/rules/baseline.ts";
import { listed, plural } from "../../system/rules/text.ts";
import { compare } from "../../toolchains/failures/compare.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { belongsToTests, isLoadableCode } from "../rules/probe_files.ts";
import { gateNames, type JudgedGate, whyLeftOut } from "../rules/probe_gates.ts";
import { found, NOTHING_FOUND, notMeasured, together } from "../rules/probe_verdict.ts";
import type { Changes } from "./changes.ts";
import {
  type AlteredRun,
  countBefore,
  orUnmeasured,
  type Probing,
  riseInCount,
  runAltered,
  whyRedProvesNothing,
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

export interface OldChecks extends ProbeResults {
  /** By key, why a suspect stops the commit. The others are cleared. */
  stops: Record<string, string>;
}

interface Outcome extends ProbeResults {
  /** Why the suspects that were measured stop the commit. */
  stop?: string;
}

const unmeasurable = (why: string): string => `no run can clear that, since ${why}`;

export async function probeOldChecks(probing: Probing, changes: Changes, suspicion: Suspicion): Promise<OldChecks> {
  const stops: OldChecks["stops"] = {};
  for (const suspect of suspicion.suspects) {
    const why = whyUnmeasurable(probing, suspect);
    if (why) stops[suspect.key] = unmeasurable(why);
  }
  const suspects = suspicion.suspects.filter(({ key }) => !stops[key]);
  const unmeasured = (why: string): Outcome => ({ ...notMeasured("changed-test", why), stop: unmeasurable(why) });
  const outcome = await orUnmeasured(measure(probing, changes, { ...suspicion, suspects }, unmeasured), unmeasured);

  const settings = suspects.filter(({ kind }) => kind === "gate-change");
  const isOpen = !outcome.stop && settings.length > 0;
  const hidden = isOpen && (await orUnmeasured(whyFailuresAreHidden(probing, settings), unmeasurable));
  for (const suspect of suspects) {
    const stop = outcome.stop ?? (settings.includes(suspect) && hidden);
    if (stop) stops[suspect.key] = stop;
  }
  const mixed = `${listed(changes.mixed, 5)} may be part of both the tests and the product`;
  return { ...together(outcome, changes.mixed.length > 0 ? notMeasured("changed-test", mixed) : NOTHING_FOUND), stops };
}

function whyUnmeasurable({ gates, tests }: Probing, { kind, file }: Weakening): string | undefined {
  if (tests.length === 0) return "no gate is known to run tests";
  const concerned = kind === "gate-change" ? gates : tests;
  const quick = concerned.find(({ partial }) => partial);
  if (quick) return `only the quick form of gate ${quick.name} runs in a step`;
  const uncounted = tests.find(({ testsRan }) => testsRan === undefined);
  const why =
    whyLeftOut(concerned) ?? (uncounted && `gate ${uncounted.name} prints no count of tests that can be read`);
  if (why || kind === "gate-change") return why;
  if (file.endsWith(".rs") && !belongsToTests(file)) return "tests and code share the file";
  const countsPackages = file.endsWith(".go") && !tests.some(({ output }) => output.includes("=== RUN"));
  return countsPackages ? "`go test` counts tests only with -v" : undefined;
}

async function measure(
  probing: Probing,
  changes: Changes,
  { suspects, mayChange, losesTests }: Suspicion,
  unmeasured: (why: string) => Outcome,
): Promise<Outcome> {
  const { gates, tests } = probing;
  const factOfFewer = (fewer: string | undefined): ProbeResults =>
    fewer && !losesTests ? found({ kind: "fewer-tests", message: fewer }) : NOTHING_FOUND;
  if (suspects.length === 0 && !mayFailUnnoticed(probing, changes)) {
    return factOfFewer(fewerTests(tests, (gate) => countBefore(probing, gate)));
  }
  if (tests.every((gate) => whyLeftOut([gate]))) {
    return unmeasured(whyLeftOut(tests) ?? "no gate is known to run tests");
  }

  const hasSettings = suspects.some(({ kind }) => kind === "gate-change");
  const ofTests = changes.ofTests.filter((file) => suspects.length === 0 || !mayChange(file));
  const old = [...new Set([...ofTests, ...suspects.map(({ file }) => file)])];
  const reason = `with the old ${hasSettings ? "tests and settings" : "tests"}, since the change alters them`;
  const runs = await runAltered(probing, hasSettings ? gates : tests, { reason, old });

  // The old tests do not cover the new code, so they miss a coverage threshold. That counts only if it may have been lowered.
  const missesCoverage = ({ red }: AlteredRun): boolean =>
    red?.reading.unreadableReason?.startsWith("coverage") === true;
  const worse = runs.filter((run) => run.isWorse && (hasSettings || !missesCoverage(run) || failingIn(run).length > 0));
  const doubt = await whyRedProvesNothing(probing, worse);
  if (doubt) return unmeasured(doubt);

  const fewer = fewerTests(tests, (gate) => runs.find((run) => run.gate === gate)?.testsRan);
  const failing = [...new Set(worse.flatMap(failingIn))];
  if (failing.length > 0) {
    const fact = `these tests, as they were before the step, fail on the new code: ${listed(failing)}`;
    const message = fewer ? `${fact}. Also, ${fewer}` : fact;
    return { ...found({ kind: "changed-test", message, tests: failing.slice(0, MAX_KEPT_TESTS) }), stop: fact };
  }
  const [red] = worse;
  if (red) {
    const fails = `with the old ${hasSettings ? "settings" : "tests"}, gate ${red.gate.name} is red (${red.red?.why})`;
    const unnamed = notMeasured("changed-test", `${fails}, but names no failing test. Log: ${red.log}`);
    return { ...(hasSettings ? NOTHING_FOUND : unnamed), stop: `${fails}. Log: ${red.log}` };
  }
  const leftOut = whyLeftOut(tests);
  const uncounted = runs.find((run) => run.gate.testsRan !== undefined && run.testsRan === undefined);
  const why = leftOut ?? (uncounted && `with the old tests, gate ${uncounted.gate.name} prints no count`);
  return why ? unmeasured(why) : { ...factOfFewer(fewer), stop: fewer };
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
  const gate = tests.find((candidate) => (candidate.testsRan ?? Infinity) < (before(candidate) ?? 0));
  return gate && `gate ${gate.name} runs ${plural(gate.testsRan!, "test")}, where it ran ${before(gate)}`;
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
