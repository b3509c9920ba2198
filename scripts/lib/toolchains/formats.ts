// Reads other tools' settings files. First JSON, in which comments and trailing commas are allowed.
import { getNodeValue, type Node, type ParseError, parseTree } from "jsonc-parser";
import type { ProjectFiles } from "./project_files.ts";

export type JsonObject = Record<string, unknown>;

/** Anything but an object reads as an empty one. */
export function asObject(value: unknown): JsonObject {
  return typeof value === "object" && value !== null ? (value as JsonObject) : {};
}

/** The strings in a list, or the one string. */
export function asStrings(value: unknown): string[] {
  return [value].flat().filter((item) => typeof item === "string");
}

function syntaxTree(text: string): Node | undefined {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  return errors.length === 0 ? tree : undefined;
}

/** Undefined where the file is missing or broken. The gate that needs it will say why. */
export function jsonAt(files: ProjectFiles, path: string): JsonObject | undefined {
  return parseJson(files.read(path) ?? "");
}

export function parseJson(text: string): JsonObject | undefined {
  const tree = syntaxTree(text);
  return tree && asObject(getNodeValue(tree));
}

/** The value at a path of keys, as one line. Empty where there is none. */
export function jsonValueLine(text: string, keys: string[]): SourceLine[] {
  const tree = syntaxTree(text);
  const node = tree && keys.reduce<Node | undefined>(lastProperty, tree);
  if (!node) return [];
  const value: unknown = getNodeValue(node);
  const line = text.slice(0, node.parent?.offset).split("\n").length;
  return [{ line, text: typeof value === "string" ? value : JSON.stringify(value) }];
}

/** Of two equal keys the last counts, as it does for npm. */
function lastProperty(object: Node | undefined, key: string): Node | undefined {
  const properties = object?.type === "object" ? object.children : [];
  return properties?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
}

// Below: a file of any format as lines, and as blocks that indentation holds together.

export interface SourceLine {
  /** Counted from 1. */
  line: number;
  text: string;
}

const TRAILING_COMMENT = /\s(?:##?|\/\/) [^"']{0,300}$|\s\/\* [^*]{0,300}\*\//;

/** The lines that are neither blank nor comments. */
export function meaningfulLines(text: string): SourceLine[] {
  let inComment = false;
  return text.split("\n").flatMap((raw, index) => {
    const trimmed = raw.trim();
    if (/^(?:\/\*(?:\*?$|\*? )|<!--)/.test(trimmed)) inComment = true;
    if (inComment) {
      const end = /\*\/|-->/.exec(trimmed);
      inComment = !end;
      const rest = end ? trimmed.slice(end.index + end[0].length) : "";
      return rest ? [{ line: index + 1, text: rest }] : [];
    }
    if (!trimmed || /^(?:#|\/\/|;)/.test(trimmed)) return [];
    return [{ line: index + 1, text: raw.replace(TRAILING_COMMENT, "").trimEnd() }];
  });
}

export function joinLines(lines: SourceLine[]): string {
  return lines.map(({ text }) => text).join("\n");
}

/** Each line that matches `opening`, with the deeper lines after it. */
export function indentedBlocks(lines: SourceLine[], opening: RegExp): SourceLine[][] {
  const blocks: SourceLine[][] = [];
  let openIndent = Infinity;
  for (const line of lines) {
    const indent = line.text.length - line.text.trimStart().length;
    if (indent > openIndent) {
      blocks.at(-1)?.push(line);
    } else if (opening.test(line.text.trim().slice(0, 300))) {
      openIndent = indent;
      blocks.push([line]);
    } else {
      openIndent = Infinity;
    }
  }
  return blocks;
}

// Below: TOML and INI, as far as their tables and keys. Values stay text.

interface TableLine extends SourceLine {
  /** The table that the line lies in, or opens. Empty before the first. */
  table: string;
  isHeading: boolean;
}

export function withTables(lines: SourceLine[]): TableLine[] {
  let table = "";
  return lines.map((line) => {
    const opened = /^\[\[?([^[\],]+)\]\]?\s*(?:#.*)?$/.exec(line.text)?.[1];
    table = opened ?? table;
    return { ...line, table, isHeading: opened !== undefined };
  });
}

/** The text under each `[heading]`, without comments. */
export function tablesOf(text: string): Map<string, string> {
  const tables = new Map<string, string>();
  for (const line of withTables(meaningfulLines(text))) {
    tables.set(line.table, (tables.get(line.table) ?? "") + (line.isHeading ? "" : `${line.text}\n`));
  }
  return tables;
}

/** The text of each `key = value` in a table, with the lines that continue it. */
export function keysOf(table = ""): Map<string, string> {
  return new Map(table.split(/^(?=[\w.-]+[ \t]*=)/m).map((entry) => [/^[\w.-]*/.exec(entry)![0], entry]));
}
