// Keeps a plan's and a model's words from acting on GitHub: they notify nobody, close no issue and hide nothing.
import { fromMarkdown } from "mdast-util-from-markdown";
import { markdownText, oneLine, printable } from "../../system/rules/text.ts";

/** `@name`, `GH-12`, `#12`, `owner/repo#12` and an issue's address. A backslash does not stop GitHub; only code does. */
const FORMS = [
  /(?<![a-z\d])(?:@[a-z\d]|GH-\d)/,
  /(?:[\w.-]{1,100}\/[\w.-]{1,100})?#\d/,
  /https?:\/\/[^\s`]{1,200}?\/(?:issues|pull)\/\d/,
];
/** With the rest of its word, which could otherwise begin another: `@a@b`. */
const REFERENCE = new RegExp(`(?:${FORMS.map(({ source }) => source).join("|")})(?:[^\\s\`]*\\w)?`, "gi");
const CODE_OR_REFERENCE = new RegExp(`${/`[^`\s][^`]*`/.source}|${REFERENCE.source}`, "gi");

/** One line that renders as itself. What it has in backticks shows as code. */
export function inlineText(text: string): string {
  const line = oneLine(text);
  let result = "";
  let at = 0;
  for (const { 0: found, index } of line.matchAll(CODE_OR_REFERENCE)) {
    // Two spans that touch would run together.
    result += index === at && at > 0 ? " " : escaped(line.slice(at, index));
    result += codeSpan(found.replaceAll("`", ""));
    at = index + found.length;
  }
  return result + escaped(line.slice(at));
}

function escaped(text: string): string {
  return text.replace(/\S(?:.*\S)?/, markdownText);
}

export function codeSpan(text: string): string {
  const fence = fenceFor(text, 1);
  const padding = fence.length > 1 ? " " : "";
  return `${fence}${padding}${oneLine(text)}${padding}${fence}`;
}

/** More backticks than `text` has in a row. */
function fenceFor(text: string, least: number): string {
  return "`".repeat(Math.max(least, ...(text.match(/`+/g) ?? []).map((run) => run.length + 1)));
}

interface Node {
  type: string;
  value?: string;
  depth?: number;
  lang?: string | null;
  url?: string;
  children?: Node[];
  position?: { start: { offset?: number }; end: { offset?: number } };
}

/** Markdown as its author formatted it, in blocks that each stand alone. Headings sink below those of the body. */
export function markdownBlocks(markdown: string): string[] {
  const source = printable(markdown);
  const blocks: Node[] = fromMarkdown(source).children;
  // A heading with nothing under it, such as "Steps", led to the steps.
  const hasContent = ({ depth }: Node, index: number): boolean => {
    const next = blocks.slice(index + 1).find((block) => block.depth === undefined || block.depth <= (depth ?? 0));
    return depth === undefined || (next !== undefined && next.depth === undefined);
  };
  return blocks
    .filter((block, index) => hasContent(block, index) && block.type !== "thematicBreak")
    .map((block) => (block.type === "code" ? fencedCode(block) : harmless(block, source)))
    .filter((text) => text.trim() !== "");
}

/** Written anew, since a fence that was never closed would swallow the rest of the body. */
function fencedCode({ value = "", lang }: Node): string {
  const fence = fenceFor(value, 3);
  return `${fence}${lang?.replaceAll("`", "") ?? ""}\n${value}\n${fence}`;
}

/** Stray backticks or an escape such as `\#12` can defeat the rewriting. Such a block loses its formatting instead. */
function harmless(block: Node, source: string): string {
  const text = rewritten(block, source);
  const { start, end } = block.position ?? {};
  return acts(fromMarkdown(text)) ? inlineText(source.slice(start?.offset, end?.offset)) : text;
}

function acts({ type, value = "", depth = 3, children = [] }: Node): boolean {
  return type === "html" || depth < 3 || (type === "text" && value.match(REFERENCE) !== null) || children.some(acts);
}

function rewritten(node: Node, source: string): string {
  const start = node.position?.start.offset ?? 0;
  const end = node.position?.end.offset ?? 0;
  const written = source.slice(start, end);
  const children = node.children ?? [];
  if (node.type === "html") return inlineText(written.replace(/<!--[^]*?(?:-->|$)/g, ""));
  if (node.type === "text") return written.replace(REFERENCE, codeSpan);
  if (node.type === "heading") return `### ${oneLine(children.map((child) => rewritten(child, source)).join(""))}`;
  if (node.type === "link" && node.url?.match(REFERENCE)) return inlineText(written.replace(/^<|>$/g, ""));

  let result = "";
  let at = start;
  for (const child of children) {
    result += source.slice(at, child.position?.start.offset) + rewritten(child, source);
    at = child.position?.end.offset ?? at;
  }
  return result + source.slice(at, end);
}
