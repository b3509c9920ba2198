// Reads a settings file of any format as lines, and as blocks that indentation holds together.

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
