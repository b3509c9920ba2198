// How an objection is shown, and the command that waives it.
import type { Objection } from "../../../../schema/ledger.ts";
import { command } from "../../system/rules/text.ts";

export function objectionLines(objections: Objection[]): string {
  return objections.map(({ key, message }) => `  [${key}] ${message}`).join("\n");
}

export function waiveCommand({ key }: Pick<Objection, "key">, ...flags: string[]): string {
  const reasons: Record<string, string> = {
    "empty-diff": "the step needs no change",
    "no-gates": "the project has no gates",
  };
  return command("dev-loop", "waive", key, ...flags, "--reason", reasons[key] ?? "checked and accepted");
}
