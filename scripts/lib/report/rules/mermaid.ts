// The steps and their state as a Mermaid flowchart.
import { type Ledger, Step } from "../../../../schema/ledger.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import { statusWord } from "./overview.ts";

const FILLS = {
  done: "#c8e6c9",
  "in-progress": "#bbdefb",
  blocked: "#ffcdd2",
  deferred: "#eeeeee",
  pending: "#ffffff",
};

export function mermaidOf({ steps }: Ledger): string {
  return [
    "flowchart TD",
    ...steps.map(nodeOf),
    ...steps.flatMap(({ id, dependsOn }) => dependsOn.map((before) => `  s${before} --> s${id}`)),
    ...Object.entries(FILLS).map(([status, fill]) => `  classDef ${classOf(status)} fill:${fill},color:#000000`),
  ].join("\n");
}

function nodeOf(step: Step): string {
  // Anything but letters, digits and plain punctuation becomes a Mermaid entity.
  const title = clip(oneLine(step.title), 60).replace(/[^\p{L}\p{N} .,…/-]/gu, (char) => `#${char.codePointAt(0)};`);
  return `  s${step.id}["Step ${step.id}: ${title} (${statusWord(step)})"]:::${classOf(step.status)}`;
}

function classOf(status: string): string {
  return status.replace("-", "_");
}
