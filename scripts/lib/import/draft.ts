// Lays out a foreign plan as one of ours: the background first, then a step for each open task.
import { readFields } from "../plan/rules/fields.ts";
import { markLines, outline } from "../plan/rules/outline.ts";
import { parseNewPlan } from "../plan/rules/parse.ts";
import { type Problem, quoted } from "../plan/rules/problem.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { clip, neutralize, oneLine } from "../system/rules/text.ts";
import { groupBy } from "../toolchains/collections.ts";
import { asCode, type Block, blocksOf, boxOf, headingOf, indentOf, isBlank } from "./blocks.ts";

export interface ForeignTask {
  title: string;
  goal?: string;
  /** All of its own text, its first line included. */
  body: Block[];
  /** Ticked off or cancelled. */
  isDone: boolean;
  /** Only a list that is data has these two. What it calls the task, in lower case: "2", "2.1", "t004". */
  id?: string;
  /** The ids that it says it waits for. Undefined where it says nothing. */
  needs?: string[];
}

export interface ForeignPlan {
  title?: string;
  background: Block[];
  tasks: ForeignTask[];
  /** The titles of what is in the background and yet may be work. */
  passedOver: string[];
}

interface DraftBlock extends Block {
  /** We wrote it, and mean it as structure. */
  isOurs?: true;
}

const MAX_TITLE_LENGTH = 100;
/** Spec Kit's and Kiro's marks for parallel work and stories, and remarks on order and state. */
const TITLE_NOISE =
  /\[(?:P|US\d+)\]|\(P\)|\(depends on[^()]*\)|\(Priority: \w+\).*|\*\*|[\p{Extended_Pictographic}\ufe0f]/giu;

/** Taking one line out of the structure may change how its neighbours read, but that soon settles. */
const MAX_ROUNDS = 12;

export function draftOf(plan: ForeignPlan, origin: string | undefined): string {
  const dependencies = dependenciesOfSteps(plan.tasks);
  const done = plan.tasks
    .filter(({ isDone }) => isDone)
    .flatMap(({ goal, body }) =>
      paragraph([...underStep(body), ...(goal ? blocksOf(`- **description**: ${goal}`) : [])]),
    );
  const steps = plan.tasks
    .filter(({ isDone }) => !isDone)
    .flatMap((task, at) => {
      const { open, ticked } = withoutTicked(task.body);
      if (ticked.length > 0) done.push(ours(`Of the work in step ${at + 1}:`, ""), ...ticked, ours(""));
      return stepOf({ ...task, body: open }, at + 1, dependencies[at]!);
    });
  const names = plan.passedOver.map((title) => quoted(title)).join(", ");
  const note = `These parts of the source were kept as background. Make a step of any that is work: ${names}`;
  return withForeignTextAsText([
    ours(`# ${plan.title}`, ""),
    ...paragraph(plan.background),
    ...(origin ? [ours("## Source", ""), ...paragraph(blocksOf(origin))] : []),
    ...(names ? [ours("## In no step", ""), ...paragraph(blocksOf(note))] : []),
    ...(done.length > 0 ? [ours("## Already done", ""), ...done] : []),
    ...steps,
  ]);
}

function ours(...lines: string[]): DraftBlock {
  return { text: lines.join("\n"), isCode: false, isOurs: true };
}

/**
 * For each open task, the steps that it depends on. What a task states counts only if every part of it names one task.
 * Otherwise the task follows the one before it, and its own words stay in its text.
 */
function dependenciesOfSteps(tasks: ForeignTask[]): number[][] {
  const open = tasks.filter(({ isDone }) => !isDone);
  const byId = groupBy(tasks, ({ id }) => id);
  const named = (id: string): ForeignTask[] => {
    const found = byId.get(id) ?? byId.get(id.split(".")[0]) ?? []; // "2.3" is a part of task 2.
    return found.length === 1 ? found : [];
  };
  const stated = open
    .map(({ needs }) => needs?.map(named))
    .map((lists) => (lists?.every(({ length }) => length) ? lists.flat() : undefined));
  const links = stated.flatMap((needed = [], step) => needed.map((task) => [step, open.indexOf(task)] as const));
  const implied = stated.flatMap((needed, step) => (needed ? [] : [[step, step - 1] as const]));

  // A link that would close a circle is left out. Those to earlier steps go first, since they cannot.
  const dependencies = open.map(() => new Set<number>());
  for (const [step, needed] of [...links.filter(([from, to]) => to < from), ...links, ...implied]) {
    if (needed < 0) continue;
    const reached = new Set([needed]);
    for (const one of reached) for (const next of dependencies[one]!) reached.add(next);
    if (!reached.has(step)) dependencies[step]!.add(needed);
  }
  return dependencies.map((steps) => [...steps].map((step) => step + 1).sort((a, b) => a - b));
}

function stepOf({ title, goal, body }: ForeignTask, id: number, dependsOn: number[]): DraftBlock[] {
  const blocks: DraftBlock[] = underStep(body);
  const firstPart = blocks.findIndex((block, at) => at > 0 && boxOf(block) && /^\S/.test(block.text));
  const saysCriteria = blocks.slice(0, firstPart).some(({ text }) => /criteria/i.test(text));
  if (firstPart > 0 && !saysCriteria && !boxOf(blocks[0]!)) blocks.splice(firstPart, 0, ours("**Success criteria**:"));
  return [
    ours(`### Step ${id} — ${shortTitle(title)}`, `- **Depends on**: ${dependsOn.join(", ") || "none"}`),
    ...(goal ? blocksOf(`- **Goal**: ${goal}`) : []),
    ours(""),
    ...paragraph(blocks),
  ];
}

