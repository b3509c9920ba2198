// The `blind-gate` and `unrun-test` probes: a gate that stays green when a file cannot be parsed does not load it.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import type { Probe, ProbeResults } from "../../../../schema/probes.ts";
import { hash } from "../../system/rules/hash.ts";
import { listed } from "../../system/rules/text.ts";
import { compare } from "../../toolchains/failures/compare.ts";
import { gateNames } from "../rules/probe_gates.ts";
import { namesFile, spellingsOf } from "../rules/probe_names.ts";
import { found, notMeasured, together } from "../rules/probe_verdict.ts";
import { type Outcome, type Probing, runAltered, whyRedProvesNothing } from "./test_runs.ts";

const USUAL_RUNS = 2;

/** A new test file, or all of the changed source: a gate that notices any of that is not blind. */
export interface ProbedFile {
  kind: "blind-gate" | "unrun-test";
  paths: string[];
}

/**
 * Breaks all suspects at once. A green run settles them all, and a red one those that it names. The rest are tried
 * again by themselves, since a runner may stop at the first file that it cannot load.
 */
export async function probeUnparsable(probing: Probing, suspects: ProbedFile[]): Promise<ProbeResults> {
  const knownDoubt = probing.control && (await whyRedProvesNothing(probing));
  if (knownDoubt) return cannotTell(suspects, knownDoubt);

  let inDoubt = suspects;
  let isWorthARun = true;
  while (isWorthARun) {
    const paths = inDoubt.flatMap((suspect) => suspect.paths);
    const { worse, output } = await runBroken(probing, paths);
    if (worse.length === 0) return unnoticed(probing, inDoubt);

    const sourceShows = probing.control !== undefined && failsElsewhere(worse, paths);
    const isNamed = (path: string): boolean =>
      output.includes(markerOf(path)) || namesFile(output, path, probing.files);
    const shows = (suspect: ProbedFile): boolean =>
      (suspect.kind === "blind-gate" && sourceShows) || suspect.paths.some(isNamed);
    const named = inDoubt.filter(shows);
    const doubt = named.length === 0 && (await whyUnnamedProvesNothing(probing, inDoubt));
    if (doubt) return cannotTell(inDoubt, doubt);
    const noticed = named.length > 0 ? named : inDoubt;
    probing.noticedSource ||= noticed.some(({ kind }) => kind === "blind-gate");
    inDoubt = inDoubt.filter((suspect) => !noticed.includes(suspect));
    isWorthARun = deservesAnotherRun(probing, inDoubt, worse);
  }
  return cannotTell(inDoubt, "the gate failed on another file first");
}

/** A runner that reached its summary without naming a new test file has probably never seen it. That is worth a run more. */
function deservesAnotherRun({ runs }: Probing, inDoubt: ProbedFile[], worse: Outcome["worse"]): boolean {
  const reachedSummary = worse.some(({ red }) => red.reading.ran !== undefined);
  const isSuspicious = reachedSummary && inDoubt.some(({ kind }) => kind === "unrun-test");
  return inDoubt.length > 0 && runs < (isSuspicious ? USUAL_RUNS + 1 : USUAL_RUNS);
}

/** The line goes at the end, so that a build tag at the top still keeps the file out. */
function runBroken(probing: Probing, paths: string[]): Promise<Outcome> {
  const apply = (folder: string): void => {
    for (const path of paths) appendFileSync(join(folder, path), `\n)]} ${markerOf(path)}\n`);
  };
  return runAltered(probing, { paths, apply });
}

function markerOf(path: string): string {
  return `unparsable_${hash(path, 8)}`;
}

/** A test in a file that is whole has begun to fail, which only the broken source can have done. */
function failsElsewhere(worse: Outcome["worse"], broken: string[]): boolean {
  const names = broken.flatMap((path) => [markerOf(path), ...spellingsOf(path)]);
  return worse.some(({ gate, red }) => {
    const failures = gate.result.known ? compare(gate.result.known, red.reading).fresh : red.reading.failures;
    return failures.some(({ text }) => !names.some((name) => text.includes(name)));
  });
}

/** With a single suspect, and gates that otherwise pass there, nothing else can have turned them red. */
async function whyUnnamedProvesNothing(probing: Probing, suspects: ProbedFile[]): Promise<string | undefined> {
  const ambiguity = suspects.length > 1 ? "the gate does not say which file it cannot parse" : undefined;
  return (await whyRedProvesNothing(probing)) ?? ambiguity;
}

export function cannotTell(suspects: ProbedFile[], why: string): ProbeResults {
  const kinds = new Set(suspects.map(({ kind }) => kind));
  return together(...[...kinds].map((kind) => notMeasured(kind, why)));
}

async function unnoticed(probing: Probing, suspects: ProbedFile[]): Promise<ProbeResults> {
  const { tests, leftOut } = probing.gates;
  if (leftOut) return cannotTell(suspects, leftOut);
  const newTests = suspects.filter(({ kind }) => kind === "unrun-test");
  const doubt = newTests.length > 0 && (await whyMayRunElsewhere(probing, newTests));
  const certain = doubt ? suspects.filter((suspect) => !newTests.includes(suspect)) : suspects;
  const facts = found(...certain.map((suspect) => factOf(suspect, gateNames(tests))));
  return doubt ? together(facts, cannotTell(newTests, doubt)) : facts;
}

/** That no gate runs a file is said of the full forms too, and of gates that do not look like tests. */
async function whyMayRunElsewhere(probing: Probing, newTests: ProbedFile[]): Promise<string | undefined> {
  const { gates, otherGates } = probing;
  const paths = newTests.flatMap((suspect) => suspect.paths);
  const quick = [...gates.tests, ...otherGates.tests].find(({ partial }) => partial);
  if (quick) return `only the quick form of gate ${quick.name} ran, and the full one may run ${listed(paths, 5)}`;
  if (otherGates.leftOut || otherGates.tests.length === 0) return otherGates.leftOut;
  const [red] = (await runBroken({ ...probing, gates: otherGates }, paths)).worse;
  return red && `gate ${red.gate.name} may run ${listed(paths, 5)}, which the test gates do not`;
}

function factOf({ kind, paths }: ProbedFile, names: string): Probe {
  const fact = `with ${listed(paths, 5)} made unparsable, these gates stay green: ${names}`;
  if (kind === "unrun-test") {
    return { kind, file: paths[0], message: `no gate of the plan runs this new test file: ${fact}` };
  }
  const causes =
    "No test loads that code, or the tests load another copy (an editable install, a linked node_modules, an old build)";
  return { kind, message: `${fact}. ${causes}` };
}
