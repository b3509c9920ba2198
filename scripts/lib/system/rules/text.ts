// Keeps other people's text as text: in a terminal, a shell command, a Markdown line or a table.
import { stripVTControlCharacters } from "node:util";

/** Without escape sequences, control characters and direction overrides. Newlines and tabs stay. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?|[\u0085\u2028\u2029]/g, "\n")
    .replace(/[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu, "");
}

export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, " ").trim();
}

/** Printable, and no line of it can pass for our own `Next:` line. */
export function neutralize(text: string): string {
  return printable(text).replace(/^([^\S\n]*)(Next:)/gim, "$1> $2");
}

/** What GitHub takes for an order wherever it stands in a commit message: to run no workflow, or to close an issue. */
const SKIPS_CI = /\[((?:skip|no) ci|ci skip|skip actions|actions skip)\]/gi;
const CLOSES_ISSUE =
  /\b((?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?) ?(?=(?:[\w.-]+\/[\w.-]+)?#\d|(?<= )GH-\d|https?:\/\/\S+\/(?:issues|pull)\/\d)/gi;

/** A note, a finding or a reason may quote such an order. It reads the same afterwards, but GitHub passes over it. */
export function withoutOrders(text: string): string {
  return oneLine(text).replace(SKIPS_CI, "($1)").replace(CLOSES_ISSUE, "$1 issue ");
}

/** One line that renders as itself in Markdown, also inside a table cell. */
export function markdownText(text: string): string {
  return oneLine(text).replace(/[\\`*[\]<>|~&]|^[#+=-]|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "\\$&");
}

export function markdownTable(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
  return [line(header), line(header.map(() => "---")), ...rows.map((row) => line(row.map(markdownText)))].join("\n");
}

/** One shell word, for a line that nobody reads. */
export function singleQuote(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Characters that would break a printed line, or that a terminal would act on. */
const UNPRINTABLE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/u;

/** One shell word that prints as plain text on one line. `printf` spells out the rest, since sh has no `$'…'`. */
export function quote(word: string): string {
  if (!UNPRINTABLE.test(word)) return singleQuote(word);
  const body = word.replace(/\n+$/, "");
  const format = Array.from(body, (char) => (UNPRINTABLE.test(char) || /[\\%'"!-]/.test(char) ? octal(char) : char));
  // `$(…)` drops newlines at its end. A shell's IFS is a space, a tab and a newline.
  const lastNewlines = "${IFS#??}".repeat(word.length - body.length);
  return `"$(printf '${format.join("")}')${lastNewlines}"`;
}

function octal(char: string): string {
  return Array.from(Buffer.from(char), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join("");
}

/** With control and invisible characters spelled out, as in `a\u{a}b`, so that none can hide a part of the text. */
export function visible(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`);
}

/** A shell line from its words. */
export function command(...words: (string | number)[]): string {
  return words.map((word) => quote(String(word))).join(" ");
}

/** A long word is not cut in two, since half a token is no longer known for a secret, and would escape the masking. */
export function clip(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length - 1).replace(/[\ud800-\udbff]$|(?<=\s)[!-~]{12,200}$/, "")}…`;
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** The first few items, and how many were left out. */
export function listed(items: readonly (string | number)[], most = 10): string {
  const shown = visible(items.slice(0, most).join(", "));
  return items.length > most ? `${shown} and ${items.length - most} more` : shown;
}

export function bulleted(title: string, items: string[]): string[] {
  return items.length > 0 ? ["", `${title}:`, ...items.map((item) => `- ${oneLine(item)}`)] : [];
}

export function paragraphs(...texts: string[]): string {
  return texts.filter(Boolean).join("\n\n");
}

/** A heading over its items, or nothing without items. */
export function section(heading: string, items: string[], most = Infinity): string[] {
  const rest = items.length > most ? [`…and ${items.length - most} more`] : [];
  const lines = [...items.slice(0, most), ...rest].map((item) => `  ${item}`);
  return items.length > 0 ? [`${heading}:`, ...lines] : [];
}