/** The task's whole first line stays in its text, so the title may be cut to what fits a commit's subject. */
function shortTitle(text: string): string {
  const plain = oneLine(text.slice(0, 1000).replace(TITLE_NOISE, "")).replace(/depends on/gi, "needs");
  const [sentence = ""] = plain.length > MAX_TITLE_LENGTH ? plain.split(/(?<=[\w`)]{3})[.;:] |。/) : [plain];
  const title = clip(sentence.replace(/^[\s:：.)\]—–―−-]+(?<=\s)|[\s:.#—–-]+$/g, ""), MAX_TITLE_LENGTH);
  return /[\p{L}\p{N}]/u.test(title) ? title : "Untitled";
}

/** The task's own heading is quoted, and those inside it go below ours. */
function underStep(body: Block[]): Block[] {
  const ownDepth = (body[0] && headingOf(body[0])?.depth) ?? 0;
  return body.map((block, at) => {
    const depth = headingOf(block)?.depth;
    if (depth === undefined) return block;
    const lower = Math.min(6, Math.max(depth, 3 + depth - ownDepth, 4));
    return { ...block, text: (at === 0 ? "> " : "#".repeat(lower - depth)) + block.text.trimStart() };
  });
}

/** Takes out each ticked box with what is indented under it, unless that holds an open box. */
function withoutTicked(body: Block[]): { open: Block[]; ticked: Block[] } {
  const ticked = new Set<Block>();
  for (const [at, box] of body.entries()) {
    if (!boxOf(box)?.isTicked) continue;
    const end = body.findIndex((block, index) => index > at && !isBlank(block) && indentOf(block) <= indentOf(box));
    const item = body.slice(at, end < 0 ? undefined : end);
    if (!item.some((block) => boxOf(block)?.isTicked === false)) for (const block of item) ticked.add(block);
  }
  return { open: body.filter((block) => !ticked.has(block)), ticked: [...ticked] };
}

/** Without blank lines at its start or in a row, and with one at its end. */
function paragraph(blocks: DraftBlock[]): DraftBlock[] {
  const all = [...blocks, ours("")];
  return all.filter((block, at) => !isBlank(block) || (at > 0 && !isBlank(all[at - 1]!)));
}

/**
 * A line such as "Check: every row is there" would be run as a command, and a heading such as "Step 2" would open a step.
 * So we ask our own plan reader which foreign lines it would take for structure or refuse, quote or fence those, and ask again.
 */
function withForeignTextAsText(laidOut: DraftBlock[]): string {
  let blocks = laidOut.map(withSafeLines);
  for (let round = 0; round < MAX_ROUNDS; round++) {
    const blockAt = blocks.flatMap((block) => block.text.split("\n").map(() => block));
    const misread = new Set(misreadLines(textOf(blocks), blockAt).map((number) => blockAt[number - 1]!));
    if (misread.size === 0) break;
    blocks = blocks.map((block) => (misread.has(block) ? asPlainText(block) : block));
  }
  return `${textOf(blocks).trimEnd()}\n`;
}

function textOf(blocks: Block[]): string {
  return blocks.map((block) => block.text).join("\n");
}

/** A `===` or `---` is kept from making a heading of the line above it. */
function withSafeLines(block: DraftBlock): DraftBlock {
  const text = neutralize(block.text);
  if (/^=+$/.test(text.trim())) return { ...block, text: `> ${text}` };
  return { ...block, text: /^-+$/.test(text.trim()) ? `\n${text}` : text };
}

function asPlainText(block: Block): Block {
  return /^\s*#/.test(block.text) ? { ...block, text: `> ${block.text}` } : asCode(block.text);
}

/** The numbers of the foreign lines that would be misread. Headings go first, since they decide where steps end. */
function misreadLines(text: string, blockAt: DraftBlock[]): number[] {
  const isForeign = (number: number): boolean => blockAt[number - 1]?.isOurs !== true;
  const lines = text.split("\n");
  const { sections } = outline(lines, 1, []);
  const firstStep = sections.find(({ heading }) => !isForeign(heading.number))?.heading.number ?? 0;
  const endingSteps = markLines(lines, 1).lines.filter(({ number, depth = 9 }) => number > firstStep && depth <= 3);
  const headings = [...sections.map(({ heading }) => heading), ...endingSteps].map(({ number }) => number);
  if (headings.some(isForeign)) return headings.filter(isForeign);

  // A task's own first goal and its files are what we would have written.
  const fields = sections
    .flatMap(({ body }) => readFields(body))
    .filter(({ kind }) => kind !== "goal" && kind !== "files");
  // Of our own "Depends on", the lines below count: one that starts with a number would continue it.
  const taken = fields.flatMap(({ line, below }) => (isForeign(line.number) ? [line] : below));
  const misread = taken.map(({ number }) => number).filter(isForeign);
  return misread.length > 0 ? misread : refusedLines(text).filter(isForeign);
}

function refusedLines(text: string): number[] {
  try {
    parseNewPlan(text);
    return [];
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return ((error.fields as { problems?: Problem[] }).problems ?? []).map(({ line }) => line);
  }
}
