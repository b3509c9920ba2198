// The sections of a foreign document: each heading, what it holds, and what it lies under.
import { type Block, headingOf } from "./blocks.ts";

export interface DocumentSection {
  start: number;
  /** One past its last block, subsections included. */
  end: number;
  depth: number;
  text: string;
  /** Never the document's title. */
  parent?: DocumentSection;
}

/** Without the title, which is a first heading that no other heading equals in depth. */
export function sectionsOf(blocks: Block[]): DocumentSection[] {
  const headings = blocks.flatMap((block, start) => {
    const heading = headingOf(block);
    return heading ? [{ ...heading, start, end: blocks.length }] : [];
  });
  const [first, ...others] = headings;
  const hasTitle = first?.depth === 1 && others.every(({ depth }) => depth > 1);
  const sections: DocumentSection[] = hasTitle ? others : headings;
  const open: DocumentSection[] = [];
  for (const section of sections) {
    while (open.length > 0 && open.at(-1)!.depth >= section.depth) open.pop()!.end = section.start;
    section.parent = open.at(-1);
    open.push(section);
  }
  return sections;
}

/** For each block, the innermost section that holds it. */
export function sectionAtEachBlock(blocks: Block[], sections: DocumentSection[]): (DocumentSection | undefined)[] {
  const starting = new Map(sections.map((section) => [section.start, section]));
  let current: DocumentSection | undefined;
  return blocks.map((_, at) => (current = starting.get(at) ?? current));
}

/** The section and those around it, outermost first. */
export function lineageOf(section: DocumentSection | undefined): DocumentSection[] {
  return section ? [...lineageOf(section.parent), section] : [];
}
