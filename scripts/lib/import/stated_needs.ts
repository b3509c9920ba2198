// Reads what a task in Markdown says it waits for: "**Depends on:** Tasks 1 and 2", or "(after T003)".
import { type Block, headingOf, indentOf } from "./blocks.ts";
import { boxOf } from "./checkboxes.ts";
import type { ForeignTask } from "./foreign_plan.ts";
import { STEP_WORD } from "./words.ts";

const LABELS = "depends(?: on)?|dependenc(?:y|ies)|blocked by|requires|prerequisites?|after|依存|依赖";
const AS_FIELD = new RegExp(`^[\\s*_>-]{0,20}(?:${LABELS})[*_]*(?:[:：]| (?=\\S+ #?\\d))[*_ ]*(.*)`, "i");
const AS_REMARK = new RegExp(`[(,;] ?(?:${LABELS}):? ([^()]*)\\)`, "i");
const REFERENCE =
  /^(?:(\p{L}+) )?#?([a-z]{0,4}-?\d+(?:\.\d+)*[a-z]?|[a-z](?=$| ))(?: ?(?:[-–]|to|through) ?([a-z]{0,4}\d+(?:\.\d+)*))?/iu;

/** A range is given as "2..4". */
export function statedNeeds(body: Block[]): Pick<ForeignTask, "needs" | "partsNeed"> {
  let needs: string[] | undefined;
  const partsNeed: string[] = [];
  const opensPart = (block: Block): boolean => /\d/.test(headingOf(block)?.text ?? "");
  const hasNumberedParts = body.slice(1).some(opensPart);
  let isInPart = false;
  for (const [at, block] of body.entries()) {
    if (block.isCode) continue;
    if (at > 0 && (boxOf(block) || opensPart(block))) isInPart = true;
    const text = block.text.slice(0, 1000);
    const list = AS_FIELD.exec(text)?.[1] ?? (at === 0 || boxOf(block) ? AS_REMARK.exec(text)?.[1] : undefined);
    const ids = list === undefined ? undefined : idsIn(list);
    if (!ids) continue;
    const closesTheTask = indentOf(block) === 0 && !boxOf(block) && !hasNumberedParts;
    if (!isInPart || closesTheTask) needs = [...(needs ?? []), ...ids];
    else partsNeed.push(...ids);
  }
  return { needs, partsNeed };
}

/** Undefined where the list names no task, as in "Dependencies: React 18". */
function idsIn(list: string): string[] | undefined {
  const plain = list.replace(/\([^()]*\)|[*_`]/g, "").trim();
  if (/^(?:none|nothing|n\/a|なし|无)(?![\w ])|^(?:none|nothing) *[-–—]/i.test(plain)) return [];
  const ids = plain.split(/[,;&+、]| and /).flatMap((item) => {
    const [, word, id, last] = REFERENCE.exec(item.trim()) ?? [];
    if (!id || (word && !STEP_WORD.test(word))) return [];
    return (last ? `${id}..${last}` : id).toLowerCase();
  });
  return ids.length > 0 ? ids : undefined;
}
