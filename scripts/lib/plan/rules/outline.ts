// Cuts a plan's Markdown into its title, its background and one section for each step.
// It is looser than CommonMark: people indent fences and headings by accident, and wrap steps in `<details>`.
import { oneLine } from "../../system/rules/text.ts";
import type { Problem } from "./problem.ts";

export interface PlanLine {
  number: number;
  text: string;
  /** Inside a fence or a comment, and so never structure. */
  code: boolean;
  /** Of a heading. */
  depth?: number;
}

/** A fence or an HTML comment, with its first and last line. */
export interface CodeBlock {
  /** The fence's own backticks or tildes. A comment has none. */
  fence: string | undefined;
  lines: PlanLine[];
  closed: boolean;
  /** The marks of the quote or the list item that a fence opens in. */
  container?: string;
}

export interface StepSection {
  id: number;
  title: string;
  heading: PlanLine;
  body: PlanLine[];
}

export interface Outline {
  title: string;
  lines: PlanLine[];
  /** The lines outside the steps, without the title. */
  background: PlanLine[];
  sections: StepSection[];
}

export const STEP = /^(?:[# ]*\[x\])?[^\p{L}\p{N}]{0,12}(?:step|task|ステップ) ?#?([0-9０-９]+)(.*)$/iu;
/** Between the id and the title. The dot of `.env` and the dashes of `--force` belong to the title. */
const SEPARATOR = /^(?:[ :：)\]—–―−]|(?<! )\.|\.(?![\w/])|-(?!-?\w)|-(?=\p{Lu}))+|^-(?!-)/u;

export function outline(texts: string[], firstLine: number, problems: Problem[]): Outline {
  const lines = readLines(texts, firstLine, problems);
  const found: Outline = { title: "", lines, background: [], sections: [] };
  let open: StepSection | undefined;
  for (const line of lines) {
    if (line.depth && line.depth <= (open?.heading.depth ?? 0)) open = undefined;
    const section = line.depth ? stepOpenedBy(line) : undefined;
    if (section) {
      open = section;
      found.sections.push(section);
    } else if (line.depth === 1 && !found.title && found.sections.length === 0) {
      found.title = headingText(line);
    } else {
      (open?.body ?? found.background).push(line);
    }
  }
  return found;
}

/** Version 0.1.0 saw no fence in a quote or after a bullet. A plan whose fences pair up only in that way still opens. */
function readLines(texts: string[], firstLine: number, problems: Problem[]): PlanLine[] {
  const { lines, blocks } = markLines(texts, firstLine);
  const swallowed = swallowedSteps(blocks);
  if (swallowed.length === 0) return lines;
  const asReleased = markLines(texts, firstLine, { inContainers: false });
  const didOpen = swallowedSteps(asReleased.blocks).length === 0;
  for (const found of swallowed) problems.push(didOpen ? { ...found, newInputOnly: true } : found);
  return didOpen ? asReleased.lines : lines;
}

