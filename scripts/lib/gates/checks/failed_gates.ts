// Objects to each gate that is red, or worse than its baseline.
import { gateKey } from "../../ledger/rules/objections.ts";
import type { CheckInput, CheckOutput } from "./check.ts";

export function failedGates({ results }: CheckInput): CheckOutput {
  const failed = results.filter(({ outcome }) => outcome === "failed");
  return { objections: failed.map(({ name, why }) => ({ key: gateKey(name), message: `${name} failed: ${why}` })) };
}
