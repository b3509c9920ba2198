// Objects to a deleted or skipped test and to a narrowed gate, unless the step's text declares it.
import { declarationsOf } from "../../ledger/rules/declarations.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import { stepInTree } from "../../ledger/rules/steps.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { findWeakenings } from "../find_weakenings.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function weakenedChecks(input: CheckInput): Promise<CheckOutput> {
  const { work, tree, from, step } = input;
  const { root, ledger } = work;
  const quickForms = gatesOf(ledger, step)
    .filter(({ quick }) => quick)
    .map(({ name, command }) => [`${name} (quick)`, command]);
  const gates = { ...ledger.gateCommands, ...Object.fromEntries(quickForms) };
  const found = await findWeakenings({ root, from, to: tree.hash, ignore: [], gates, stepText: declarations(input) });
  return {
    objections: found.stops.map((stop) => ({ key: stop.key, message: describe(stop) })),
    remarks: [
      ...found.declared.map((weakening) => `${describe(weakening)} (declared in the plan)`),
      ...found.suppressions.map(describe),
    ],
  };
}

/** A conflict may put back a test that a finished step has removed on purpose, so for a merge those steps speak. */
function declarations({ work: { ledger }, kind, step }: CheckInput): string {
  if (kind === "merge") return declarationsOf(ledger.steps.filter(({ status }) => status === "done"));
  const current = step ?? stepInTree(ledger);
  return declarationsOf(current ? [current] : []);
}

function describe({ file, line, message }: Weakening): string {
  return `${file}:${line}: ${message}`;
}
