// What changed between two versions of a plan, section by section.
import { listed, markdownText } from "../../system/rules/text.ts";

/** One line for each kind of change; none for the same text. */
export function changesBetween(original: string, current: string): string[] {
  const before = sectionsOf(original);
  const after = sectionsOf(current);
  const kinds = {
    Added: [...after.keys()].filter((title) => !before.has(title)),
    Edited: [...after.keys()].filter((title) => before.has(title) && before.get(title) !== after.get(title)),
    Removed: [...before.keys()].filter((title) => !after.has(title)),
  };
  const lines = Object.entries(kinds)
    .filter(([, titles]) => titles.length > 0)
    .map(([kind, titles]) => `${kind}: ${markdownText(listed(titles, 20))}`);
  return lines.length === 0 && original !== current ? ["Only order or spacing."] : lines;
}

/** The text under each heading. */
function sectionsOf(plan: string): Map<string, string> {
  const sections = new Map<string, string>();
  let title = "(the opening)";
  let inCode = false;
  for (const line of plan.split("\n").map((text) => text.trimEnd())) {
    if (/^ {0,3}(```|~~~)/.test(line)) inCode = !inCode;
    if (!inCode && /^#{1,6} /.test(line)) title = line.replace(/^#+ +/, "");
    if (line) sections.set(title, `${sections.get(title) ?? ""}${line}\n`);
  }
  return sections;
}
