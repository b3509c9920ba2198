// Objects to a gate that passes in the worktree but not in the clean checkout, unless the base cannot pass there either.
import type { Ledger } from "../../../../schema/ledger.ts";
import type { OpenPlan } from "../../ledger/store.ts";
import { CliError } from "../../system/rules/cli_error.ts";
import { inCleanCheckout, runGatesClean } from "../clean_checkout.ts";
import { resultOf } from "../gate_results.ts";
import { newIgnoredFiles } from "../ignored_files.ts";
import type { CleanJudgement } from "../judge_in_clean.ts";
import { planBase } from "../plan_base.ts";
import {
  type CleanFailure,
  cleanVerdict,
  rewrittenVerdict,
  setupVerdict,
  uncheckedBecause,
} from "../rules/clean_verdict.ts";
import { gatesInForce, openFailures } from "../rules/in_force.ts";
import { type GateRuns, withEarlierGates } from "../run_in_order.ts";
import { SetupFailure } from "../setup.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function failsWhenClean(input: CheckInput): Promise<CheckOutput> {
  const { work, step, results, clean } = input;
  // What is red in the worktree too has its objection already.
  if (!clean || clean.passed || openFailures(work.ledger, step, results).length > 0) return {};

  if (clean.obstacle instanceof SetupFailure) {
    const suspects = await newIgnoredFiles(work, input);
    return setupVerdict(clean.obstacle.output, { suspects, failsOnBase: await setupFailsOnBase(work) });
  }
  if (clean.obstacle) return { unchecked: uncheckedBecause(clean.obstacle.message) };
  if (clean.rewritten) return rewrittenVerdict(clean.rewritten);
  return cleanVerdict({
    failures: await comparedWithBase(input, clean),
    missing: clean.missing,
    suspects: await newIgnoredFiles(work, input),
    hasSetup: Boolean(work.ledger.setup),
  });
}

async function comparedWithBase({ work, step }: CheckInput, clean: CleanJudgement): Promise<CleanFailure[]> {
  const { ledger } = work;
  const gates = gatesInForce(ledger, step);
  const failed = openFailures(ledger, step, clean.results);
  const red = gates.filter((gate) => failed.some(({ name }) => name === gate.name));
  const onBase = await runGatesClean(work, await planBase(work), withEarlierGates(gates, red)).catch(noRuns);
  return red.map((gate) => {
    const { name } = gate;
    const baseRun = onBase.get(gate);
    // A base that cannot even be set up says nothing about what the checkout lacks.
    const wasGreen = baseRun !== undefined && wasGreenAtStart(ledger, name);
    const isRedOnBase = !baseRun || resultOf(ledger, gate, baseRun).result.outcome === "failed";
    const run = clean.ran.get(name);
    return { name, log: run?.log ?? "", red: run?.red, isRedOnBase, onBase: baseRun?.red, wasGreen };
  });
}

function wasGreenAtStart({ baseline, gateCommands }: Ledger, name: string): boolean {
  if (baseline.greenAtStart) return baseline.greenAtStart.includes(gateCommands[name] ?? "");
  // Version 0.1.0 kept only the baseline as it is now.
  return name in baseline.gates && !baseline.gates[name]?.known;
}

function noRuns(error: unknown): GateRuns {
  if (error instanceof CliError) return new Map();
  throw error;
}

async function setupFailsOnBase(work: OpenPlan): Promise<boolean> {
  try {
    return await inCleanCheckout(work, await planBase(work), async () => false);
  } catch (error) {
    if (error instanceof CliError) return true;
    throw error;
  }
}
