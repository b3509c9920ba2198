// Reads a plan in Markdown: how far each task reaches, whether it is done, and what it waits for.
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { type Block, boxOf, headingOf, isBlank } from "./blocks.ts";
import type { ForeignPlan } from "./draft.ts";
import { ASIDE, findSteps, type Place, placesOf, STEP_WORD } from "./find_steps.ts";

/** At a heading's start or end, unlike those in "Move orders to DONE" and "Show a ✓". */
const DONE_HEADING =
  /^#+ +(?:\[[xX]\]|~~|\**[✅✔✓☑])|(?<! (?:a|the) )[✅✔✓☑](?!\ufe0f? (?![Dd]one|DONE|[Cc]omplete|COMPLETE)\p{L})|[:|—–-][ *]*(?:DONE|COMPLETED?)\W*$/u;
const DONE_REMARK = /[([](?:done|completed?|完了|已完成)[)\]]|^\W*status\W+(?:done|completed?)\W*$/i;
const NEEDS = /(?:^\W*|\()(?:depends on|dependenc(?:y|ies)|blocked by)\W*?[:| ][*_ |]*([^()|]*)/i;
const REFERENCE = new RegExp(`^(?:${STEP_WORD}s? )?#?`, "iu");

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
    return { title, id: start.id, body, isDone: isTickedOff(body) || isTickedIn(outside, start), needs: needsOf(body) };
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

/** From "**Depends on:** Tasks 1 and 2" or "(depends on T003)". What a task's own boxes wait for is not the task's. */
function needsOf(body: Block[]): string[] | undefined {
  const own = body.filter((block, at) => at === 0 || !(block.isCode || boxOf(block)));
  const lists = own.flatMap(({ text }) => NEEDS.exec(text)?.[1]?.replace(/[*_`]|\.\s*$/g, "") ?? []);
  if (lists.length !== 1) return undefined;
  if (/^(?:none|nothing)\s*$/i.test(lists[0]!)) return [];
  return lists[0]!.split(/,(?: and )?| and |[&+]/).map((item) => item.trim().replace(REFERENCE, "").toLowerCase());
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
