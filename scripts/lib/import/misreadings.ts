// Keeps someone else's text as text in a draft. A line such as "Check: every row is there" would be run as a command,
// and a heading such as "Step 2" would open a step. So we ask our own plan reader which foreign lines it would take
// for structure or refuse, quote or fence those, and ask again.
import { readFields } from "../plan/rules/fields.ts";
import { markLines } from "../plan/rules/lines.ts";
import { outline } from "../plan/rules/outline.ts";
import { parseNewPlan } from "../plan/rules/parse.ts";
import type { Problem } from "../plan/rules/problem.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { neutralize } from "../system/rules/text.ts";
import { asCode, type Block } from "./blocks.ts";

export interface DraftBlock extends Block {
  /** We wrote it, and mean it as structure. */
  isOurs?: true;
}

/** Taking one line out of the structure may change how its neighbours read, but that soon settles. */
const MAX_ROUNDS = 12;
const LONG_LINE = /^.{19000,}$/gm;
const PIECE = /.{9000}/gu;

export function ours(...lines: string[]): DraftBlock {
  return { text: lines.join("\n"), isCode: false, isOurs: true };
}

export function renderDraft(laidOut: DraftBlock[]): string {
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

/** With no line too long for a plan. A `===` or `---` is kept from making a heading of the line above it. */
function withSafeLines(block: DraftBlock): DraftBlock {
  const text = neutralize(block.text).replace(LONG_LINE, (line) => line.replace(PIECE, "$&\n"));
  if (block.isCode || block.isOurs) return { ...block, text };
  if (text.includes("\n") || opensFenceInItem(text)) return asCode(text);
  if (/^=+$/.test(text.trim())) return { ...block, text: `> ${text}` };
  return { ...block, text: /^-+$/.test(text.trim()) ? `\n${text}` : text };
}

/** Our reader would end this fence at a line that the source's blocks take for the start of one. */
function opensFenceInItem(text: string): boolean {
  const container = markLines([text], 1).blocks[0]?.container;
  return container !== undefined && !container.startsWith(">");
}

function asPlainText(block: Block): Block {
  return /^\s*#/.test(block.text) ? { ...block, text: `> ${block.text}` } : asCode(block.text);
}

/** The numbers of the foreign lines that would be misread. Headings go first, since they decide where steps end. */
function misreadLines(text: string, blockAt: DraftBlock[]): number[] {
  const isForeign = (number: number): boolean => blockAt[number - 1]?.isOurs !== true;
  const lines = text.split("\n");
  const problems: Problem[] = [];
  const { sections } = outline(lines, 1, problems);
  const firstStep = sections.find(({ heading }) => !isForeign(heading.number))?.heading.number ?? 0;
  const endingSteps = markLines(lines, 1).lines.filter(({ number, depth = 9 }) => number > firstStep && depth <= 3);
  const headings = [...sections.map(({ heading }) => heading), ...endingSteps].map(({ number }) => number);
  const structure = [...headings, ...problems.map(({ line }) => line)].filter(isForeign);
  if (structure.length > 0) return structure;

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
