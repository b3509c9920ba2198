// Refreshes a pull request's body without losing what people wrote there. Our part lies between two comments.
import { hash } from "../../system/rules/hash.ts";

const MARKED = /<!-- dev-loop: begin (\w+)[^\n]*-->\n([^]*?)\n<!-- dev-loop: end -->/;

/** The hash shows later whether someone has edited the text. */
export function markedBody(text: string): string {
  const begin = `<!-- dev-loop: begin ${hash(text.trim(), 8)}. This part is rewritten on each push; write above or below it. -->`;
  return `${begin}\n\n${text.trim()}\n\n<!-- dev-loop: end -->`;
}

/**
 * `whole` is a marked body, below the repository's template if there is one. `last` is the one that was written before
 * it, where that is still known. The template is replaced only while nobody has edited it.
 */
export function refreshedBody(current: string, whole: string, last = ""): string {
  const [template, lastTemplate] = [templateIn(whole), templateIn(last)];
  const fresh = whole.slice(template.length);
  // GitHub's editor saves CRLF.
  let text = current.replaceAll("\r\n", "\n");
  if (lastTemplate) text = text.replace(lastTemplate, () => template);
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

function templateIn(body: string): string {
  return body.slice(0, MARKED.exec(body)?.index ?? 0);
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
