// What becomes of each finding: it is fixed, dismissed, waived, answered, or made a step of its own. Rounds are dropped
// with a step's evidence, so this is what stays on record.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import type { KeptFinding, Round } from "../../../../schema/review.ts";
import { raiseDoubt, settleDoubts } from "../../ledger/rules/doubts.ts";
import { waiveCommand, waiversOf } from "../../ledger/rules/objections.ts";
import { nextStepId, UNAPPROVED_LINE } from "../../ledger/rules/steps.ts";
import { asPlanLine } from "../../plan/rules/step.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { clip, oneLine, withoutOrders } from "../../system/rules/text.ts";
import { TESTER } from "./criteria.ts";
import { describeFinding, findingsOf, type MergedFinding } from "./findings.ts";
import {
  allRounds,
  applyVerdict,
  finalReview,
  freshRound,
  isComplete,
  isFollowup,
  isGrave,
  lastOfEachKey,
} from "./verdict.ts";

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
  return step.answers?.findLast(({ findings }) => findings?.includes(key))?.answer;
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

export function reapplyVerdict(ledger: Ledger, step: Step, tree: string): void {
  const round = freshRound(ledger, step, tree);
  if (round) applyVerdict(ledger, step, round);
}

/**
 * A review of the whole plan has no step to hold up, so its blocking findings are doubts. Earlier ones stand until all
 * the reviewers of a later round, who are shown them, have reported without them. What a tester saw, only a tester
 * clears, and an unmet criterion only by seeing it work.
 */
export function doubtWholePlan(ledger: Ledger, round: Round): void {
  const earlier = ledger.branchFindings ?? [];
  const raised = findingsOf(round).filter((finding) => isGrave(ledger, finding) && !isFollowup(finding));
  const wasTried = Object.hasOwn(round.reports, TESTER);
  const isCleared = ({ criterion, perspectives }: KeptFinding): boolean => {
    if (!isComplete(round) || (perspectives.includes(TESTER) && !wasTried)) return false;
    return !criterion || round.criteria?.some(({ id, state }) => id === criterion && state === "run") === true;
  };
  if (wasTried) ledger.tried = { commit: round.tree, criteria: round.criteria ?? [] };
  const standing = lastOfEachKey([...earlier.filter((finding) => !isCleared(finding)), ...raised]);
  ledger.branchFindings = standing.map((finding) => ({ ...finding, fate: "open" }));
  settleDoubts(
    ledger,
    earlier.map(({ key }) => key),
  );
  for (const finding of standing) {
    raiseDoubt(ledger, {
      key: finding.key,
      message: `the review of the whole plan found: ${describeFinding(finding)}`,
      details: finding.criterion ? [finding.evidence] : undefined,
    });
  }
}

/** The agent sets aside a finding that is wrong. That may lift the step's block. */
export function dismiss(ledger: Ledger, step: Step, key: string, reason: string, tree: string): void {
  const finding = allRounds(step)
    .flatMap(findingsOf)
    .findLast((candidate) => candidate.key === key);
  if (!finding) {
    throw new CliError(EXIT.usage, `Cannot dismiss ${key}: step ${step.id} has no such finding`, "dev-loop review");
  }
  if (finding.requiresHuman) {
    const why = `Cannot dismiss ${key}: it requires a person, who can accept it with \`${waiveCommand(finding)}\``;
    throw new CliError(EXIT.person, why, "dev-loop status");
  }
  const entry = { key, reason: oneLine(reason), about: describeFinding(finding) };
  step.dismissed = [...step.dismissed.filter((other) => other.key !== key), entry];
  reapplyVerdict(ledger, step, tree);
}

/** Out-of-scope findings as new steps. The reviewer's words go in as they are, on one line. */
export function followupSteps(ledger: Ledger, step: Step): (PlanStep & Pick<Step, "followsUp">)[] {
  const findings = ledger.oneOff ? [] : (finalReview(ledger, step)?.followups ?? []);
  return findings
    .filter(({ key }) => !ledger.steps.some(({ followsUp }) => followsUp?.finding === key))
    .map((finding, index) => {
      const id = nextStepId(ledger) + index;
      // Markdown drops the hashes that end a heading.
      const title = asPlanLine(`Follow up: ${clip(withoutOrders(finding.summary), 60)}`).replace(/(?: #+)+$/, "");
      const goal = asPlanLine(`Resolve review finding ${finding.key} of step ${step.id}: ${describeFinding(finding)}`);
      const fields = [`- **Goal**: ${goal}`, `- **Depends on**: ${step.id}`, UNAPPROVED_LINE];
      const markdown = `### Step ${id} — ${title}\n\n${fields.join("\n")}`;
      const followsUp = { finding: finding.key, step: step.id };
      return { id, title, goal, followsUp, dependsOn: [step.id], check: null, files: [], text: markdown };
    });
}
