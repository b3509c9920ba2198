// Objects to a deleted or skipped test and to a narrowed gate, unless the step's text declares it.
import { gatesOf } from "../../ledger/rules/settings.ts";
import type { Weakening } from "../../toolchains/weakened/finding.ts";
import { findWeakenings } from "../find_weakenings.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export async function weakenedChecks({ work, tree, from, step }: CheckInput): Promise<CheckOutput> {
  const { root, ledger } = work;
  const quickForms = gatesOf(ledger, step)
    .filter(({ quick }) => quick)
    .map(({ name, command }) => [`${name} (quick)`, command]);
  const gates = { ...ledger.gateCommands, ...Object.fromEntries(quickForms) };
  const found = await findWeakenings({ root, from, to: tree.hash, ignore: [], gates, stepText: step?.text ?? "" });
  return {
    objections: found.stops.map((stop) => ({ key: stop.key, message: describe(stop) })),
    remarks: [
      ...found.declared.map((weakening) => `${describe(weakening)} (declared in the plan)`),
      ...found.suppressions.map(describe),
    ],
  };
}

function describe({ file, line, message }: Weakening): string {
  return `${file}:${line}: ${message}`;
}
