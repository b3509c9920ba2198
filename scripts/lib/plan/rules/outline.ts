// Cuts a plan's Markdown into its title, its background and one section for each step.
import { oneLine } from "../../system/rules/text.ts";
import { type CodeBlock, markLines, type PlanLine } from "./lines.ts";
import { type Problem, quoted } from "./problem.ts";

export interface StepSection {
  id: number;
  title: string;
  heading: PlanLine;
  body: PlanLine[];
}

export interface Outline {
  title: string;
  /** The lines outside the steps, without the title. */
  background: PlanLine[];
  sections: StepSection[];
}

const STEP = /^(?:[# ]*\[x\])?[^\p{L}\p{N}]{0,12}(?:step|task|ステップ) ?#?([0-9０-９]+)(.*)$/iu;
const SPELLED = /^(?:step|task) (one|two|three|four|five|six|seven|eight|nine|ten|[a-z]|[ivx]+) ?(?:[:.)—–]|- )/i;
/** Between the id and the title. The dot of `.env` and the dashes of `--force` belong to the title. */
const SEPARATOR = /^(?:[ :：)\]—–―−]|(?<! )\.|\.(?![\w/])|-(?!-?\w)|-(?=\p{Lu}))+|^-(?!-)/u;

export function outline(texts: string[], firstLine: number, problems: Problem[]): Outline {
  const lines = readLines(texts, firstLine, problems);
  const found: Outline = { title: "", background: [], sections: [] };
  let open: StepSection | undefined;
  for (const [index, line] of lines.entries()) {
    if (line.depth && line.depth <= depthOf(open)) open = undefined;
    const isNearHeading = !line.depth && looksLikeStep(line, lines.slice(index + 1, index + 3));
    if (isNearHeading) {
      const cause = `${quoted(line.text)} looks like a step but is not a heading; start the line with "### "`;
      problems.push({ line: line.number, cause });
    }
    // A step whose heading is refused is still read, so that its other problems show and its lines cause no false ones.
    const section = line.depth || isNearHeading ? openStep(line, open, problems) : undefined;
    if (section) {
      open = section;
      if (!Number.isNaN(section.id)) found.sections.push(section);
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

function depthOf(section: StepSection | undefined): number {
  return section ? (section.heading.depth ?? 6) : 0;
}

export function headingText({ text }: PlanLine): string {
  const bare = oneLine(text).replace(/^#+ ?| #+$/g, "");
  return bare.replace(/^(\*\*|__)(.+?)\1/, "$2");
}

/** The step that this heading opens, if any. One whose id is refused has the id NaN. */
function openStep(heading: PlanLine, inside: StepSection | undefined, problems: Problem[]): StepSection | undefined {
  const refuseId = (rule: string, got: string): StepSection => {
    problems.push({ line: heading.number, cause: `a step's id must ${rule}, got ${quoted(got)}` });
    return { id: Number.NaN, title: "", heading, body: [] };
  };
  const text = headingText(heading);
  const [, word] = SPELLED.exec(text) ?? [];
  if (word && !inside) return refuseId("be a whole number", word);
  const [, digits, rest = ""] = STEP.exec(text) ?? [];
  if (digits === undefined) return undefined;

  const id = Number(digits.normalize("NFKC"));
  if (/^(?:\.\d|[a-z]\b|[-–]\d)/i.test(rest)) {
    const isPartOfStep = inside?.id === id;
    return isPartOfStep ? undefined : refuseId("be a whole number", `${digits}${rest.split(/[\s:]/)[0]}`);
  }
  if (digits.length > 6) return refuseId("have at most 6 digits", digits);
  const title = rest.replace(SEPARATOR, "").replace(/^\*\*(.+)\*\*$/, "$1");
  if (!title) {
    problems.push({ line: heading.number, cause: `step ${id} has no title; write "### Step ${id} — <title>"` });
  }
  return { id, title, heading, body: [] };
}

function looksLikeStep(line: PlanLine, below: PlanLine[]): boolean {
  if (line.code || !STEP.test(oneLine(line.text))) return false;
  const next = below.find(({ text }) => text.trim())?.text ?? "";
  return /^\W*goal\W*:/i.test(next) || /^(?:#|\*\*[^*]+\*\*$)/.test(line.text.trim());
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
