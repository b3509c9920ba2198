// Reads a plan in Markdown: where each task begins, how far it reaches, and whether it is done.
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { groupBy } from "../toolchains/collections.ts";
import { type Block, boxOf, headingOf, indentOf, isBlank } from "./blocks.ts";
import type { ForeignPlan } from "./draft.ts";

/** At a heading's start or end, unlike those in "Move orders to DONE" and "Show a ✓". */
const DONE_HEADING =
  /^#+ +(?:\[[xX]\]|~~|\**[✅✔✓☑])|(?<! (?:a|the) )[✅✔✓☑](?!\ufe0f? (?![Dd]one|DONE|[Cc]omplete|COMPLETE)\p{L})|[:|—–-][ *]*(?:DONE|COMPLETED?)\W*$/u;
const DONE_REMARK = /[([](?:done|completed?|完了|已完成)[)\]]|^\W*status\W+(?:done|completed?)\W*$/i;

/** `stepsAt` names the lines at which the tasks begin, in place of the patterns. */
export function readMarkdownPlan(blocks: Block[], stepsAt?: number[]): ForeignPlan {
  const places = placesOf(blocks);
  const starts = stepsAt ? namedPlaces(places, stepsAt) : findSteps(places);
  const headings = places.filter(({ depth }) => depth);
  const spans = starts.map((start, index) => {
    const next = starts[index + 1]?.at;
    // Between two named lines, an unnamed heading of the same rank is merged into the step above it.
    const endingDepth = (start.depth ?? 7) - (stepsAt && next !== undefined ? 1 : 0);
    const ending = headings.find(({ at, depth }) => at > start.at && depth! <= endingDepth)?.at;
    return { start, end: Math.min(next ?? blocks.length, ending ?? blocks.length) };
  });
  const inTasks = new Set(spans.flatMap(({ start, end }) => blocks.slice(start.at, end)));
  const outside = places.filter(({ block }) => !inTasks.has(block));
  const tasks = spans.map(({ start, end }) => {
    const body = blocks.slice(start.at, end);
    // In "Milestone 1 adds the table", the rest is no title by itself.
    const title = start.label && !start.depth && /^\p{Ll}/u.test(start.title) ? start.block.text : start.title;
    return { title, body, isDone: isTickedOff(body) || isTickedIn(outside, start) };
  });
  return { background: blocks.filter((block) => !inTasks.has(block)), tasks, passedOver: passedOver(outside, starts) };
}

function namedPlaces(places: Place[], lines: number[]): Place[] {
  const named = places.filter(({ block }) => lines.includes(block.line!));
  const missing = lines.find((line) => !named.some(({ block }) => block.line === line));
  if (missing === undefined) return named;
  const cause = "it is blank, in a code fence, a comment or the front matter, or past the end";
  throw new CliError(EXIT.usage, `Cannot import: no step can begin on line ${missing}, since ${cause}`);
}

/** In doubt a task is open: a needless step is soon seen, and a missing one is not. */
function isTickedOff([first, ...rest]: Block[]): boolean {
  const prose = [first!, ...rest.filter((block) => !isBlank(block))];
  const boxes = prose.flatMap((block, at) => {
    const box = boxOf(block);
    return box && !(box.isOptional && at > 0) ? { ...box, above: prose[at - 1]?.text ?? "" } : [];
  });
  if (boxes.some(({ isTicked }) => !isTicked)) return false;
  const lastList = boxes.findLast(({ above }) => !boxOf({ text: above, isCode: false }));
  if (lastList && !/^\W*(?:pre-?requisites?|preconditions?)\W*$/i.test(lastList.above)) return true;

  const ownDepth = headingOf(first!)?.depth ?? 0;
  if (rest.some((block) => (headingOf(block)?.depth ?? 7) <= ownDepth)) return false; // The mark is for one part only.
  return DONE_HEADING.test(first!.text) || prose.slice(0, 2).some(({ text }) => DONE_REMARK.test(text));
}

/** An ExecPlan ticks its work off in a list of its own: "- [x] (2026-03-02) Milestone 1: …". */
function isTickedIn(outside: Place[], task: Place): boolean {
  const named = outside.filter(({ label, id }) => label && label === task.label && id === task.id);
  const boxes = named.flatMap(({ block }) => boxOf(block) ?? []);
  return boxes.length > 0 && boxes.every(({ isTicked }) => isTicked);
}

/** The outermost sections that are in no task and yet may be work: between two tasks, numbered, or with an open box. */
function passedOver(outside: Place[], starts: Place[]): string[] {
  const holders = new Set(starts.flatMap(({ under }) => under));
  const withOpenBox = new Set(
    outside.filter(({ block }) => boxOf(block)?.isTicked === false).flatMap(({ under }) => under),
  );
  const sections = outside.filter(
    (place) => place.depth && !holders.has(place) && place.under.every((above) => holders.has(above)),
  );
  const mayBeWork = (section: Place): boolean => {
    const isBetween = section.at > (starts[0]?.at ?? Infinity) && section.at < starts.at(-1)!.at;
    return isBetween || (!ASIDE.test(section.title) && (section.id !== undefined || withOpenBox.has(section)));
  };
  return sections.filter(mayBeWork).map(({ block }) => headingOf(block)!.text);
}

