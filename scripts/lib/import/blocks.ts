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

const FENCE = /^\s*(`{3,}(?=[^`]*$)|~{3,})(.*)$/;
/** Kiro marks an optional box with a star: `- [ ]*`. */
const BOX = /^\s*(?:[-*+]|\d{1,3}[.)]) +\[([ xX~!/✓✅-])\](\\?\*(?!\*))? *(.*)/u;

export function blocksOf(markdown: string, firstLine = 1): Block[] {
  const lines = markdown.split("\n").map((line) => printable(line).replaceAll("\n", " "));
  const ends = codeEnds(lines);
  const blocks: Block[] = [];
  for (let at = 0; at < lines.length; at = (ends.get(at) ?? at) + 1) {
    const end = ends.get(at);
    const text = lines[at]!;
    if (end !== undefined) blocks.push({ text: unambiguous(lines.slice(at, end + 1)), isCode: true });
    else if (FENCE.test(text) || text.trim().startsWith("<!--")) blocks.push(asCode(text)); // It is never closed.
    else blocks.push({ text, isCode: false, line: firstLine + at });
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
