// Finds what was meant as a step's Check but opens no field, and so would never run.
import { keyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { fieldAt } from "./fields.ts";
import type { PlanLine } from "./lines.ts";
import type { StepSection } from "./outline.ts";
import { isPlainlyCommand } from "./plain_command.ts";
import { type Problem, quoted } from "./problem.ts";

/** One word among marks and numbers, as in `✅ **Check 1**:`. */
const LOOSE_LABEL = /^([^\p{L}:]{0,20}(\p{L}{4,6})[^\p{L}:]{0,10}):[*_]*(.*)/u;
const IN_MID_LINE = /(?:[^-] \*\*|[.,;|] )Check[*_]{0,2}:[*_]{0,2}(.*)/;

export function missedChecks({ id, body }: StepSection): Problem[] {
  return body.filter(isMeantAsCheck).map(({ number, text }) => ({
    line: number,
    cause: `step ${id} would not run ${quoted(text)}; write "- **Check**: \`command\`" on a line of its own, or use another label`,
    newInputOnly: true,
  }));
}

function isMeantAsCheck(line: PlanLine): boolean {
  if (line.code) return false;
  const field = fieldAt(line);
  if (field) return field.kind !== "check" && isOnlyCommand(IN_MID_LINE.exec(field.value)?.[1] ?? "");
  const [, label = "", word = "", value = ""] = LOOSE_LABEL.exec(line.text) ?? [];
  // A criterion's box opens no field, and a name in lower case is a script's.
  if (label.includes("[") || !/^\p{Lu}/u.test(word)) return false;
  return keyMeantBy(word, ["check"]) !== undefined && isOnlyCommand(value);
}

function isOnlyCommand(text: string): boolean {
  return /^`[^`]+`\.?$/.test(text.trim()) || isPlainlyCommand(text);
}
