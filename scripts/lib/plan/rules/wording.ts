// What a piece of a plan says, apart from how it is formatted. A formatter's rewrite or a ticked box leaves it the same.
// Only what formatters are known to change is ignored, so that any other difference counts as an edit.
import { codeWording } from "./code_wording.ts";
import { type CodeBlock, markLines } from "./lines.ts";

/** A quote's marks, then a bullet or a number with its checkbox, or a heading's marks. */
const LINE_MARKS = /^(?:> ?)*\s*(?:(?:[-*+]|\d+[.)])(?:\s+|$)(?:\[[ xX]\](?=\s|$))?|#{1,6}\s)?/;
/** A rule, a heading's underline, or the row under a table's header. */
const ONLY_MARKS = /^[-=*_|: \t]*$/;
const CODE_SPAN = /(?<!`)(`{1,3})(?!`)(.+?)(?<!`)\1(?!`)/s;
const SPACE_BESIDE_CJK = /(?<=[\u3000-\u9fff\uff00-\uffef]) | (?=[\u3000-\u9fff\uff00-\uffef])/g;

export function wordingOf(markdown: string): string {
  const { lines, blocks } = markLines(markdown.split("\n"), 0);
  const texts = lines.map(({ text }) => text);
  const parts: string[][] = [];
  let proseStart = 0;
  for (const block of blocks.filter(({ fence }) => fence)) {
    const fenceStart = block.lines[0]?.number ?? 0;
    parts.push(proseWording(texts.slice(proseStart, fenceStart)), fenceWording(block));
    proseStart = fenceStart + block.lines.length;
  }
  return JSON.stringify([...parts, proseWording(texts.slice(proseStart))]);
}

function fenceWording({ lines }: CodeBlock): string[] {
  const [opening = "", ...code] = lines.map(({ text }) => text);
  if (/^[\s>]*(?:```|~~~)/.test(code.at(-1) ?? "")) code.pop();
  const language = /[a-z]\w*/i.exec(opening)?.[0].toLowerCase() ?? "";
  const isMarkdown = language === "md" || language === "markdown";
  return isMarkdown ? proseWording(code) : codeWording(language, code);
}

function proseWording(lines: string[]): string[] {
  const words = lines
    .filter((line) => !ONLY_MARKS.test(line))
    .map((line) => line.trim().replace(LINE_MARKS, ""))
    .map((line) => line.replace(/^\||\|$| #+$|(?<!\\)\\$/g, "").trim());
  // Splitting gives three parts for each code span: the text before it, its backticks, and the code, which is kept exactly.
  const parts = words.join(" ").split(CODE_SPAN);
  const withoutBackticks = parts.filter((_, index) => index % 3 !== 1);
  return withoutBackticks.map((part, index) => (index % 2 === 0 ? textWording(part) : part.trim()));
}

function textWording(text: string): string {
  return text
    .replace(/\\([\\*_#+<>[\]|~$&!-])|(?<=\d)\\([.)])/g, "$1$2") // Escapes that formatters add.
    .replace(/(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "*") // Either marks emphasis, except inside snake_case.
    .replace(/\*\*([^*:]{1,30})(?:\*\*:|:\*\*)/g, "$1:") // A label in bold.
    .replace(/\s+/g, " ")
    .replace(/ ?\| ?/g, "|") // A table's padding.
    .replace(/<(https?:[^<> ]+)>/g, "$1")
    .replace(SPACE_BESIDE_CJK, "")
    .trim();
}
