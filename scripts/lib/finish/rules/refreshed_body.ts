// Refreshes a pull request's body without losing what people wrote there. Our part lies between two comments.
import { hash } from "../../system/rules/hash.ts";

const MARKED = /<!-- dev-loop: begin (\w+)[^\n]*-->\n([^]*?)\n<!-- dev-loop: end -->/;

/** The hash shows later whether someone has edited the text. */
export function markedBody(text: string): string {
  const begin = `<!-- dev-loop: begin ${hash(text.trim(), 8)}. This part is rewritten on each push; write above or below it. -->`;
  return `${begin}\n\n${text.trim()}\n\n<!-- dev-loop: end -->`;
}

/** `fresh` is a marked body. `last` is the one that was written before it, where that is still known. */
export function refreshedBody(current: string, fresh: string, last = ""): string {
  // GitHub's editor saves CRLF.
  const text = current.replaceAll("\r\n", "\n");
  const [ours, writtenHash, inner = ""] = MARKED.exec(text) ?? [];
  if (ours) {
    const added = hash(inner.trim(), 8) === writtenHash ? "" : linesNotIn(inner, `${last}\n${fresh}`);
    return text.replace(ours, () => (added ? `${fresh}\n\n${added}` : fresh));
  }
  // Version 0.1.0 wrote no comments, and someone may have deleted them.
  const unmarked = (MARKED.exec(last)?.[2] ?? last).trim();
  if (unmarked && text.includes(unmarked)) return text.replace(unmarked, () => fresh);
  return text.trim() ? `${text.trimEnd()}\n\n${fresh}` : fresh;
}

/** What someone added to our part, or changed in it. A block of code that they added stays whole. */
function linesNotIn(text: string, known: string): string {
  const knownLines = new Set(known.split("\n").map((line) => line.trim()));
  const pieces = text.match(/^```.*\n[^]*?^```$|^.*$/gm) ?? [];
  const isKnown = (piece: string): boolean => piece.split("\n").every((line) => knownLines.has(line.trim()));
  const kept = pieces.map((piece) => (isKnown(piece) ? "" : piece));
  return kept
    .join("\n")
    .replace(/\n{3,}/g, "\n\n")
    .trim();
}
