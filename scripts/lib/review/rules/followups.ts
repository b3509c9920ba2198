// Turns out-of-scope findings into new steps. The reviewer's words go in as they are, on one line.
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { UNAPPROVED_LINE } from "../../ledger/rules/declarations.ts";
import { asPlanLine } from "../../plan/rules/plan_line.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { describeFinding } from "./findings.ts";
import { finalReview } from "./verdict.ts";

export function followupSteps(ledger: Ledger, step: Step): PlanStep[] {
  const highest = Math.max(...ledger.steps.map(({ id }) => id), ...Object.keys(ledger.dropped).map(Number));
  const findings = finalReview(ledger, step)?.followups ?? [];
  return findings
    .filter(({ key }) => !ledger.steps.some(({ text }) => text.includes(`review finding ${key}`)))
    .map((finding, index) => {
      const id = highest + index + 1;
      // Markdown drops the hashes that end a heading.
      const title = asPlanLine(`Follow up: ${clip(oneLine(finding.summary), 60)}`).replace(/(?: #+)+$/, "");
      const goal = asPlanLine(`Resolve review finding ${finding.key} of step ${step.id}: ${describeFinding(finding)}`);
      const fields = [`- **Goal**: ${goal}`, `- **Depends on**: ${step.id}`, UNAPPROVED_LINE];
      const markdown = `### Step ${id} — ${title}\n\n${fields.join("\n")}`;
      return { id, title, goal, dependsOn: [step.id], check: null, files: [], text: markdown };
    });
}
