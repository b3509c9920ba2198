// Reads what a task in Markdown says it waits for: "**Depends on:** Tasks 1 and 2", or "(after T003)".
import { type Block, headingOf, indentOf, isBlank } from "./blocks.ts";
import { boxOf } from "./checkboxes.ts";
import type { ForeignTask } from "./foreign_plan.ts";
import { STEP_WORD } from "./words.ts";

const LABELS = "depends(?: on)?|dependenc(?:y|ies)|blocked by|requires|prerequisites?|after|依存|依赖";
const AS_FIELD = new RegExp(`^[\\s*_>|-]{0,20}(?:${LABELS})[*_]*(?:[:：]| \\|| (?=\\S+ #?\\d))[*_ ]*(.*)`, "i");
const AS_REMARK = new RegExp(`[(,;] ?(?:${LABELS}):? ([^()]*)\\)`, "i");
const REFERENCE =
  /^(?:(\p{L}+) )?#?([a-z]{0,4}-?\d+(?:\.\d+)*[a-z]?|[a-z](?=$| ))(?: ?(?:[-–]|to|through) ?(?:\p{L}+ )?([a-z]{0,4}\d+(?:\.\d+)*))?/iu;
const ITEM = /^\s*(?:[-*+]|\d{1,3}[.)]) +(.*)/;
/** "2 GB of memory" and "A database" name no task. */
const AMOUNT = /^(?:\d+|\p{L}) (?!and |or |to |through )\p{L}[^,;]*$/u;
const MAX_LIST_LINES = 50;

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
    const ids = list === undefined ? undefined : idsIn(list.trim() || listBelow(body, at));
    if (!ids) continue;
    const closesTheTask = indentOf(block) === 0 && !boxOf(block) && !hasNumberedParts;
    if (!isInPart || closesTheTask) (needs ??= []).push(...ids);
    else partsNeed.push(...ids);
  }
  return { needs, partsNeed };
}

/** The items under a label that stands alone, as one line. */
function listBelow(body: Block[], labelAt: number): string {
  const label = body[labelAt]!;
  const leastIndent = indentOf(label) + (ITEM.test(label.text) ? 1 : 0);
  const items: string[] = [];
  for (const block of body.slice(labelAt + 1, labelAt + 1 + MAX_LIST_LINES)) {
    if (isBlank(block) && items.length === 0) continue;
    const item = ITEM.exec(block.text.slice(0, 1000))?.[1];
    if (item === undefined || boxOf(block) || indentOf(block) < leastIndent) break;
    if (!AMOUNT.test(item)) items.push(item);
  }
  return items.join(", ");
}

/** Undefined where the list names no task, as in "Dependencies: React 18". */
function idsIn(list: string): string[] | undefined {
  const plain = list.replace(/\([^()]*\)|[*_`|[\]]/g, "").trim();
  if (AMOUNT.test(plain)) return undefined;
  if (/^(?:none|nothing|n\/a|なし|无)(?![\w ])|^(?:none|nothing) *[-–—]/i.test(plain)) return [];
  const ids = plain.split(/[,;&+、]|(?<=[\d ])\/| and | or /).flatMap((item) => {
    const [, word, id, last] = REFERENCE.exec(item.trim()) ?? [];
    if (!id || (word && !STEP_WORD.test(word))) return [];
    return (last ? `${id}..${last}` : id).toLowerCase();
  });
  return ids.length > 0 ? ids : undefined;
}
