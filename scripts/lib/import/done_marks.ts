// Whether a task in Markdown is done. In doubt it is open: a needless step is soon seen, and a missing one is not.
import { type Block, headingOf, isBlank } from "./blocks.ts";
import { type Box, boxOf } from "./checkboxes.ts";

/** Set apart from the title's words, unlike those in "Move orders to DONE" and "Show ✓ beside it". */
const DONE_MARKS = [
  /^#+ +(?:\[[xX]\]|~~)/,
  /[([]\s*(?:done|completed?|完了|已完成)\s*[)\]]/i,
  /[:|—–([-][ *]{0,4}(?:DONE|COMPLETED?)\W*$/,
  /(?<!\p{L} )[✅✔✓☑]/u,
  /(?<!\b(?:a|as|the|to|with) )[✅✔✓☑](?!\ufe0f? (?!done|complete)\p{L})/iu,
];
const DONE_STATUS = /^\W{0,6}status\W{1,8}(?:done|completed?)\W{0,4}$/i;
const BEFORE_THE_WORK = /^\W{0,8}(?:pre-?req|precondition|already|before )/i;

export function isTickedOff(body: Block[]): boolean {
  const boxes = boxesOfWork(body);
  if (boxes.length > 0) return boxes.every((box) => box.isTicked);
  const heading = body[0]!.text.slice(0, 300);
  const opening = body.slice(1, 6);
  const firstPart = opening.findIndex(headingOf);
  const ownLines = firstPart < 0 ? opening : opening.slice(0, firstPart);
  return DONE_MARKS.some((mark) => mark.test(heading)) || ownLines.some(({ text }) => DONE_STATUS.test(text));
}

/** Without the optional parts that were left, and the prerequisites that are met. */
function boxesOfWork(body: Block[]): Box[] {
  const boxes: Box[] = [];
  let isBeforeWork = false;
  for (const [at, block] of body.entries()) {
    const box = boxOf(block);
    if (!box && !isBlank(block)) isBeforeWork = BEFORE_THE_WORK.test(block.text);
    if (!box) continue;
    const isAside = box.isTicked ? isBeforeWork : box.isOptional && at > 0;
    if (!isAside) boxes.push(box);
  }
  return boxes;
}
