// The agent sets aside a finding that is wrong. That may lift the step's block.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { waiveCommand } from "../../ledger/rules/objections.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { oneLine } from "../../system/rules/text.ts";
import { describeFinding, findingsOf, type MergedFinding } from "./findings.ts";
import { allRounds, applyVerdict, freshRound } from "./verdict.ts";

function allFindings(step: Step | undefined): MergedFinding[] {
  return step ? allRounds(step).flatMap(findingsOf) : [];
}

export function reapplyVerdict(ledger: Ledger, step: Step, tree: string): void {
  const round = freshRound(ledger, step, tree);
  if (round) applyVerdict(ledger, step, round);
}

export function dismiss(ledger: Ledger, step: Step, key: string, reason: string, tree: string): void {
  const finding = allFindings(step).findLast((candidate) => candidate.key === key);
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
