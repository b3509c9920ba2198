// The reader of numbered headings: plan mode, superpowers, ExecPlans, and the phases of Spec Kit and OpenSpec.
// A document numbers many things, so each series of like headings is ranked by how surely it is the work.
import { groupBy } from "../toolchains/collections.ts";
import type { TaskSpan } from "./foreign_plan.ts";
import { type Numbered, numberedOf, withoutMarks } from "./numbering.ts";
import { type DocumentSection, lineageOf } from "./sections.ts";
import { OTHER_NUMBERED, OTHER_SECTION, STEP_WORD, WORK_SECTION } from "./words.ts";

type NumberedSection = DocumentSection & Numbered;
/** Headings of one depth with one label, such as every `### Task N`. */
type Series = NumberedSection[];

/** Each is compared with every other. A real plan has a handful. */
const MAX_SERIES = 50;

export function numberedHeadings(sections: DocumentSection[]): TaskSpan[] {
  const numbered = sections.flatMap((section) => {
    const parts = numberedOf(section.text);
    return parts && !OTHER_NUMBERED.test(parts.label) && !isUnderOtherSection(section)
      ? [{ ...section, ...parts }]
      : [];
  });
  // "Fix 1" and "Change 2" may take turns in one list.
  const seriesKey = ({ depth, label }: NumberedSection): string =>
    `${depth} ${/^(?:fix|change|action)$/.test(label) ? "fix" : label}`;
  const candidates = [...groupBy(numbered, seriesKey).values()].map(withoutSideLists);
  const all = candidates.filter((series) => rankOf(series) > 0).slice(0, MAX_SERIES);
  const outermost = all.filter((series) => !all.some((other) => holds(other, series)));
  const [best] = outermost.toSorted((a, b) => rankOf(b) - rankOf(a));
  if (!best) return [];
  const steps = bestGrain(best, all);
  const others = [...phasesWithoutTasks(best, steps), ...finalStep(steps, sections)];
  return [...steps, ...others].toSorted((a, b) => a.start - b.start);
}

/** Where the tasks of the phases are the steps, a phase that has none is a step itself. Its number is not a task's. */
function phasesWithoutTasks(phases: Series, steps: Series): TaskSpan[] {
  if (phases === steps || !STEP_WORD.test(phases[0]!.label)) return [];
  const taken = new Set(steps.flatMap((step) => lineageOf(step).map(({ start }) => start)));
  const stepStarts = new Set(steps.map(({ start }) => start));
  const isApart = (phase: NumberedSection): boolean =>
    !taken.has(phase.start) && !lineageOf(phase).some(({ start }) => stepStarts.has(start));
  return phases.filter(isApart).map(({ start, end, title }) => ({ start, end, title }));
}

/** "Final step: clean up", straight after the last numbered one. */
function finalStep(steps: Series, sections: DocumentSection[]): TaskSpan[] {
  const last = steps.at(-1)!;
  const next = sections.find(({ start, depth }) => start === last.end && depth === last.depth);
  const text = withoutMarks(next?.text ?? "");
  const [, word = "", title] = /^(?:final|last) (\p{L}+)[\s:：.—–-]*(.*)/iu.exec(text) ?? [];
  const isStep = next && word !== "" && word.toLowerCase() === (last.label || "step");
  return isStep ? [{ start: next.start, end: next.end, title: title || text }] : [];
}

function isUnderOtherSection({ parent }: DocumentSection): boolean {
  return parent !== undefined && OTHER_SECTION.test(parent.text) && !/implementation|plan of/i.test(parent.text);
}

function isUnderWork({ parent }: DocumentSection): boolean {
  return lineageOf(parent).some(({ text }) => WORK_SECTION.test(text));
}

/** Where some bare numbers stand under "Changes", others count only if their numbers run on from those. */
function withoutSideLists(series: Series): Series {
  if (series[0]!.label !== "" || !series.some(isUnderWork)) return series;
  const kept: Series = [];
  for (const section of series) {
    const runsOn = Number(section.id) === Number(kept.at(-1)?.id) + 1;
    if (isUnderWork(section) || runsOn) kept.push(section);
  }
  return kept;
}

/** Zero for a series that is no work. */
function rankOf(series: Series): number {
  const { label, title } = series[0]!;
  if (STEP_WORD.test(label)) return series.length > 1 ? 5 : 3;
  // "1. Overview", "2. Goals", "3. Design" are the chapters of a document.
  const chapters = series.filter((section) => OTHER_SECTION.test(section.title));
  if (chapters.length > 1 && chapters[0] === series[0]) return 0;
  if (series.length === 1) return label === "" && (WORK_SECTION.test(title) || isUnderWork(series[0]!)) ? 1 : 0;
  return series.some(isUnderWork) ? 4 : 2;
}

function holds(outer: Series, inner: Series): boolean {
  const { start } = inner[0]!;
  return outer.some((section) => section.start < start && start < section.end);
}

/**
 * The outer series is the steps, since its parts seldom pass the gates alone. But a lone heading groups nothing,
 * whole-numbered tasks under chunks or phases are made to be committed one by one, and a named step beats a chapter.
 */
function bestGrain(outer: Series, all: Series[]): Series {
  const isBetter = (inner: Series): boolean => {
    if (inner.length < 2 || !holds(outer, inner)) return false;
    const ids = inner.map(({ id }) => id);
    const isOneList = new Set(ids).size === ids.length && ids.every((id) => /^\d+[a-z]?$/.test(id));
    const isTasks = inner[0]!.label === "task" && outer[0]!.label !== "task";
    const isInChapter =
      outer[0]!.label === "" &&
      STEP_WORD.test(inner[0]!.label) &&
      inner.every(({ parent }) => parent === inner[0]!.parent);
    return (outer.length === 1 && !STEP_WORD.test(outer[0]!.label)) || (isOneList && (isTasks || isInChapter));
  };
  const inner = all.find(isBetter);
  return inner ? bestGrain(inner, all) : outer;
}
