// Reads a plan in Markdown: finds where its tasks lie, which are done, and what each waits for.
import { type Block, headingOf } from "./blocks.ts";
import { boxOf, checkboxTasks } from "./checkboxes.ts";
import { isTickedOff } from "./done_marks.ts";
import type { ForeignPlan, ForeignTask, TaskSpan } from "./foreign_plan.ts";
import { numberedHeadings } from "./headings.ts";
import { numberedOf } from "./numbering.ts";
import { passedOver } from "./passed_over.ts";
import { sectionsOf } from "./sections.ts";
import { statedNeeds } from "./stated_needs.ts";
import { namedHeadings, numberedList, numberedParagraphs } from "./unmarked_steps.ts";
import { CLOSING_CHAPTER, onlyBeginsAs } from "./words.ts";

export function readMarkdownPlan(blocks: Block[]): ForeignPlan {
  const spans = taskSpans(blocks);
  const background = [...spans, { start: blocks.length }].flatMap(({ start }, at) =>
    blocks.slice(spans[at - 1]?.end, start),
  );
  const progress = progressList(background);
  const tasks = spans.map((span) => taskOf(span, blocks.slice(span.start, span.end), progress));
  return { background, tasks, passedOver: passedOver(spans, blocks) };
}

/** From the surest sign of a task to the weakest. */
function taskSpans(blocks: Block[]): TaskSpan[] {
  const sections = sectionsOf(blocks);
  const readers = [
    () => holdingTheBoxes(withoutChapters(numberedHeadings(sections), blocks), blocks),
    () => holdingTheBoxes(numberedParagraphs(blocks, sections), blocks),
    () => checkboxTasks(blocks, sections),
    () => namedHeadings(sections),
    () => numberedList(blocks, sections),
    () => checkboxTasks(blocks, sections, /progress|checklist/i),
  ];
  for (const read of readers) {
    const spans = read();
    if (spans.length > 0) return spans;
  }
  return [];
}

function withoutChapters(spans: TaskSpan[], blocks: Block[]): TaskSpan[] {
  const isWork = ({ label, title, start, end }: TaskSpan): boolean =>
    label !== "" || !CLOSING_CHAPTER.test(title) || blocks.slice(start, end).some(boxOf);
  const first = spans.findIndex(isWork);
  const last = spans.findLastIndex(isWork);
  return spans.filter(
    (span, at) => isWork(span) || (first < at && at < last && onlyBeginsAs(CLOSING_CHAPTER, span.title)),
  );
}

/** Where boxes have ids, they are the work: a heading without any box is no task, and headings that miss most are none. */
function holdingTheBoxes(spans: TaskSpan[], blocks: Block[]): TaskSpan[] {
  const withIds = (some: Block[]): number => some.filter((block) => boxOf(block)?.id).length;
  const all = withIds(blocks);
  if (all === 0) return spans;
  const holding = spans.filter(({ start, end }) => blocks.slice(start, end).some(boxOf));
  const held = holding.reduce((sum, { start, end }) => sum + withIds(blocks.slice(start, end)), 0);
  return held * 2 >= all ? holding : [];
}

/** What boxes outside the tasks say of them, as in "- [x] (2026-03-02) Milestone 1: …". True where all are ticked. */
function progressList(background: Block[]): Map<string, boolean> {
  const progress = new Map<string, boolean>();
  for (const box of background.flatMap((block) => boxOf(block) ?? [])) {
    const named = numberedOf(box.text);
    const key = `${named?.label} ${named?.id}`;
    if (named?.label) progress.set(key, box.isTicked && progress.get(key) !== false);
  }
  return progress;
}

function taskOf({ title, id, label }: TaskSpan, body: Block[], progress: Map<string, boolean>): ForeignTask {
  const partIds = body
    .slice(1)
    .flatMap((block) => boxOf(block)?.id ?? numberedOf(headingOf(block)?.text ?? "")?.id ?? []);
  return {
    title,
    body,
    isDone: isTickedOff(body) || progress.get(`${label} ${id}`) === true,
    ids: [id ?? "", ...partIds],
    ...statedNeeds(body),
  };
}