export function headingText({ text }: PlanLine): string {
  const bare = oneLine(text).replace(/^#+ ?| #+$/g, "");
  return bare.replace(/^(\*\*|__)(.+?)\1/, "$2");
}

/** A step has a title, and a whole number as its id: `1.5`, `1a` and `1-2` are none. */
function stepOpenedBy(heading: PlanLine): StepSection | undefined {
  const [, digits, rest = ""] = STEP.exec(headingText(heading)) ?? [];
  if (digits === undefined || digits.length > 6 || /^(?:\.\d|[a-z]\b|[-–]\d)/i.test(rest)) return undefined;
  const title = rest.replace(SEPARATOR, "").replace(/^\*\*(.+)\*\*$/, "$1");
  return title ? { id: Number(digits.normalize("NFKC")), title, heading, body: [] } : undefined;
}

/** A fence left open hides the rest of the file, or pairs up with the next step's fence and hides what lies between. */
function swallowedSteps(blocks: CodeBlock[]): Problem[] {
  const problems: Problem[] = [];
  const anyOpen = blocks.some(({ closed }) => !closed);
  for (const { fence, lines } of blocks) {
    const step = lines.find(({ text }) => /^\s*#{1,6}\s/.test(text) && STEP.test(oneLine(text)));
    const reopens = lines.slice(1, -1).some(({ text }) => fence && /^(?:`+|~+)/.exec(text.trim())?.[0] === fence);
    if (!step || !(anyOpen || reopens)) continue;
    const cause = `this ${fence ? "code fence" : "comment"} is not closed, and swallows the step on line ${step.number}`;
    problems.push({ line: lines[0]?.number ?? 1, cause });
  }
  return problems;
}

export const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/gs;
const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const CONTAINER = /^(?:> *|[-*+] +|\d{1,3}[.)] +){1,4}/;
const HEADING = /^#{1,6}(?=[ \t]|$)/;
const UNDERLINE = /^(?:=+|-+)$/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})$/;

/** Marks each line as a heading, as code or as text. */
export function markLines(
  texts: string[],
  firstLine: number,
  { inContainers } = { inContainers: true },
): { lines: PlanLine[]; blocks: CodeBlock[] } {
  const lines: PlanLine[] = texts.map((text, index) => ({ number: firstLine + index, text, code: false }));
  const blocks: CodeBlock[] = [];
  let paragraph: PlanLine[] = [];
  for (const line of lines) {
    const text = line.text.replaceAll("\u00a0", " ").trim();
    const open = blocks.at(-1);
    const container = inContainers ? CONTAINER.exec(text)?.[0] : undefined;
    const fence = FENCE.exec(text.slice(container?.length))?.[0];
    const marks = /^ {4}|^\t/.test(line.text) ? undefined : HEADING.exec(text)?.[0];
    if (open && leavesContainer(open, line)) open.closed = true;
    if (open && !open.closed) {
      open.lines.push(line);
      open.closed = closes(open, text);
    } else if (fence || text.startsWith("<!--")) {
      blocks.push({ fence, lines: [line], closed: !fence && text.includes("-->"), container });
    } else if (marks) {
      line.depth = marks.length;
    } else if (paragraph.length > 0 && UNDERLINE.test(text)) {
      underline(paragraph, text);
    } else if (text !== "" && !RULE.test(text.replace(/[ \t]/g, ""))) {
      paragraph.push(line);
      continue;
    }
    paragraph = [];
  }
  for (const line of blocks.flatMap((block) => block.lines)) line.code = true;
  markLateComments(lines);
  return { lines, blocks };
}

function closes({ fence, container }: CodeBlock, text: string): boolean {
  if (!fence) return text.includes("-->");
  const marks = container ? text.replace(/^[> ]+/, "") : text;
  return marks.startsWith(fence) && /^(?:`+|~+)$/.test(marks);
}

function leavesContainer({ container, lines: [opening] }: CodeBlock, line: PlanLine): boolean {
  if (!container || !opening) return false;
  if (container.startsWith(">")) return !line.text.trimStart().startsWith(">");
  return line.text.trim() !== "" && indentOf(line) <= indentOf(opening);
}

/** A comment that opens in mid-line hides the lines below it, if it closes before a heading or a fence. */
function markLateComments(lines: PlanLine[]): void {
  let hidden: PlanLine[] | undefined;
  for (const line of lines) {
    if (line.code || line.depth) hidden = undefined;
    hidden?.push(line);
    if (hidden && line.text.includes("-->")) {
      for (const inside of hidden) inside.code = true;
      hidden = undefined;
    }
    const prose = line.code ? "" : line.text.replace(/`[^`]*`/g, "");
    if (prose.lastIndexOf("<!--") > prose.lastIndexOf("-->")) hidden ??= [];
  }
}

export function indentOf({ text }: PlanLine): number {
  return text.search(/\S/);
}

export function isTableRow({ text }: PlanLine): boolean {
  return text.trimStart().startsWith("|");
}

export function isListItem({ text }: PlanLine): boolean {
  return /^\s*(?:[-*+•–]|\d{1,3}[.)])\s/.test(text);
}

/** An underlined heading counts only when it is one line: a `---` below a list or a field is meant as a rule. */
function underline([line, ...more]: PlanLine[], marks: string): void {
  if (!line || more.length > 0 || /^\s*[-*+] |^[^:]*\*\*:/.test(line.text)) return;
  line.depth = marks.startsWith("=") ? 1 : 2;
}

export function textOfLines(lines: PlanLine[]): string {
  return lines
    .map(({ text }) => text)
    .join("\n")
    .trim();
}
