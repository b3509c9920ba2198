// A step that is added without approval. Its title and goal are one line each, so neither can open a field or a step.
import type { Ledger } from "../../../../schema/ledger.ts";
import type { PlanStep } from "../../../../schema/plan.ts";
import { UNAPPROVED_LINE } from "../../ledger/rules/declarations.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";
import { splitFrontMatter } from "./front_matter.ts";
import { outline } from "./outline.ts";
import { parsePlan } from "./parse.ts";
import { asPlanLine } from "./plan_line.ts";

const MAX_LENGTH = { title: 200, goal: 4000 };

export interface Addition {
  title: string;
  goal?: string;
}

/** The plan's text with the new step after its last, and that step as any later reading of the text will give it. */
export function withAddedStep(source: string, ledger: Ledger, addition: Addition): { text: string; step: PlanStep } {
  const title = asPlanText("title", addition.title);
  const goal = asPlanText("goal", addition.goal ?? "") || title;
  if (!/[\p{L}\p{N}]/u.test(title)) throw new CliError(EXIT.usage, "Cannot add a step: its title needs a word");
  const id = Math.max(...ledger.steps.map((step) => step.id), ...Object.keys(ledger.dropped).map(Number)) + 1;

  const { body, bodyLine } = splitFrontMatter(source);
  const last = outline(body, bodyLine, []).sections.at(-1);
  const lines = source.split(/\r\n?|\n/);
  const end = (last?.body.at(-1) ?? last?.heading)?.number ?? lines.length;
  const parts = [
    lines.slice(0, end).join("\n"),
    `${"#".repeat(last?.heading.depth ?? 3)} Step ${id} — ${title}`,
    `- **Goal**: ${goal}\n${UNAPPROVED_LINE}`,
    lines.slice(end).join("\n"),
  ];
  const text = `${parts
    .map((part) => part.trimEnd())
    .join("\n\n")
    .trimEnd()}\n`;
  const { steps } = parsePlan(text);
  return { text, step: steps.at(-1)! };
}

function asPlanText(name: "title" | "goal", text: string): string {
  if (text.length > MAX_LENGTH[name]) {
    throw new CliError(
      EXIT.usage,
      `Cannot add a step: its ${name} is over the limit of ${MAX_LENGTH[name]} characters`,
    );
  }
  return asPlanLine(text);
}