// Below: where the steps begin, by a few patterns, from the surest to the weakest.
// They suit nine plans in ten. For the tenth the caller names the lines, so a miss is no reason for another pattern.

/** A line of prose, and where it stands. */
interface Place {
  /** Its index among the blocks. */
  at: number;
  block: Block;
  /** Of a heading. */
  depth?: number;
  /** The headings above it, innermost first, without the document's title. */
  under: Place[];
  /** The word before its number in lower case, as in "Phase 2". Empty for a bare number. */
  label?: string;
  id?: string;
  /** Without its marks and its number. */
  title: string;
}

/** A pattern for any of the words. An underscore stands for a space. */
function anyOf(words: string): string {
  return `(?:${words.trim().split(/\s+/).join("|").replaceAll("_", " ")})`;
}

const STEP_WORD = anyOf(`step task phase milestone stage part chunk slice wave sprint workstream commit pr fix
  action change etapa [eé]tape paso passo schritt fase tarea tarefa tâche aufgabe этап шаг задача фаза
  ステップ フェーズ タスク 阶段 階段 步骤 步驟 任务 任務 단계 작업`);

const WORK_WORD = anyOf(`implement changes steps tasks phases milestones plan\\b edits to-?dos?\\b work\\b fixes actions
  execution 実装 手順 変更内容 实施 实现 實作 步骤 任务 구현 작업 cambios mudanças pasos umsetzung schritte étapes`);
/** A heading under which the work is listed. */
const WORK = new RegExp(WORK_WORD, "i");

const TOPIC = anyOf(`context background overview summary problems? goals? non-goals? purpose root_cause findings?
  analysis current_state options? alternatives? approach(?=_\\d) decisions? questions? risks? assumptions
  constraints requirements prerequisites verification validation acceptance success definition_of_done
  test(?:ing)?_(?:plan|strategy|checklist) dependencies notes? references appendix progress surprises rollback
  out_of_scope future examples? scenarios? timeline conclusion next_steps contexto verificación verificação 設計判断 背景
  概要 検証 対象外 验证 验收 风险 검증 배경`);
const BEFORE_TOPIC = anyOf("key open manual technical design final");
const AFTER_TOPIC = anyOf("and analysis checklist criteria log metrics plan statement steps strategy");
/** A heading over the talk around the work. "Risks and limits" is one, but "Background jobs" is a thing to build. */
const ASIDE = new RegExp(`^(?:${BEFORE_TOPIC} )?${TOPIC}(?: ${AFTER_TOPIC}\\b| ?[^\\p{L} ]|$)`, "iu");

const NUMBER = String.raw`\d{1,3}(?:[.-]\d{1,3}){0,3}[a-z]?`;
const LETTER = String.raw`(?<= )(?:[a-z]\d?|[ivx]+)(?= ?[^\w ]|$)`;
const CJK_NUMBER = "[一二三四五六七八九十]+";
const NUMBERINGS = [
  new RegExp(`^(?<label>${STEP_WORD}) ?#?(?<id>${NUMBER}|${LETTER}|${CJK_NUMBER})(?!\\w)`, "iu"), // Phase 2, Part B
  new RegExp(`^(?<id>final|last) (?<label>${STEP_WORD})(?!\\w)`, "iu"),
  new RegExp(`^第? ?(?<id>\\d+|${CJK_NUMBER}) ?(?<label>阶段|階段|步|部分|단계)`),
  new RegExp(`^(?!\\d+ [a-z])(?<id>(?:[A-Z]{1,4}-?)?${NUMBER}|[A-Z](?=[.)] ))[:：.)、* ](?!\\d)`), // 3. or T004, not "18 tests"
  new RegExp(`^\\p{L}{2,20} ?(?<id>${NUMBER}) ?[:：—–]`, "u"), // "Vaihe 1:", in any other language
];

/** Takes apart a numbered title. */
export function numberedOf(text: string): Pick<Place, "label" | "id" | "title"> {
  const match = NUMBERINGS.map((form) => form.exec(text)).find(Boolean);
  if (!match || ASIDE.test(text)) return { title: text };
  const title = text.slice(match[0].length).replace(/^(?:[\s:：.—–]|- )+/, "");
  const { label = "", id = "" } = match.groups!;
  return { label: label.toLowerCase(), id: id.toLowerCase(), title: title || text };
}

