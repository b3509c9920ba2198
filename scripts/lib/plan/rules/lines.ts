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
}

const FENCE = /^(?:`{3,}(?=[^`]*$)|~{3,})/;
const HEADING = /^#{1,6}(?=[ \t]|$)/;
const UNDERLINE = /^(?:=+|-+)$/;
const RULE = /^(?:-{3,}|\*{3,}|_{3,})$/;

export function markLines(texts: string[], firstLine: number): { lines: PlanLine[]; blocks: CodeBlock[] } {
  const lines: PlanLine[] = texts.map((text, index) => ({ number: firstLine + index, text, code: false }));
  const blocks: CodeBlock[] = [];
  let paragraph: PlanLine[] = [];
  for (const line of lines) {
    const text = line.text.replaceAll("\u00a0", " ").trim();
    const open = blocks.at(-1);
    const fence = FENCE.exec(text)?.[0];
    const marks = /^ {4}|^\t/.test(line.text) ? undefined : HEADING.exec(text)?.[0];
    if (open && !open.closed) {
      open.lines.push(line);
      open.closed = open.fence ? closesFence(text, open.fence) : text.includes("-->");
    } else if (fence || text.startsWith("<!--")) {
      blocks.push({ fence, lines: [line], closed: !fence && text.includes("-->") });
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
  return { lines, blocks };
}

function closesFence(text: string, fence: string): boolean {
  return text.startsWith(fence) && /^(?:`+|~+)$/.test(text);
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
