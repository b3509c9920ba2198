// Cuts someone else's Markdown into blocks. A block is one line, or a whole code fence or comment.
// Models nest fences of the same length and leave some unclosed, so this is more forgiving than CommonMark.
import { printable } from "../system/rules/text.ts";

export interface Block {
  text: string;
  /** A fence or a comment, and so never structure. */
  isCode: boolean;
}

export interface Heading {
  depth: number;
  text: string;
}

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)$/;

export function blocksOf(markdown: string): Block[] {
  const lines = printable(markdown).split("\n");
  const ends = codeEnds(lines);
  const blocks: Block[] = [];
  let at = 0;
  while (at < lines.length) {
    const end = ends.get(at);
    const line = lines[at]!;
    if (end !== undefined) blocks.push({ text: unambiguous(lines.slice(at, end + 1)), isCode: true });
    else if (FENCE.test(line) || line.trim().startsWith("<!--")) blocks.push(asCode(line)); // It is never closed.
    else blocks.push({ text: line, isCode: false });
    at = (end ?? at) + 1;
  }
  return blocks;
}

/** For each line that opens a fence or a comment, the line that closes it. */
function codeEnds(lines: string[]): Map<number, number> {
  const ends = new Map<number, number>();
  const open: { at: number; marks: string }[] = [];
  const lastCommentEnd = lines.findLastIndex((line) => line.includes("-->"));
  let comment: number | undefined;
  lines.forEach((line, at) => {
    if (open.length === 0 && at <= lastCommentEnd && line.trim().startsWith("<!--")) comment ??= at;
    if (comment !== undefined) {
      if (!line.includes("-->")) return;
      ends.set(comment, at);
      comment = undefined;
      return;
    }
    const [, marks, language = ""] = FENCE.exec(line) ?? [];
    const outer = open.at(-1);
    if (!marks || (outer && !marks.startsWith(outer.marks))) return;
    // A fence that names a language never closes one.
    if (outer && !language.trim()) ends.set(open.pop()!.at, at);
    else open.push({ at, marks });
  });
  return ends;
}

/** With its own fence made longer than any inside it, so that every reader sees the same block. */
function unambiguous(lines: string[]): string {
  const marks = FENCE.exec(lines[0]!)?.[1];
  if (!marks) return lines.join("\n");
  const inner = lines.slice(1, -1);
  const longest = longestRun(inner, marks[0]!);
  const more = marks[0]!.repeat(Math.max(0, longest + 1 - marks.length));
  const lengthened = (line: string): string => line.replace(marks, more + marks);
  return [lengthened(lines[0]!), ...inner, lengthened(lines.at(-1)!)].join("\n");
}

function longestRun(lines: string[], mark: string): number {
  const run = new RegExp(`^${mark}*`);
  return lines.reduce((longest, line) => Math.max(longest, run.exec(line.trim())![0].length), 0);
}

export function asCode(text: string): Block {
  const fence = "`".repeat(Math.max(3, longestRun(text.split("\n"), "`") + 1));
  return { text: `${fence}text\n${text}\n${fence}`, isCode: true };
}

export function headingOf({ text, isCode }: Block): Heading | undefined {
  const marks = isCode ? undefined : /^ {0,3}(#{1,6})\s/.exec(text)?.[1];
  return marks ? { depth: marks.length, text: text.trim().slice(marks.length).trim() } : undefined;
}

export function indentOf({ text }: Block): number {
  return text.search(/\S/);
}

export function isBlank({ text }: Block): boolean {
  return text.trim() === "";
}

/** One past the last block that is indented under the list item at `at`. */
export function endOfItem(blocks: Block[], at: number): number {
  let end = at + 1;
  while (end < blocks.length && (isBlank(blocks[end]!) || indentOf(blocks[end]!) > indentOf(blocks[at]!))) end++;
  return end;
}
