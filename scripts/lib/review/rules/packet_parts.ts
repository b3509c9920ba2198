// Cuts a packet into files that Claude Code's Read takes in one call each.

/** Read returns 25,000 tokens a call. Code takes about three bytes a token, so this leaves room for denser text. */
const MAX_PART_BYTES = 48_000;
/** Older versions of Read stop at 2,000 lines, and cut a line at 2,000 characters. */
const MAX_PART_LINES = 1500;
const LONGEST_LINE = /[^]{1,1900}/gu;

/** The file of a packet's part, counted from 0. */
export function partName(perspective: string, index: number): string {
  return index === 0 ? `${perspective}.txt` : `${perspective}.${index + 1}.txt`;
}

/** Each part but the last ends by naming the next. `pathOf` gives a part's path. */
export function partsOf(packet: string, pathOf: (index: number) => string): string[] {
  const parts: string[][] = [];
  let bytes = 0;
  for (const line of packet.trimEnd().split("\n").flatMap(wrapped)) {
    const size = Buffer.byteLength(line) + 1;
    const current = parts.at(-1);
    if (current && current.length < MAX_PART_LINES && bytes + size <= MAX_PART_BYTES) {
      current.push(line);
      bytes += size;
    } else {
      parts.push([line]);
      bytes = size;
    }
  }
  return parts.map((lines, index) => {
    const goesOn = `[End of part ${index + 1} of ${parts.length}. The packet goes on in ${pathOf(index + 1)}]\n`;
    return `${lines.join("\n")}\n${index + 1 < parts.length ? goesOn : ""}`;
  });
}

/** A very long line goes on in the next, after the mark ↩. */
function wrapped(line: string): string[] {
  const pieces = line.match(LONGEST_LINE) ?? [""];
  return pieces.map((piece, index) => (index + 1 < pieces.length ? `${piece}↩` : piece));
}
