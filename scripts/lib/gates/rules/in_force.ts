// The gates, and the failures, that no person has waived.
import type { GateResult } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { gateKey, isWaived } from "../../ledger/rules/objections.ts";
import { type Gate, gatesOf } from "../../ledger/rules/settings.ts";

export function gatesInForce(ledger: Ledger, step?: Step): Gate[] {
  return gatesOf(ledger, step).filter(({ name }) => !isWaived(ledger, step, gateKey(name)));
}

export function openFailures(ledger: Ledger, step: Step | undefined, results: GateResult[]): GateResult[] {
  return results.filter(({ name, outcome }) => outcome === "failed" && !isWaived(ledger, step, gateKey(name)));
}
