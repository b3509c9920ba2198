// A round, as the implementer and the user read it.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { Round } from "../../../../schema/review.ts";
import { bulleted, clip, oneLine, plural } from "../../system/rules/text.ts";
import { describeFinding, findingsOf } from "./findings.ts";
import { isSettled, type Judgement } from "./verdict.ts";

export function waitingLines(title: string, prompts: string[], inClaudeCode: boolean): string[] {
  const launch = "Unless they are running, launch one dev-loop:dev-reviewer subagent for each prompt, all at once:";
  return [
    `${title} waits for ${plural(prompts.length, "reviewer")}. ${launch}`,
    ...prompts.map((prompt) => `- ${prompt}`),
    inClaudeCode ? "A hook records their reports." : "Outside Claude Code, add --with claude or --with codex.",
  ];
}

export function verdictLines(title: string, ledger: Ledger, step: Step, round: Round, judgement: Judgement): string[] {
  const { state, blocking, tasks } = judgement;
  const outcome =
    state === "fix" ? `fix ${plural(blocking.length, "blocking finding")}, then run the gates again` : state;
  return [`${title}: ${outcome}.`, ...findingLines(ledger, step, round, judgement), ...bulleted("For a person", tasks)];
}

export function waysOut({ blocking, missing }: Judgement): string[] {
  if (missing.length > 0) return ["A person can also accept the step unreviewed: dev-loop waive review --reason TEXT"];
  const dismissible = blocking.some(({ requiresHuman }) => !requiresHuman);
  return dismissible ? ["A finding that is wrong: dev-loop review --dismiss KEY --reason TEXT"] : [];
}

function findingLines(ledger: Ledger, step: Step, round: Round, { blocking, followups }: Judgement): string[] {
  return findingsOf(round).flatMap((finding) => {
    const among = (list: { key: string }[]): boolean => list.some(({ key }) => key === finding.key);
    const open = among(blocking) ? "blocking" : among(followups) ? "becomes a new step" : "for information";
    const fate = isSettled(ledger, step, finding) ? "dismissed" : open;
    const head = `[${finding.key}] ${finding.label}, ${fate} (${finding.perspectives.join(", ")}): ${describeFinding(finding)}`;
    const quote = `${finding.quoteFound ? "quote" : "quote NOT FOUND in the code"}: ${clip(oneLine(finding.evidence), 200)}`;
    return fate === "dismissed" ? [head] : [head, `    ${quote}`];
  });
}
