// Steps that are neither numbered headings nor boxes: what the reader of headings falls back on.
import { groupBy } from "../toolchains/collections.ts";
import { type Block, endOfItem, headingOf, isBlank } from "./blocks.ts";
import type { TaskSpan } from "./foreign_plan.ts";
import { numberedOf, withoutMarks } from "./numbering.ts";
import { type DocumentSection, sectionAtEachBlock } from "./sections.ts";
import { OTHER_SECTION, STEP_WORD, WORK_SECTION } from "./words.ts";

function isWork(section: DocumentSection): boolean {
  return WORK_SECTION.test(section.text) && !OTHER_SECTION.test(section.text);
}

/** Paragraphs that open with "Milestone 1" or "**Step 1: …**". Each runs to the next, or to a heading. */
export function numberedParagraphs(blocks: Block[], sections: DocumentSection[]): TaskSpan[] {
  const sectionAt = sectionAtEachBlock(blocks, sections);
  const openings = blocks.flatMap((block, start) => {
    const opens = /^[\p{L}*]/u.test(block.text) && !block.text.startsWith("* ");
    const parts = opens ? numberedOf(block.text) : undefined;
    const isInProse =
      start > 0 &&
      !isBlank(blocks[start - 1]!) &&
      !headingOf(blocks[start - 1]!) &&
      !/^\W*\p{L}+ \w+\W*[:.—–]/u.test(block.text);
    if (!parts || !STEP_WORD.test(parts.label) || isInProse || OTHER_SECTION.test(sectionAt[start]?.text ?? "")) {
      return [];
    }
    // In "Milestone 1 adds the table", the rest is no title by itself.
    return [{ ...parts, start, title: /^\p{Ll}/u.test(parts.title) ? withoutMarks(block.text) : parts.title }];
  });
  const lists = groupBy(openings, ({ start, label }) => `${sectionAt[start]?.start} ${label}`);
  const list = [...lists.values()].find(({ length }) => length > 1) ?? [];
  const nextHeading = sections.find(({ start }) => start > (list[0]?.start ?? 0))?.start ?? blocks.length;
  return list.map((opening, at) => ({ ...opening, end: list[at + 1]?.start ?? nextHeading }));
}

/** The subheadings of a section such as "Changes". */
export function namedHeadings(sections: DocumentSection[]): TaskSpan[] {
  const underWork = sections.filter(({ parent, text }) => parent && isWork(parent) && !OTHER_SECTION.test(text));
  const list = [...groupBy(underWork, ({ parent }) => parent).values()].find(({ length }) => length > 1) ?? [];
  return list.map(({ start, end, text }) => ({ start, end, title: withoutMarks(text) }));
}

/** The items of the first numbered list under a section such as "Steps", or under the title alone. */
export function numberedList(blocks: Block[], sections: DocumentSection[]): TaskSpan[] {
  const sectionAt = sectionAtEachBlock(blocks, sections);
  const items = blocks.flatMap(({ text }, start) => {
    const [, id, title] = /^(\d{1,3})[.)] +(\S.*)/.exec(text) ?? [];
    const section = sectionAt[start];
    return title && (!section || isWork(section)) ? [{ start, end: endOfItem(blocks, start), id, title }] : [];
  });
  const lists = [...groupBy(items, ({ start }) => sectionAt[start]).values()].filter(({ length }) => length > 1);
  return lists.find(([first]) => sectionAt[first!.start]) ?? lists[0] ?? [];
}
