// Objects where nothing ran, since that is no pass.
import type { CheckInput, CheckOutput } from "./check.ts";

export function noGates({ results }: CheckInput): CheckOutput {
  if (results.length > 0) return {};
  const message = "there are no gates, so nothing was checked; add one to gateCommands in the ledger";
  return { objections: [{ key: "no-gates", message }] };
}
