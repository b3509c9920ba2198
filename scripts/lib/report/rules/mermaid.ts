// The steps and their state as a Mermaid flowchart.
import type { Ledger } from "../../../../schema/ledger.ts";
import { clip, oneLine } from "../../system/rules/text.ts";

const FILLS = {
  done: "#c8e6c9",
  "in-progress": "#bbdefb",
  blocked: "#ffcdd2",
  deferred: "#eeeeee",
  pending: "#ffffff",
};

export function mermaidOf({ steps }: Ledger): string {
  // Anything but letters, digits and plain punctuation becomes a Mermaid entity.
  const label = (text: string): string =>
    clip(oneLine(text), 60).replace(/[^\p{L}\p{N} .,…/-]/gu, (char) => `#${char.codePointAt(0)};`);
  const style = (status: string): string => status.replace("-", "_");
  return [
    "flowchart TD",
    ...steps.map(({ id, title, status }) => `  s${id}["Step ${id}: ${label(title)} (${status})"]:::${style(status)}`),
    ...steps.flatMap(({ id, dependsOn }) => dependsOn.map((before) => `  s${before} --> s${id}`)),
    ...Object.entries(FILLS).map(([status, fill]) => `  classDef ${style(status)} fill:${fill},color:#000000`),
  ].join("\n");
}
