// Cuts out of a settings file the lines that matter, so that a new dependency, a comment or a reformat is no change.

export interface Line {
  line: number;
  text: string;
}

export type Cut = (lines: Line[]) => Line[];

/** The lines that are neither blank nor comments. */
export function readLines(text: string): Line[] {
  let inComment = false;
  return text.split("\n").flatMap((raw, index) => {
    const start = raw.trim();
    if (/^(?:\/\*(?:\*?$|\*? )|<!--)/.test(start)) inComment = true;
    if (inComment) {
      const end = /\*\/|-->/.exec(start);
      inComment = !end;
      const rest = end ? start.slice(end.index + end[0].length) : "";
      return rest ? [{ line: index + 1, text: rest }] : [];
    }
    if (!start || /^(?:#|\/\/|;)/.test(start)) return [];
    return [{ line: index + 1, text: raw.replace(/\s(?:#|\/\/) [^"']{0,300}$|\s\/\* [^*]{0,300}\*\//, "").trimEnd() }];
  });
}

/** What is left to compare: no layout, quotes or version numbers. */
export function normalizeConfig(text: string): string {
  return text
    .replace(/(?<=@|[=~]=|(?:version|rev)\W{1,6})v?\d[\w.-]*|\bv\d+\.[\w.-]+|(?<![\d.])\d+\.\d+\.\d[\w.-]*/gi, "0")
    .replace(/<([\w.-]+) ?\/>/g, "<$1></$1>")
    .replace(/[\s"',]+/g, " ")
    .replace(/ ?([[\]{}():=<>]) ?/g, "$1")
    .replace(/; ?$/gm, "")
    .trim();
}

const indentOf = ({ text }: Line): number => text.length - text.trimStart().length;

/** Splits into blocks: each line that matches `opening`, with the deeper lines after it. */
export function blocksOf(lines: Line[], opening: RegExp): Line[][] {
  const found: Line[][] = [];
  let depth = -1;
  for (const line of lines) {
    if (depth >= 0 && indentOf(line) > depth) found.at(-1)?.push(line);
    else if (opening.test(line.text.trim().slice(0, 300))) {
      depth = indentOf(line);
      found.push([line]);
    } else depth = -1;
  }
  return found;
}

export function blocks(opening: RegExp, holding = /^/): Cut {
  return (lines) =>
    blocksOf(lines, opening).flatMap((block) => (block.some(({ text }) => holding.test(text)) ? block : []));
}

export function without(opening: RegExp, cut: Cut = (lines) => lines): Cut {
  return (lines) => {
    const kept = cut(lines);
    const dropped = new Set(blocks(opening)(kept));
    return kept.filter((line) => !dropped.has(line) && !/^\s*\]$/.test(line.text));
  };
}

export function both(...cuts: Cut[]): Cut {
  return (lines) => [...new Set(cuts.flatMap((cut) => cut(lines)))];
}

/** The TOML or INI tables whose header matches. A dotted key counts as if it were in the table that it names. */
export function tables(header: RegExp): Cut {
  return (lines) => {
    let table = "";
    return lines.filter(({ text }) => {
      const opened = /^\[\[?([^[\],]+)\]\]?$/.exec(text)?.[1];
      table = opened ?? table;
      return header.test(table) || (!opened && header.test(`${table}.${text.slice(0, 200)}`.replace(/^\./, "")));
    });
  };
}

export function parseJson(text: string): Record<string, unknown> {
  try {
    return asRecord(JSON.parse(text));
  } catch {
    // A manifest that does not parse has no scripts or settings, and the gate itself will say why.
    return {};
  }
}

export function asRecord(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? (value as Record<string, unknown>) : {};
}

/** The value at a path of keys in a JSON file, as one line. */
export function jsonKey(...path: string[]): Cut {
  return (lines) => {
    const root: unknown = parseJson(lines.map(({ text }) => text).join("\n"));
    const value = path.reduce(
      (parent, key) => (Object.hasOwn(asRecord(parent), key) ? asRecord(parent)[key] : undefined),
      root,
    );
    if (value === undefined) return [];
    const opens = (key: string, text: string): boolean =>
      text.includes(`"${key}":`) && (typeof value !== "object" || !text.includes(`"${key}": "`));
    const at = path.reduce((from, key) => lines.findIndex(({ text }, index) => index >= from && opens(key, text)), 0);
    return [{ line: lines[at]?.line ?? 1, text: typeof value === "string" ? value : JSON.stringify(value) }];
  };
}
