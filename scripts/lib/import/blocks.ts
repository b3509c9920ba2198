// Cuts someone else's Markdown into blocks, and says what each is. A block is one line, or a whole code fence or comment.
// Models nest fences of the same length and leave some unclosed, so this is more forgiving than CommonMark.
import { printable } from "../system/rules/text.ts";

export interface Block {
  text: string;
  /** A fence or a comment, and so never structure. */
  isCode: boolean;
  /** Its number in the source. Only a line of prose has one. */
  line?: number;
}

const FENCE = /^\s*(?:(?:[-*+]|\d{1,3}[.)]) +)*(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
/** Kiro marks an optional box with a star: `- [ ]*`. */
const BOX = /^\s*(?:[-*+]|\d{1,3}[.)]) +\[([ xX~!/✓✅-])\](\\?\*(?!\*))? *(.*)/u;

export function blocksOf(markdown: string, firstLine = 1): Block[] {
  const lines = markdown.split("\n").map((line) => printable(line).replaceAll("\n", " "));
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at++) {
    const text = lines[at]!;
    if (FENCE.test(text) || text.trim().startsWith("<!--")) {
      const { block, length } = codeAt(lines.slice(at));
      blocks.push(block);
      at += length - 1;
    } else {
      blocks.push({ text, isCode: false, line: firstLine + at });
    }
  }
  return blocks;
}

/** The fence or comment that the first line opens. If it is never closed, that line alone is the block. */
function codeAt(lines: string[]): { block: Block; length: number } {
  const marks = FENCE.exec(lines[0]!)?.[1];
  const last = marks ? closingFence(lines, marks) : lines.findIndex((line) => line.includes("-->"));
  const own = lines.slice(0, Math.max(last + 1, 1));
  const text = own.join("\n");
  // Readers disagree on a block that is unclosed, opens in a list item or holds its own marks. A longer fence settles it.
  const isPlainFence = marks && text.trim().startsWith(marks) && text.split(marks).length === 3;
  const isPlain = last >= 0 && (!marks || isPlainFence);
  return { block: isPlain ? { text, isCode: true } : asCode(text), length: own.length };
}

/** A fence that names a language never closes one. It opens another inside. */
function closingFence(lines: string[], marks: string): number {
  let depth = 0;
  return lines.findIndex((line, at) => {
    const [, fence, language = ""] = FENCE.exec(line) ?? [];
    if (fence?.startsWith(marks)) depth += at === 0 || language.trim() ? 1 : -1;
    return depth === 0;
  });
}

/** Indented as its first line is, so that it stays in its list item. */
export function asCode(text: string): Block {
  let fence = "```";
  while (text.includes(fence)) fence += "`";
  const indent = /^ */.exec(text)![0];
  return { text: `${indent}${fence}text\n${text}\n${indent}${fence}`, isCode: true };
}

export function headingOf({ text, isCode }: Block): { depth: number; text: string } | undefined {
  const marks = isCode ? undefined : /^ {0,3}(#{1,6})\s/.exec(text)?.[1];
  return marks ? { depth: marks.length, text: text.trim().slice(marks.length).trim() } : undefined;
}

export function boxOf({ text, isCode }: Block): { isTicked: boolean; isOptional: boolean; text: string } | undefined {
  const [, mark = "", star, rest] = (!isCode && BOX.exec(text)) || [];
  return rest === undefined ? undefined : { isTicked: /[xX✓✅]/u.test(mark), isOptional: Boolean(star), text: rest };
}

export function indentOf({ text }: Block): number {
  return text.search(/\S/);
}

export function isBlank({ text }: Block): boolean {
  return text.trim() === "";
}
