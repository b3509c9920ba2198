// Reads TOML and INI files as far as their tables and keys. Values stay text.
import { meaningfulLines, type SourceLine } from "./lines.ts";

export interface TableLine extends SourceLine {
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
