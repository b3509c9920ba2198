// Reads a step's "Depends on" values. What is not understood is refused, never dropped.
import { oneLine } from "../../system/rules/text.ts";
import { type Field, fieldAt, fieldText } from "./fields.ts";
import type { StepSection } from "./outline.ts";
import { MAX_STEPS, type Problem, quoted } from "./problem.ts";

const NONE = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|なし|無し|[-–—]+)?$/;
const FILLER = /steps?|tasks?|ステップ|\band\b|[#,;&+/、・と\s]/g;
const NAMES_A_STEP = /(?:\b(?:steps?|tasks?) ?|#)\d/;
const ID_OR_RANGE = /(\d+)(?: ?(?:[-–—~〜]|\.\.|to|through) ?(?:step |#)?(\d+))?/g;

/** Ranges may overlap, so a step can name more ids than there are steps. */
const MAX_IDS_NAMED = 2 * MAX_STEPS;

export function readDependencies(section: StepSection, fields: Field[], problems: Problem[]): number[] {
  refuseMisplaced(section, problems);
  const ids: number[] = [];
  for (const field of fields.filter(({ kind }) => kind === "depends" || kind === "mayDepend")) {
    const text = oneLine(fieldText(field).normalize("NFKC")).toLowerCase();
    const named = idsIn(text, MAX_IDS_NAMED - ids.length);
    const isProse = field.kind === "mayDepend" && !NAMES_A_STEP.test(text);
    if (named) ids.push(...named);
    else if (!isProse) {
      const cause = `cannot tell which steps ${quoted(fieldText(field))} means; write ids such as "1, 2", or "none"`;
      problems.push({ line: field.line.number, cause });
    }
  }
  return [...new Set(ids)];
}

/** Undefined where the text holds anything but ids, the words between them, and remarks that name no step. */
function idsIn(text: string, most: number): number[] | undefined {
  const namesStep = (remark: string): boolean => NAMES_A_STEP.test(remark) || /[(, ]\d+[), ]/.test(remark);
  const list = text
    .replace(/\([^()]*\)/g, (remark) => (namesStep(remark) ? remark : ""))
    .replace(/[*_`[\]"]|[.。]$/g, "")
    .trim();
  if (NONE.test(list)) return [];
  if (list.replace(ID_OR_RANGE, "").replace(FILLER, "") !== "") return undefined;

  const ids: number[] = [];
  for (const [, from, to = from] of list.matchAll(ID_OR_RANGE)) {
    const length = Number(to) - Number(from) + 1;
    if (!(length >= 1 && ids.length + length <= most)) return undefined;
    ids.push(...Array.from({ length }, (_, offset) => Number(from) + offset));
  }
  return ids.length > 0 ? ids : undefined;
}

/** A dependency in a title or in the middle of a line would be read by a person and missed by us. */
function refuseMisplaced({ title, heading, body }: StepSection, problems: Problem[]): void {
  const mentions = body.filter(({ code, text }) => !code && /depends on/i.test(text));
  const misplaced = mentions.filter((line) => {
    const afterLabel = fieldAt(line)?.value ?? line.text;
    return /depends on[*_]*:/i.test(afterLabel.replace(/`[^`]*`/g, ""));
  });
  if (/depends on\W+(?:steps? |#)?\d/i.test(title)) misplaced.push(heading);
  for (const { number } of misplaced) {
    problems.push({ line: number, cause: 'a dependency must stand on a line of its own, as "- **Depends on**: 1, 2"' });
  }
}
