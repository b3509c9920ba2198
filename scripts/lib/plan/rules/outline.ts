// Cuts a plan's Markdown into its title and one section per step.
import { fromMarkdown } from "mdast-util-from-markdown";
import { oneLine } from "../../system/rules/text.ts";
import { type PlanLine, problem } from "./problem.ts";

export interface StepSection {
  id: number;
  title: string;
  lines: [PlanLine, ...PlanLine[]];
}

interface Node {
  type: string;
  depth?: number;
  children?: Node[];
  position?: { start: { line: number }; end: { line: number } };
}

// Only blocks matter here, and these constructs are where a hostile line makes the parser slow.
const UNUSED =
  "attention autolink blockQuote codeText definition htmlText labelEnd labelStartImage labelStartLink list";
const OPTIONS = { extensions: [{ disable: { null: UNUSED.split(" ") } }] };

const STEP = /^(?:[# ]*\[x\])?[^\p{L}\p{N}]{0,12}(?:step|task|ステップ) ?#?([0-9０-９]+)(.*)$/iu;
const SPELLED = /^(?:step|task) (one|two|three|four|five|six|seven|eight|nine|ten|[a-z]|[ivx]+) ?(?:[:.)—–]|- )/i;
const FENCE = /^(?:`{3,}|~{3,})/;

export function outline(
  texts: string[],
  firstLine: number,
): { title: string; background: PlanLine[]; sections: StepSection[] } {
  const lines: PlanLine[] = texts.map((text, index) => ({ number: firstLine + index, text, code: false }));
  const blocks: Node[] = fromMarkdown(texts.map(asBlock).join("\n"), OPTIONS).children;
  const linesOf = ({ position }: Node): PlanLine[] => lines.slice((position?.start.line ?? 1) - 1, position?.end.line);
  const hidden = blocks.filter(({ type }) => type === "code" || type === "html").map(linesOf);
  for (const line of hidden.flat()) line.code = true;
  refuseSwallowedSteps(hidden);

  const sections: StepSection[] = [];
  const background: PlanLine[] = [];
  let title = "";
  let open: { section: StepSection; depth: number } | undefined;
  const depths = new Map(blocks.filter((node) => node.depth).map((node) => [headingLine(linesOf(node)), node.depth]));
  for (const line of lines) {
    const depth = depths.get(line);
    const section = depth ? openStep(line, open && depth > open.depth ? open.section.id : undefined) : undefined;
    if (!depth) refuseNearHeading(line, lines.slice(line.number - firstLine + 1, line.number - firstLine + 3));
    if (section && depth) {
      sections.push(section);
      open = { section, depth };
      continue;
    }
    if (depth === 1 && sections.length === 0 && !title) {
      title = headingText(line);
      continue;
    }
    if (depth && open && depth <= open.depth) open = undefined;
    (open?.section.lines ?? background).push(line);
  }
  return { title, background, sections };
}

/** People indent fences under list items and headings by accident, and wrap steps in `<details>`: all stay structure. */
function asBlock(text: string): string {
  const line = text.replaceAll("\u00a0", " ").trimStart();
  if (line.startsWith("<") && !line.startsWith("<!--")) return `x${line}`;
  return /^ {4}|^\t/.test(text) && line.startsWith("#") ? `x${line}` : line;
}

/** An underlined heading counts only when it is one line: a `---` below a list is a rule. */
function headingLine(lines: PlanLine[]): PlanLine | undefined {
  const [first] = lines;
  return lines.length === 1 || (lines.length === 2 && !/^\s*[-*+] |^[^:]*\*\*:/.test(first?.text ?? ""))
    ? first
    : undefined;
}

function headingText({ text }: PlanLine): string {
  const bare = oneLine(text).replace(/^#+ ?| #+$/g, "");
  return bare.replace(/^(\*\*|__)(.+?)\1/, "$2");
}

function openStep(line: PlanLine, inside: number | undefined): StepSection | undefined {
  const [, digits, rest = ""] = STEP.exec(headingText(line)) ?? [];
  const [, word] = SPELLED.exec(headingText(line)) ?? [];
  if (word && inside === undefined) throw problem(line.number, `a step's id must be a whole number, got "${word}"`);
  if (digits === undefined) return undefined;
  const id = Number(digits.normalize("NFKC"));
  if (/^(?:\.\d|[a-z]\b|[-–]\d)/i.test(rest)) {
    if (inside === id) return undefined;
    throw problem(line.number, `a step's id must be a whole number, got "${digits}${rest.split(/[\s:]/)[0]}"`);
  }
  if (digits.length > 6) throw problem(line.number, `a step's id must have at most 6 digits, got ${digits}`);
  const title = rest.replace(/^(?:[ :：.)\]—–―−]|-(?!-?\w)|-(?=\p{Lu}))+|^-(?!-)/u, "").replace(/^\*\*(.+)\*\*$/, "$1");
  if (!title) throw problem(line.number, `step ${id} has no title; write "### Step ${id} — <title>"`);
  return { id, title, lines: [line] };
}

function isStepHeading({ text }: PlanLine): boolean {
  return /^#{1,6}\s/.test(text.trimStart()) && STEP.test(oneLine(text));
}

function refuseNearHeading(line: PlanLine, below: PlanLine[]): void {
  const text = line.text.trim();
  if (line.code || !STEP.test(oneLine(text))) return;
  const hasGoal = /^\W*goal\W*:/i.test(below.find((next) => next.text.trim())?.text ?? "");
  if (!hasGoal && !/^(?:#|\*\*[^*]+\*\*$)/.test(text)) return;
  throw problem(line.number, `"${text}" looks like a step but is not a heading; start the line with "### "`);
}

/** A fence left open hides the rest of the file, or pairs up with the next step's fence and hides what lies between. */
function refuseSwallowedSteps(blocks: PlanLine[][]): void {
  const markOf = (line: PlanLine | undefined): string | undefined => FENCE.exec(line?.text.trim() ?? "")?.[0];
  const isClosed = (block: PlanLine[]): boolean => {
    const mark = markOf(block[0]);
    const last = block.at(-1)?.text.trim() ?? "";
    return mark ? block.length > 1 && last.startsWith(mark) && /^[`~]+$/.test(last) : last.includes("-->");
  };
  const anyOpen = !blocks.every(isClosed);
  for (const block of blocks) {
    const step = block.find(isStepHeading);
    const mark = markOf(block[0]);
    const reopens = mark !== undefined && block.slice(1, -1).some((line) => markOf(line) === mark);
    if (!step || !(anyOpen || reopens)) continue;
    const what = mark ? "code fence" : "comment";
    throw problem(block[0]?.number ?? 1, `this ${what} is not closed, and swallows the step on line ${step.number}`);
  }
}
