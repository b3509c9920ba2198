// Runs a step's test gates in the clean checkout, on its files with some of them altered.
import { existsSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import type { OpenPlan } from "../../ledger/store.ts";
import { compare } from "../../toolchains/failures/compare.ts";
import { inCleanCheckout } from "../clean_checkout.ts";
import { type JudgedGate, type ProbedGates, probeTimeout } from "../rules/probe_gates.ts";
import type { GateRun } from "../run_command.ts";
import { runInOrder } from "../run_in_order.ts";

/** One probing of one tree. */
export interface Probing {
  work: OpenPlan;
  tree: string;
  /** The paths in `tree`. */
  files: string[];
  gates: ProbedGates;
  otherGates: ProbedGates;
  /** How often the test gates have run. */
  runs: number;
  /** The test gates have been seen to fail because of the changed source. */
  noticedSource: boolean;
  /** Shows whether the gates can pass in the clean checkout: any green run, or one on the unaltered files. */
  control?: Outcome;
}

export interface Alteration {
  paths: string[];
  apply(folder: string): unknown;
}

export interface Outcome {
  /** The test gates that did worse than they do on the step's own files. */
  worse: { gate: JudgedGate; red: NonNullable<GateRun["red"]>; log: string }[];
  /** What the red gates printed, builds included. */
  output: string;
  logs: string[];
}

/** It throws a `CliError` where the checkout cannot be made or set up. */
export async function runAltered(probing: Probing, alteration?: Alteration): Promise<Outcome> {
  probing.runs += 1;
  const { work, tree, gates } = probing;
  const limited = gates.inOrder.map((gate) => ({ ...gate, timeout: probeTimeout(gate) }));
  const runs = await inCleanCheckout(work, tree, async (site) => {
    await alteration?.apply(site.folder);
    for (const path of alteration?.paths ?? []) makeNewer(join(site.folder, path));
    return runInOrder(site, limited, { hideFrom: [...work.ledger.hideFrom] });
  });

  const worse: Outcome["worse"] = [];
  for (const [{ name }, { red, log }] of runs) {
    const gate = gates.tests.find((candidate) => candidate.name === name);
    if (gate && red && !isAsBefore(gate, red)) worse.push({ gate, red, log });
  }
  const output = [...runs.values()].map(({ red }) => red?.output ?? "").join("\n");
  const outcome = { worse, output, logs: [...runs.values()].map(({ log }) => log) };
  if (worse.length === 0) probing.control ??= outcome;
  return outcome;
}

export async function controlOf(probing: Probing): Promise<Outcome> {
  probing.control ??= await runAltered(probing);
  return probing.control;
}

/** A red run proves nothing until the same files pass there unaltered: the clean checkout may just lack something. */
export async function whyRedProvesNothing(probing: Probing): Promise<string | undefined> {
  const [first] = (await controlOf(probing)).worse;
  return first && `gate ${first.gate.name} fails in a clean checkout anyway. Log: ${first.log}`;
}

/** A gate with a red baseline counts as green while it has no new failure. */
function isAsBefore({ result }: JudgedGate, { reading }: NonNullable<GateRun["red"]>): boolean {
  return result.known !== undefined && compare(result.known, reading, { partial: true }).noWorse;
}

/** Python takes a `.pyc` for current if its source has the same size and was written in the same second. */
function makeNewer(path: string): void {
  if (!existsSync(path)) return;
  const later = new Date(statSync(path).mtimeMs + 1000);
  utimesSync(path, later, later);
}
