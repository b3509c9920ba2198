// Runs gates in the clean checkout, on a tree with some of its files altered, and puts those back.
import { appendFileSync, existsSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Probe } from "../../../../schema/probes.ts";
import { currentBaseline } from "../../ledger/rules/baseline.ts";
import type { OpenPlan } from "../../ledger/store.ts";
import { say } from "../../system/cli.ts";
import { git, tryGit } from "../../system/git.ts";
import { CliError } from "../../system/rules/cli_error.ts";
import { hash } from "../../system/rules/hash.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { isSharedManifest, withOldSettings } from "../../toolchains/weakened/settings.ts";
import { inCleanCheckout } from "../clean/checkout.ts";
import { isWorse } from "../judge.ts";
import { gateNames, type JudgedGate, probeTimeout, whyLeftOut, withBuilds } from "../rules/probe_gates.ts";
import type { GateRun } from "../run_command.ts";
import { runInOrder } from "../site.ts";

/** One probing of one tree. What it learns for the whole plan goes into the ledger of `work`, which is a copy. */
export interface Probing {
  work: OpenPlan;
  from: string;
  tree: string;
  /** The paths in `tree`. */
  files: string[];
  /** The plan's gates. A step's Check is none: a test that only it runs will never run again. */
  gates: JudgedGate[];
  /** Those of `gates` that run tests. */
  tests: JudgedGate[];
  /** What the probes have found so far. */
  facts: Probe[];
  /** A line for each probe that could not tell, with the reason. */
  notMeasured: string[];
  /** Set by the run that shows the test gates to pass whatever the source says. */
  blindness?: string;
}

interface Alteration {
  /** Completes "Running test again …", for the user who waits for it. */
  reason: string;
  /** These go back to what they are in `from`, and those that it lacks are removed. */
  old?: string[];
  unparsable?: string[];
}

export interface AlteredRun extends GateRun {
  gate: JudgedGate;
  /** It did worse than on the unaltered files. Under a red baseline, that takes a further failure. */
  isWorse: boolean;
}

export const UNPARSABLE = "dev_loop_unparsable";

/** Ends a probe that cannot tell. Its message completes "not measured, since …". */
export class Unclear extends Error {}

/** Notes why a probe ended unmeasured, and returns that. A `CliError` comes of making or setting up the clean checkout. */
export function noteUnclear({ notMeasured }: Probing, kind: Probe["kind"], error: unknown): string {
  if (!(error instanceof Unclear || error instanceof CliError)) throw error;
  const cause = clip(oneLine(error.message), 300);
  const why = error instanceof Unclear ? error.message : `the clean checkout failed: ${cause}`;
  notMeasured.push(`${kind}: not measured, since ${why}`);
  return why;
}

export function requireRunnable({ tests }: Probing, gates: JudgedGate[]): void {
  const why = tests.length === 0 ? "no gate is known to run tests" : whyLeftOut(gates);
  if (why) throw new Unclear(why);
}

/** The runs of those `wanted` gates that can run again. */
export async function runAltered(
  probing: Probing,
  wanted: JudgedGate[],
  alteration: Alteration,
): Promise<AlteredRun[]> {
  const { work, tree } = probing;
  const { ledger } = work;
  const gates = withBuilds(probing.gates, wanted).map((gate) => ({ ...gate, timeout: probeTimeout(gate) }));
  say(`Running ${gateNames(gates)} again, on a copy, ${alteration.reason}.`);
  const byGate = await inCleanCheckout(work, tree, { exact: false }, async (site) => {
    try {
      await alter(probing, site.folder, alteration);
      return await runInOrder(site, gates, { hideFrom: [...ledger.hideFrom] });
    } finally {
      // The setup may have pointed an environment of the user's at this folder.
      await git(site.folder)`read-tree --reset -u --no-recurse-submodules ${tree}`;
    }
  });

  const runs = [...byGate].flatMap(([{ name }, run]): AlteredRun[] => {
    const gate = wanted.find((candidate) => candidate.name === name);
    return gate ? [{ ...run, gate, isWorse: isWorse(run, gate.result.known) }] : [];
  });
  const passed = runs.filter((run) => !run.isWorse).map(({ gate }) => identityOf(probing, [gate]));
  ledger.seenToPassClean = [...new Set([...(ledger.seenToPassClean ?? []), ...passed])];
  return runs;
}

async function alter(
  { from, tree }: Probing,
  folder: string,
  { old = [], unparsable = [] }: Alteration,
): Promise<void> {
  if (old.length > 0) {
    await git(folder, { input: old.join("\0") })`
      --literal-pathspecs restore --staged --worktree --source=${from} --pathspec-from-file=- --pathspec-file-nul`;
  }
  const textAt = async (version: string, path: string): Promise<string> =>
    (await tryGit(folder)`cat-file blob ${version}:${path}`).stdout.replace(/^\ufeff/, "");
  for (const path of old.filter(isSharedManifest)) {
    const text = withOldSettings(path, { before: await textAt(from, path), after: await textAt(tree, path) });
    if (text !== undefined) writeFileSync(join(folder, path), text);
  }
  // The line goes at the end, so that a build tag at the top still keeps the file out.
  for (const path of unparsable) appendFileSync(join(folder, path), `\n)]} ${UNPARSABLE}\n`);

  // Python takes a `.pyc` for current if its source has the same size and was written in the same second.
  for (const file of old.map((path) => join(folder, path)).filter(existsSync)) {
    const later = new Date(statSync(file).mtimeMs + 1000);
    utimesSync(file, later, later);
  }
}

/**
 * A red run proves nothing until the gate has passed there on unaltered files, since the clean checkout may just lack
 * something. Once in a plan is enough.
 */
export async function requireControl(probing: Probing, red: AlteredRun[]): Promise<void> {
  const seen = probing.work.ledger.seenToPassClean ?? [];
  const gates = red.map(({ gate }) => gate).filter((gate) => !seen.includes(identityOf(probing, [gate])));
  if (gates.length === 0) return;
  const control = await runAltered(probing, gates, { reason: "on unaltered files, as a control for this plan" });
  const worse = control.find((run) => run.isWorse);
  if (worse) throw new Unclear(`gate ${worse.gate.name} fails in a clean checkout anyway. Log: ${worse.log}`);
}

/** What has been seen of gates holds while this stays the same. */
export function identityOf({ work }: Probing, gates: JudgedGate[]): string {
  return hash([work.ledger.setup, ...gates.map(({ command }) => command)]);
}

/** How many tests the gate ran on the commit before. The count is kept for its full form only. */
export function countBefore({ work }: Probing, { name, partial }: JudgedGate): number | undefined {
  const baseline = partial ? undefined : currentBaseline(work.ledger, name);
  return baseline?.ran ?? baseline?.known?.ran;
}

/** How many more tests ran than on the commit before. */
export function riseInCount(probing: Probing): number {
  const rises = probing.tests.map((gate) => (gate.result.ran ?? 0) - (countBefore(probing, gate) ?? Infinity));
  return rises.reduce((all, rise) => all + Math.max(0, rise), 0);
}
