// Marks each line of a plan as a heading, as code or as text, in one pass.
// It is looser than CommonMark: people indent fences and headings by accident, and wrap steps in `<details>`.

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

const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const CONTAINER = /^(?:> *|[-*+] +|\d{1,3}[.)] +){1,4}/;
const HEADING = /^#{1,6}(?=[ \t]|$)/;
const UNDERLINE = /^(?:=+|-+)$/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})$/;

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
