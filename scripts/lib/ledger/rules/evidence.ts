// Evidence is bound to a fingerprint, so any edit makes it stale. There is no code that invalidates it.
import { GateEvidence, Objection } from "../../../../schema/gates.ts";
import { Ledger, Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { hash } from "../../system/rules/hash.ts";
import { openDoubts } from "./doubts.ts";
import { gateKey, isAboutGate, unwaived } from "./objections.ts";
import { fingerprintedSettings } from "./settings.ts";

/** What evidence is bound to. Outside a step HEAD is left out, since committing the checked tree changes nothing. */
export function fingerprintOf(ledger: Ledger, tree: string, step?: Step): string {
  // A person's answer is part of what the step says.
  const answers = (step?.answers ?? []).map(({ answer }) => answer);
  return hash([tree, fingerprintedSettings(ledger, step), step && [ledger.head, stepContentHash(step), ...answers]]);
}

/** The gates' evidence for exactly this tree, if there is any. */
export function freshGates(ledger: Ledger, tree: string, step?: Step): GateEvidence | undefined {
  const evidence = step ? step.evidence?.gates : ledger.checked;
  return evidence?.fingerprint === fingerprintOf(ledger, tree, step) ? evidence : undefined;
}

/** What still stands between the tree and its commit. A gate that did not run counts, unless an earlier one is red. */
export function openObjections(ledger: Ledger, step: Step | undefined, evidence: GateEvidence): Objection[] {
  const objections = unwaived(ledger, step, evidence.objections);
  if (objections.some(isAboutGate)) return objections;
  const skipped = evidence.results
    .filter(({ outcome }) => outcome === "skipped")
    .map(({ name }) => ({ key: gateKey(name), message: `${name} has not run` }));
  // No finish follows a one-off, so its doubts stop the commit.
  const doubts = (ledger.oneOff ? openDoubts(ledger) : []).map(({ key, message, details = [] }) => ({
    key,
    message: [message, ...details].join(". "),
  }));
  return [...objections, ...unwaived(ledger, step, skipped), ...doubts];
}

export function gatesPassed(ledger: Ledger, tree: string, step?: Step): boolean {
  const evidence = freshGates(ledger, tree, step);
  return evidence !== undefined && openObjections(ledger, step, evidence).length === 0;
}

/**
 * A step's part of the fingerprint. Stored evidence depends on this hash, so the way it is made must not change.
 * It ignores punctuation, so it can miss an edit such as `a + b * c` to `(a + b) * c`. The revision covers those.
 */
export function stepContentHash({ id, title, check, dependsOn, text, revision }: PlanStep): string {
  const lines = text.split("\n").slice(1);
  const words = lines.map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)])\s+(?:\[[ xX]\])?|^[-=|:#~ ]+/, ""));
  const bare = (prose: string): string => prose.replace(/[\s*_\\`'";,()|]/g, "");
  const content = [id, bare(title), check, dependsOn, bare(words.join(""))];
  return hash(revision ? [...content, revision] : content);
}
