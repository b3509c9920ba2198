// Objections, and the waivers that answer them. A key is the kind of objection, then any subject: `gate:test`.
import { type GateResult, type Objection, Waiver } from "../../../../schema/gates.ts";
import { Ledger, Step } from "../../../../schema/ledger.ts";
import { command } from "../../system/rules/text.ts";
import { STEP_CHECK } from "./settings.ts";

export const REASON_BLANK = "<why>";

/** Whether someone has run a suggested command without putting their own words in its blank. */
export function isUnfilledBlank(text: string): boolean {
  return /^<[a-z ]+>$/.test(text);
}

export function objectionLines(objections: Objection[]): string {
  return objections.map(({ key, message }) => `  [${key}] ${message}`).join("\n");
}

/** For a message, never for a `Next:` line: the reason is the person's own words, so it is left as a blank. */
export function waiveCommand({ key }: Pick<Objection, "key">, ...flags: string[]): string {
  return command("dev-loop", "waive", key, ...flags, "--reason", REASON_BLANK);
}

export function waiversOf(ledger: Ledger, step?: Step): Waiver[] {
  const inForce = ledger.waivers.filter(({ merge }) => merge === undefined || merge === ledger.merging?.commit);
  return [...(step?.waivers ?? []), ...inForce];
}

export function isWaived(ledger: Ledger, step: Step | undefined, key: string): boolean {
  return waiversOf(ledger, step).some((waiver) => waiver.key === key && !waiver.covers);
}

/** The objections that no person has waived. */
export function unwaived(ledger: Ledger, step: Step | undefined, objections: Objection[]): Objection[] {
  return objections.filter(({ key }) => !isWaived(ledger, step, key));
}

export function gateKey(name: string): string {
  return `gate:${name}`;
}

/** A red gate is the agent's to mend, and exits 1. Any other objection may need a person, and exits 4. */
export function isAboutGate({ key }: Objection): boolean {
  return key.startsWith(gateKey(""));
}

/** A gate that failed or did not run gets into a commit only with a waiver. */
const TEXTS: Record<GateResult["outcome"], string> = {
  passed: "passed",
  "no-worse": "no new failures",
  flaky: "flaky",
  failed: "failed, waived",
  skipped: "not run, waived",
};

/** How a gate's outcome reads in a commit, the ledger and the terminal. */
export function outcomeText({ name, outcome, partial }: GateResult): string {
  const isCheck = name === STEP_CHECK || /^check:\d+$/.test(name);
  const wasQuickForm = partial && !isCheck && outcome !== "failed" && outcome !== "skipped";
  return wasQuickForm ? `${TEXTS[outcome]} (quick form)` : TEXTS[outcome];
}
