// Finds a line that announces a step which the plan does not have: `### Step-2`, `### Setp 2`, or `Step 2 — Two` as text.
import { keyMeantBy } from "../../ledger/rules/settings_keys.ts";
import { oneLine } from "../../system/rules/text.ts";
import type { PlanLine } from "./lines.ts";
import { headingText, type Outline } from "./outline.ts";
import { type Problem, quoted } from "./problem.ts";

const SUMMARY = /^(?:<details[^<>]*> ?)?<(?:summary|h\d)>(?:<\w+>)?/;
const WORD_AND_NUMBER = /^[*_]{0,2}(\p{L}{3,5})[ :#_-]{0,3}(\d{1,6})\b(.*)/u;
const TITLE_FOLLOWS = /^[*_]{0,2}(?:[:.)]| [-–—])[*_]{0,2} \S/;

export function miswrittenSteps({ background, sections }: Outline): Problem[] {
  if (sections.length === 0) return [];
  const ids = new Set(sections.map(({ id }) => id));
  const outside = background.filter((line) => {
    const id = announcedId(line);
    return id !== undefined && isTitle(line) && !ids.has(id);
  });
  const inside = sections.flatMap(({ id: ownId, body }) => {
    // A step may number its own parts, which count from 1.
    if (body.some((line) => announcedId(line) === 1)) return [];
    return body.filter((line) => {
      const id = announcedId(line);
      return id !== undefined && !ids.has(id) && (isTitle(line) || id === ownId + 1);
    });
  });
  return [...outside, ...inside].map((line) => ({
    line: line.number,
    cause: `${quoted(line.text)} opens no step; write "### Step N — <title>", or remove its number`,
    newInputOnly: true,
  }));
}

/** "Sep 12" is a date. */
export function isSlipForStep(word: string): boolean {
  return !/^sept?\b/i.test(word) && keyMeantBy(word, ["step", "task"]) !== undefined;
}

function isTitle({ depth, text }: PlanLine): boolean {
  return depth !== undefined || SUMMARY.test(text.trim());
}

function announcedId(line: PlanLine): number | undefined {
  if (line.code) return undefined;
  const text = line.depth ? headingText(line) : oneLine(line.text).replace(SUMMARY, "");
  const [, word, digits, rest = ""] = WORD_AND_NUMBER.exec(text) ?? [];
  if (!word || !isSlipForStep(word)) return undefined;
  return isTitle(line) || TITLE_FOLLOWS.test(rest) ? Number(digits) : undefined;
}
