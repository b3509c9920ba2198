// Turns out-of-scope findings into new steps. The reviewer's words go in as escaped text on one line.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { UNAPPROVED_LINE } from "../../ledger/rules/declarations.ts";
import { clip, markdownText, oneLine } from "../../system/rules/text.ts";
import { describeFinding } from "./findings.ts";
import { finalReview } from "./verdict.ts";

export function followupSteps(ledger: Ledger, step: Step): PlanStep[] {
  const highest = Math.max(...ledger.steps.map(({ id }) => id), ...Object.keys(ledger.dropped).map(Number));
  const findings = finalReview(ledger, step)?.followups ?? [];
  return findings
    .filter(({ key }) => !ledger.steps.some(({ text }) => text.includes(`review finding ${key}`)))
    .map((finding, index) => {
      const id = highest + index + 1;
      // The plan reader refuses a dependency in mid-line.
      const text = (words: string): string => markdownText(words).replace(/(depends) (on)/gi, "$1-$2");
      const title = text(`Follow up: ${clip(oneLine(finding.summary), 60)}`);
      const goal = `Resolve review finding ${finding.key} of step ${step.id}: ${text(describeFinding(finding))}`;
      const fields = [`- **Goal**: ${goal}`, `- **Depends on**: ${step.id}`, UNAPPROVED_LINE];
      const markdown = `### Step ${id} — ${title}\n\n${fields.join("\n")}`;
      return { id, title, goal, dependsOn: [step.id], check: null, files: [], text: markdown };
    });
}
