// What became of each finding. Rounds are dropped with a step's evidence, so this is what stays on record.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { KeptFinding, Round } from "../../../../schema/review.ts";
import { waiversOf } from "../../ledger/rules/objections.ts";
import { findingsOf, type MergedFinding } from "./findings.ts";
import { allRounds, isComplete, isFollowup, isGrave } from "./verdict.ts";

type Fate = Pick<KeptFinding, "fate" | "reason">;

/** Every finding on the step, those of earlier attempts first. The step may be open or done. */
export function findingsWithFates(ledger: Ledger, step: Step): KeptFinding[] {
  const rounds = allRounds(step);
  const kept = new Map<string, KeptFinding>();
  for (const finding of step.findings ?? []) {
    const fate = finding.fate === "open" ? fateOf(ledger, step, finding, rounds) : {};
    kept.set(finding.key, { ...finding, ...fate });
  }
  for (const [index, round] of rounds.entries()) {
    const onOtherFiles = rounds.slice(index + 1).filter(({ tree }) => tree !== round.tree);
    for (const finding of findingsOf(round)) {
      // A step that went back to pending has its old rounds still, but not the dismissals and waivers that met them.
      const wasSetAside = ["dismissed", "waived"].includes(kept.get(finding.key)?.fate ?? "");
      if (wasSetAside && step.evidence?.earlierRounds.includes(round)) continue;
      kept.set(finding.key, { ...finding, ...fateOf(ledger, step, finding, onOtherFiles) });
    }
  }
  return [...kept.values()];
}

/** What reviewers asked, or left for a person to decide, and nobody has settled. */
export function openQuestions(ledger: Ledger, step: Step): KeptFinding[] {
  return findingsWithFates(ledger, step).filter((finding) => finding.fate === "open" && isQuestion(finding));
}

export function isQuestion({ label, requiresHuman }: MergedFinding): boolean {
  return label === "ask" || requiresHuman;
}

/** The keys of the findings that were dismissed, waived or answered. */
export function settledKeys(ledger: Ledger, step: Step): string[] {
  const findings = findingsWithFates(ledger, step);
  const setAside = findings.filter(({ fate }) => ["dismissed", "waived"].includes(fate));
  const answered = findings.filter(({ key }) => answerTo(step, key) !== undefined);
  return [...setAside, ...answered].map(({ key }) => key);
}

export function answerTo(step: Step, key: string): string | undefined {
  return step.answers?.findLast(({ question }) => question.includes(`[${key}]`))?.answer;
}

/** `laterRounds` looked at other files than the last round that raised the finding, and did not raise it again. */
function fateOf(ledger: Ledger, step: Step, finding: MergedFinding, laterRounds: Round[]): Fate {
  const waiver = waiversOf(ledger, step).find(({ key }) => key === finding.key);
  if (waiver) return { fate: "waived", reason: waiver.reason };
  const dismissal = step.dismissed.find(({ key }) => key === finding.key);
  if (dismissal && !finding.requiresHuman) return { fate: "dismissed", reason: dismissal.reason };
  const answer = answerTo(step, finding.key);
  if (answer !== undefined && isQuestion(finding)) return { fate: "answered", reason: answer };

  const grave = isGrave(ledger, finding);
  if (grave && isFollowup(finding)) return { fate: "follow-up" };
  // Whoever blocked checks the fix. Nobody checks a lesser finding, so silence counts only once its code has gone.
  const fixed = laterRounds.some((round) => isComplete(round) && (grave || round.rewritten?.includes(finding.key)));
  return { fate: fixed ? "fixed" : "open" };
}
