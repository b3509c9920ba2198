// Reads the paths out of a list of files as people write it: with verbs, remarks, links and line numbers.
import { cellsOf, type Field, FILE_AS_LABEL } from "./fields.ts";

const REMARK = /(?<=\s)\([^()]*\)|\s[-–—]\s.*|(?<=`):\s.*/g;
const CODE_SPAN = /`([^`]+)`/g;
/** A remark runs to the end of its line, or to the next path that has a remark of its own. */
const NEXT_ENTRY =
  /<br ?\/?>|[,;] (?=`[^`\s]{0,200}[./][^`\s()]{0,200}`(?::| [-–—]) |[\w.-]{1,100}\/[\w./-]{1,200}(?::| [-–—]) )/i;

export function readFiles({ value, below, column }: Field): string[] {
  const lines = below.map((line) => (column === undefined ? line.text : (cellsOf(line)[column] ?? "")));
  const items = [value, ...lines]
    .flatMap((line) => line.split(NEXT_ENTRY))
    .map((line) => line.trim().replace(/^(?:[-*+]|\d+[.)]) +/, ""));
  return items
    .filter((item) => !/^(?:```|~~~|<!--)/.test(item))
    .flatMap(namesIn)
    .map(cleanPath)
    .filter((name) => /[\p{L}\p{N}]/u.test(name) && !/^(?:none|n\/a|tbd)\.?$/i.test(name));
}

/** In the list itself any code span or lone word is a file, such as `Makefile`. In prose only what looks like a path is. */
function namesIn(item: string): string[] {
  const withoutLinks = item.replace(/\[[^[\]]*\]\(([^()\s]+)\)/g, "`$1`").replace(FILE_AS_LABEL, "`$1`:");
  const list = withoutLinks.replace(/^[*_]*[\p{L} /]{1,24}[*_]*[:：][*_]*(?=\s|$)/u, "").replace(REMARK, "");
  const parts = list.split(CODE_SPAN);
  // Splitting keeps the captured spans, at the odd places.
  return parts.flatMap((part, index) => {
    if (index % 2 === 1) return /(?<!\/)\(.{0,200}\)$/.test(part) ? [] : [part];
    const entries = part.split(/[,;、]| and /);
    return entries.flatMap((entry, place) => {
      const words = entry.trim().split(/\s+/).map(withoutPunctuation);
      const touchesSpan = (place === 0 && index > 0) || (place === entries.length - 1 && index < parts.length - 1);
      return words.length === 1 && !touchesSpan ? words : words.filter(looksLikePath);
    });
  });
}

function withoutPunctuation(word: string): string {
  return word.replace(/^\*\*(?!\/)|^["']|(?<!\/)\*\*$|["'.:]$/g, "");
}

function looksLikePath(word: string): boolean {
  return /\w\/|\/\w|\.[a-z]\w{0,9}(?::\d[\d,-]*)?$/i.test(word) && !/^(?:and\/or|e\.g|i\.e)$/i.test(word);
}

/** Without a leading `./`, and without line numbers such as `:10-20` or `#L10`. */
function cleanPath(name: string): string {
  const path = name.trim().replace(/\\(?=[\p{L}\p{N}])/gu, "/");
  return path.replace(/^\.\/|(?::|#L)\d[\dL,:–-]{0,40}$/g, "");
}

/** Whatever in a plan could be a path: code spans, link targets, and words with a slash or a dot. */
export function citedPaths(markdown: string): string[] {
  const spans = [...markdown.matchAll(/`([^`\n]{1,300})`|\]\(<?([^()<>#\n]{1,300})/g)];
  const enclosed = spans.map(([, span, target = ""]) => span ?? target.replaceAll("%20", " "));
  const words = markdown
    .split(/[^\p{L}\p{N}_./+-]+/u)
    .map(withoutPunctuation)
    .filter(looksLikePath);
  return [...new Set([...enclosed, ...words].map(cleanPath))].filter((path) => path !== "");
}
