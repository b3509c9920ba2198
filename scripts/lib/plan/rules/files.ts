// Reads the paths out of a list of files as people write it: with verbs, remarks, links and line numbers.
import { cellsOf, type Field } from "./fields.ts";

const REMARK = /(?<=\s)\([^()]*\)|\s[-–—]\s.*|(?<=`):\s.*/g;
const CODE_SPAN = /`([^`]+)`/g;

export function readFiles({ value, below, column }: Field): string[] {
  const lines = below.map((line) => (column === undefined ? line.text : (cellsOf(line)[column] ?? "")));
  const items = [value, ...lines].map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)]) +/, ""));
  return items
    .filter((item) => !/^(?:```|~~~|<!--)/.test(item))
    .flatMap(namesIn)
    .map(cleanPath)
    .filter((name) => /[\p{L}\p{N}]/u.test(name) && !/^(?:none|n\/a|tbd)\.?$/i.test(name));
}

/** In the list itself any code span or lone word is a file, such as `Makefile`. In prose only what looks like a path is. */
function namesIn(item: string): string[] {
  const withoutLinks = item.replace(/\[[^[\]]*\]\(([^()\s]+)\)/g, "`$1`");
  const list = withoutLinks.replace(/^[*_]*[\p{L} /]{1,24}[*_]*[:：][*_]*(?=\s|$)/u, "").replace(REMARK, "");
  const hasSpans = list.includes("`");
  // Splitting keeps the captured spans, at the odd places.
  return list.split(CODE_SPAN).flatMap((part, index) => {
    if (index % 2 === 1) return /\(.{0,200}\)$/.test(part) ? [] : [part];
    return part.split(/[,;、]| and /).flatMap((entry) => {
      const words = entry.trim().split(/\s+/).map(withoutPunctuation);
      return words.length === 1 && !hasSpans ? words : words.filter(looksLikePath);
    });
  });
}

function withoutPunctuation(word: string): string {
  return word.replace(/^\*\*(?!\/)|^["']|(?<!\/)\*\*$|["'.:]$/g, "");
}

export function looksLikePath(word: string): boolean {
  return /\w\/|\/\w|\.[a-z]\w{0,9}(?::\d[\d,-]*)?$/i.test(word) && !/^(?:and\/or|e\.g|i\.e)$/i.test(word);
}

/** Without a leading `./`, and without line numbers such as `:10-20` or `#L10`. */
export function cleanPath(name: string): string {
  const path = name.trim().replace(/\\(?=[\p{L}\p{N}])/gu, "/");
  return path.replace(/^\.\/|(?::|#L)\d[\dL,:–-]{0,40}$/g, "");
}
