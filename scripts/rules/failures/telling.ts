// Picks the lines of a failed command's output that say most about why it failed.
import { clip, printable } from "../text.ts";

export function tellingLines(output: string, most = 20): string[] {
  const lines = printable(output)
    .split("\n")
    .filter((line) => line.trim() !== "");
  return lines.slice(-most).map((line) => clip(line, 200));
}