function placesOf(blocks: Block[]): Place[] {
  const depths = blocks.flatMap((block) => headingOf(block)?.depth ?? []);
  const hasTitle = depths.lastIndexOf(1) === 0;
  let open: Place[] = [];
  return blocks.flatMap((block, at) => {
    if (block.isCode || block.text.trim() === "") return [];
    const heading = headingOf(block);
    const text = heading?.text ?? boxOf(block)?.text ?? block.text.replace(/^\s*[-*+] /, "");
    // Without bold marks, and without a box, an emoji or an ExecPlan's date at its start.
    const plain = text.replaceAll("**", "").replace(/^(?:\[.\]|~~|\(\d{4}-[^()]*\)|[\p{So}\p{Mn}\u200d\s])+/u, "");
    const under = open.filter(({ depth }) => !heading || depth! < heading.depth);
    const place = { at, block, depth: heading?.depth, under, ...numberedOf(plain.trim()) };
    if (heading && !(hasTitle && heading.depth === 1)) open = [place, ...under];
    return place;
  });
}

function findSteps(all: Place[]): Place[] {
  const places = all.filter(({ under: [heading] }) => !heading || !ASIDE.test(heading.title) || heading.id);
  const headings = places.filter(({ depth }) => depth);
  const prose = places.filter(({ depth, block }) => !depth && !boxOf(block) && /^(?![-*+] )\S/.test(block.text));
  const numberedItems = prose.filter(({ block }) => /^\d+[.)] /.test(block.text));
  const found = [
    namedSteps(headings),
    numberedHeadings(headings, all),
    longestList(prose.filter(({ label }) => label)), // Paragraphs that open with "Milestone 1".
    boxes(places),
    longestList(headings.filter((heading) => isUnderWork(heading) && !ASIDE.test(heading.title))),
    longestList(numberedItems.filter((item) => isUnderWork(item) || item.under.length === 0)),
    headings.filter(({ label, depth }) => label && depth! > 1), // A plan of one step.
  ];
  return found.find((steps) => steps.length > 0) ?? [];
}

function isUnderWork({ under: [heading] }: Place): boolean {
  return heading !== undefined && WORK.test(heading.title);
}

/** Of the places that share a heading. One alone is no list. */
function longestList(places: Place[]): Place[] {
  return longest(places, ({ under: [heading] }) => heading);
}

function longest(places: Place[], keyOf: (place: Place) => unknown): Place[] {
  const lists = [...groupBy(places, keyOf).values()].filter(({ length }) => length > 1);
  return lists.toSorted((a, b) => b.length - a.length)[0] ?? [];
}

/** Those that lie in none of the others. A step's parts seldom pass the gates alone. */
function outermost(headings: Place[]): Place[] {
  const all = new Set(headings);
  return headings.filter(({ under }) => !under.some((heading) => all.has(heading)));
}

/** "Step 1", "Phase 2". */
function namedSteps(headings: Place[]): Place[] {
  const named = headings.filter(({ label }) => label);
  const steps = longest(outermost(named), ({ depth, label }) => `${depth} ${label}`);

  // Tasks that are counted through all the phases are made to be committed one by one. A phase without any is a step too.
  const tasks = named.filter(({ label }) => label === "task");
  const taskIds = new Set(tasks.map(({ id }) => id!).filter((id) => /^\d+[a-z]?$/.test(id)));
  if (tasks.length < 2 || taskIds.size < tasks.length) return steps;
  const holders = new Set(tasks.flatMap(({ under }) => under));
  return outermost(named.filter((place) => tasks.includes(place) || (steps.includes(place) && !holders.has(place))));
}

/** "1. Storage". A document may number all of its chapters, so those under a heading such as "Changes" go first. */
function numberedHeadings(headings: Place[], all: Place[]): Place[] {
  const withBoxes = new Set(all.filter(({ block }) => boxOf(block)).flatMap(({ under }) => under));
  const numbered = headings.filter((place) => place.label === "" && (withBoxes.has(place) || !ASIDE.test(place.title)));
  const top = outermost(numbered);
  return longest(top.some(isUnderWork) ? top.filter(isUnderWork) : top, ({ depth }) => depth);
}

/** Kiro's numbered parents; else the headings that divide the boxes between them; else each box. */
function boxes(places: Place[]): Place[] {
  const all = places.filter(({ block }) => boxOf(block)?.text);
  const parents: Place[] = [];
  for (const box of all) {
    const last = parents.at(-1);
    const isBelow = last && (indentOf(box.block) > indentOf(last.block) || box.id?.startsWith(`${last.id}.`));
    if (!isBelow || last.under[0] !== box.under[0]) parents.push(box);
  }
  if (parents.length < all.length && parents.some(({ id }) => id)) return parents;
  for (let level = 1; parents.length > 0 && parents.every(({ under }) => under.length >= level); level++) {
    const groups = new Set(parents.map(({ under }) => under.at(-level)!));
    if (groups.size > 1) return [...groups];
  }
  return parents;
}
