// Reads a plan in Markdown: finds where its tasks lie, which are done, and what each waits for.
import { type Block, headingOf } from "./blocks.ts";
import { boxOf, checkboxTasks } from "./checkboxes.ts";
import type { ForeignPlan, ForeignTask, TaskSpan } from "./foreign_plan.ts";
import { numberedHeadings } from "./headings.ts";
import { numberedOf } from "./numbering.ts";
import { sectionsOf } from "./sections.ts";
import { statedNeeds } from "./stated_needs.ts";
import { namedHeadings, numberedList, numberedParagraphs } from "./unmarked_steps.ts";
import { CLOSING_CHAPTER } from "./words.ts";

const DONE_MARK =
  /[✅✔✓☑]|^#+ +(?:\[[xX]\]|~~)|\b(?:DONE|COMPLETED?)\W*$|[([]\s*(?:[Dd]one|[Cc]ompleted?|完了|已完成)\s*[)\]]/u;
const DONE_STATUS = /^\W{0,6}status\W{1,8}(?:done|completed?)\W{0,4}$/i;

export function readMarkdownPlan(blocks: Block[]): ForeignPlan {
  const spans = taskSpans(blocks);
  const background = [...spans, { start: blocks.length }].flatMap(({ start }, at) =>
    blocks.slice(spans[at - 1]?.end, start),
  );
  const progress = progressList(background);
  return { background, tasks: spans.map((span) => taskOf(span, blocks.slice(span.start, span.end), progress)) };
}

/** From the surest sign of a task to the weakest. */
function taskSpans(blocks: Block[]): TaskSpan[] {
  const sections = sectionsOf(blocks);
  const isNoChapter = ({ label, title, start, end }: TaskSpan): boolean =>
    label !== "" || !CLOSING_CHAPTER.test(title) || blocks.slice(start, end).some(boxOf);
  const readers = [
    () => holdingTheBoxes(numberedHeadings(sections).filter(isNoChapter), blocks),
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

function isTickedOff(body: Block[]): boolean {
  const first = body[0]!;
  const own = boxOf(first);
  if (own) return own.isTicked;
  const boxes = body.flatMap((block) => boxOf(block) ?? []).filter((box) => box.isTicked || !box.isOptional);
  // Where all boxes are open, a ✅ in the heading is only decoration.
  if (boxes.length > 0 && boxes.every((box) => !box.isTicked) && /[✅✔✓☑]\W*$/u.test(first.text)) return false;
  if (DONE_MARK.test(first.text.slice(0, 300)) || body.slice(1, 6).some(({ text }) => DONE_STATUS.test(text))) {
    return true;
  }
  return boxes.length > 0 && boxes.every((box) => box.isTicked);
}
