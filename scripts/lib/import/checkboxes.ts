// The reader of checkbox lists: Kiro, and task files whose groups have no numbers.
// One box seldom passes the gates alone, so where boxes have parents or headings, those are the steps.
import { groupBy } from "../toolchains/collections.ts";
import { type Block, indentOf } from "./blocks.ts";
import type { TaskSpan } from "./foreign_plan.ts";
import { withoutMarks } from "./numbering.ts";
import { type DocumentSection, lineageOf, sectionAtEachBlock } from "./sections.ts";
import { onlyBeginsAs, OTHER_SECTION } from "./words.ts";

export interface Box {
  isTicked: boolean;
  /** Kiro writes `- [ ]*`. */
  isOptional: boolean;
  id?: string;
  /** Without the id. */
  text: string;
}

type PlacedBox = Box & { at: number; indent: number; section?: DocumentSection };

const BOX = /^\s*(?:[-*+]|\d{1,3}[.)]) +\[([ xX~!/✓✅-])\](\\?\*(?!\*))? *(.*)/u;
/** In "18 tests pass" the number is an amount. */
const BOX_ID = /^(?!\d+ [a-z])(?:Task )?(T\d+[a-z]?(?:\.\d+)?|\d{1,3}(?:\.\d{1,3}){0,4})(\*)?[.:)]?\s+/;

export function boxOf({ text, isCode }: Block): Box | undefined {
  const [, mark, star, rest] = (!isCode && BOX.exec(text)) || [];
  if (rest === undefined) return undefined;
  // Without Spec Kit's mark for parallel work, or the date with which an ExecPlan opens each box.
  const plain = withoutMarks(rest.replace(/^\[P\] |^\(\d{4}-\d\d-\d\d[^()]*\) */, ""));
  const [opening = "", id, idStar] = BOX_ID.exec(plain) ?? [];
  return {
    isTicked: /[xX✓✅]/u.test(mark!),
    isOptional: Boolean(star ?? idStar),
    id: id?.toLowerCase(),
    text: plain.slice(opening.length),
  };
}

/** `alsoUnder` lets in the boxes of a section that is otherwise taken for criteria or a diary. */
export function checkboxTasks(blocks: Block[], sections: DocumentSection[], alsoUnder?: RegExp): TaskSpan[] {
  const sectionAt = sectionAtEachBlock(blocks, sections);
  const boxes = blocks.flatMap((block, at): PlacedBox[] => {
    const box = boxOf(block);
    return box?.text ? [{ ...box, at, indent: indentOf(block), section: sectionAt[at] }] : [];
  });
  const isOther = ({ text }: DocumentSection): boolean => OTHER_SECTION.test(text) && !alsoUnder?.test(text);
  const sure = boxes.filter(({ id, section }) => id !== undefined || !lineageOf(section).some(isOther));
  // Between two groups of work, "Background jobs" is a third.
  const isAmongWork = ({ start, end, text }: DocumentSection): boolean =>
    (sure[0]?.at ?? Infinity) < start && end <= (sure.at(-1)?.at ?? 0) && onlyBeginsAs(OTHER_SECTION, text);
  const work = boxes.filter(
    ({ id, section }) => id !== undefined || lineageOf(section).filter(isOther).every(isAmongWork),
  );
  const parents = topBoxes(work);
  const groups = parents.length < work.length && parents.some(({ id }) => id) ? [] : groupsOf(parents);
  if (groups.length > 1) return groups.map(({ start, end, text }) => ({ start, end, title: withoutMarks(text) }));

  const nextHeadingAt = new Map(sections.map((section, at) => [section, sections[at + 1]?.start]));
  return parents.map(({ at, id, text, section }, index) => {
    const nextHeading = (section ? nextHeadingAt.get(section) : sections[0]?.start) ?? blocks.length;
    return { start: at, end: Math.min(parents[index + 1]?.at ?? Infinity, nextHeading), id, title: text };
  });
}

/** A part is indented under its parent, or has its number: 3.1 belongs to 3. */
function topBoxes(boxes: PlacedBox[]): PlacedBox[] {
  const tops: PlacedBox[] = [];
  for (const box of boxes) {
    const parent = tops.at(-1);
    const isBeside = parent !== undefined && parent.section === box.section;
    const isPart = isBeside && (box.indent > parent.indent || box.id?.startsWith(`${parent.id}.`));
    if (!isPart) tops.push(box);
  }
  return tops;
}

/** The outermost sections that divide the boxes between them. Empty if some box lies outside those. */
function groupsOf(boxes: PlacedBox[], level = 0): DocumentSection[] {
  const groups = [...groupBy(boxes, ({ section }) => lineageOf(section)[level]).keys()];
  if (groups.length === 0 || groups.includes(undefined)) return [];
  return groups.length > 1 ? (groups as DocumentSection[]) : groupsOf(boxes, level + 1);
}
