// Cuts out of a settings file the lines that matter, so that a new dependency, a comment or a reformat is no change.
import { jsonValueLine } from "../formats/json.ts";
import { indentedBlocks, meaningfulLines, type SourceLine } from "../formats/lines.ts";
import { withTables } from "../formats/toml.ts";

export type Cut = (text: string) => SourceLine[];

export const wholeFile: Cut = meaningfulLines;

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

/** The indented blocks whose first line matches `opening`, and of which some line matches `holding`. */
export function blocks(opening: RegExp, holding = /^/): Cut {
  return (text) =>
    indentedBlocks(meaningfulLines(text), opening)
      .filter((block) => block.some((line) => holding.test(line.text)))
      .flat();
}

/** What `cut` gives, less the blocks whose first line matches `opening`. */
export function withoutBlocks(opening: RegExp, cut = wholeFile): Cut {
  return (text) => {
    const lines = cut(text);
    const dropped = new Set(indentedBlocks(lines, opening).flat());
    return lines.filter((line) => !dropped.has(line) && !/^\s*\]$/.test(line.text));
  };
}

export function allOf(...cuts: Cut[]): Cut {
  return (text) => {
    const lines = cuts.flatMap((cut) => cut(text));
    return [...new Map(lines.map((line) => [`${line.line} ${line.text}`, line])).values()];
  };
}

/** The TOML or INI tables whose heading matches. A dotted key counts as if it were in the table that it names. */
export function tables(heading: RegExp): Cut {
  return (text) =>
    withTables(meaningfulLines(text)).filter((line) => {
      const dottedKey = [line.table, line.text.slice(0, 200)].filter(Boolean).join(".");
      return heading.test(line.table) || (!line.isHeading && heading.test(dottedKey));
    });
}

export function jsonKey(key: string): Cut {
  return (text) => jsonValueLine(text, [key]);
}
