// Finds the sections of a Markdown plan that are in no task, and yet may be work.
import type { Block } from "./blocks.ts";
import { boxOf } from "./checkboxes.ts";
import type { TaskSpan } from "./foreign_plan.ts";
import { numberedOf } from "./numbering.ts";
import { type DocumentSection, sectionsOf } from "./sections.ts";
import { CLOSING_CHAPTER, onlyBeginsAs, OTHER_SECTION } from "./words.ts";

/** The headings of those that lie between two tasks, or that look like one. */
export function passedOver(spans: TaskSpan[], blocks: Block[]): string[] {
  const sectionAt = new Map(sectionsOf(blocks).map((section) => [section.start, section]));
  return [...spans, { start: blocks.length }].flatMap(({ start }, at) => {
    const isBetween = at > 0 && at < spans.length;
    return outermostIn(sectionAt, spans[at - 1]?.end ?? 0, start)
      .filter((section) => isBetween || looksLikeTask(section, blocks))
      .map(({ text }) => text);
  });
}

/** A heading that groups tasks ends beyond `to`, and so is not among them. */
function outermostIn(sectionAt: Map<number, DocumentSection>, from: number, to: number): DocumentSection[] {
  const found: DocumentSection[] = [];
  for (let at = from; at < to; at++) {
    const section = sectionAt.get(at);
    if (section && section.end <= to && at >= (found.at(-1)?.end ?? 0)) found.push(section);
  }
  return found;
}

function looksLikeTask({ text, start, end }: DocumentSection, blocks: Block[]): boolean {
  const numbered = numberedOf(text);
  const title = numbered?.title ?? text;
  if ([OTHER_SECTION, CLOSING_CHAPTER].some((topic) => topic.test(title) && !onlyBeginsAs(topic, title))) return false;
  return numbered !== undefined || blocks.slice(start, end).some((block) => boxOf(block)?.isTicked === false);
}
