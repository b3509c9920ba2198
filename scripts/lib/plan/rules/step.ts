// Reads one step from its section of the plan.
import type { PlanStep } from "../../../../schema/plan.ts";
import { oneLine } from "../../system/rules/text.ts";
import { readCheck } from "./check.ts";
import { readDependencies } from "./dependencies.ts";
import { type Field, fieldText, readFields } from "./fields.ts";
import { readFiles } from "./files.ts";
import { textOfLines } from "./lines.ts";
import { missedChecks } from "./missed_checks.ts";
import type { StepSection } from "./outline.ts";
import type { Problem } from "./problem.ts";

export function readStep(section: StepSection, problems: Problem[]): PlanStep {
  const { id, title, heading, body } = section;
  const fields = readFields(body);
  const [goal, ...otherGoals] = fields.filter(({ kind }) => kind === "goal");
  const [check, ...otherChecks] = fields.filter(({ kind }) => kind === "check");
  for (const { line } of otherGoals) {
    const cause = `step ${id} has a second Goal; if a step begins above it, give that a "### Step N" heading`;
    problems.push({ line: line.number, cause });
  }
  for (const { line } of otherChecks) {
    problems.push({ line: line.number, cause: `step ${id} has two Check lines; join the commands with &&` });
  }
  for (const missed of missedChecks(section)) problems.push(missed);
  const pathsOf = (wanted: Field["kind"]): string[] => [
    ...new Set(fields.filter(({ kind }) => kind === wanted).flatMap(readFiles)),
  ];
  return {
    id,
    title,
    goal: (goal && oneLine(fieldText(goal))) || title,
    dependsOn: readDependencies(section, fields, problems),
    check: check ? readCheck(check, id, problems) : null,
    files: pathsOf("files"),
    mayChange: pathsOf("mayChange"),
    text: textOfLines([heading, ...body]),
  };
}
