// Reads a plan. It loads the Markdown and YAML parsers, so quick paths import it only when the plan has changed.
import type { Plan } from "../../../../schema/plan.ts";
import { graphFault } from "../../ledger/rules/dependency_graph.ts";
import { fieldAt, readStep } from "./fields.ts";
import { splitFrontMatter } from "./front_matter.ts";
import { outline } from "./outline.ts";
import { MAX_STEPS, problem, unreadable } from "./problem.ts";

const MAX_LINE_LENGTH = 20_000;

export function parsePlan(source: string): Plan {
  const { values: frontMatter, problems, body, bodyLine } = splitFrontMatter(source);
  const unfit = body.findIndex((line) => line.length > MAX_LINE_LENGTH || line.includes("\0"));
  if (body[unfit]?.includes("\0")) throw problem(bodyLine + unfit, "it holds a NUL byte; save the plan as UTF-8 text");
  if (unfit >= 0) throw problem(bodyLine + unfit, `the line is over the limit of ${MAX_LINE_LENGTH} characters`);

  const fatal = problems.filter(({ newInputOnly }) => !newInputOnly);
  if (fatal.length > 0) throw unreadable("the plan", fatal);
  const { title, background: outside, sections } = outline(body, bodyLine);
  const lines = sections.map((section) => section.lines[0].number);
  if (sections.length === 0) throw problem(bodyLine, 'it has no steps; open each with "### Step 1 — <title>"');
  if (sections.length > MAX_STEPS) {
    throw problem(lines[MAX_STEPS] ?? 1, `it is over the limit of ${MAX_STEPS} steps; split the plan`);
  }
  const steps = sections.map(readStep);
  const fault = graphFault(steps);
  if (fault) throw problem(lines[steps.indexOf(fault.step)] ?? 1, fault.cause);
  const background = outside
    .map(({ text }) => text)
    .join("\n")
    .trim();
  return { title: title || (steps[0]?.title ?? ""), frontMatter, background, steps };
}

/** Bare labels on adjoining lines are one paragraph to Markdown, which a formatter may run together. Bullets stay apart. */
export function withBullets(source: string): string {
  const { body, bodyLine } = splitFrontMatter(source);
  const lines = outline(body, bodyLine).sections.flatMap((section) => section.lines.slice(1));
  const bare = lines.filter((line) => !line.code && /^(?:\p{L}|\*\*)/u.test(line.text) && fieldAt(line)?.value);
  const numbers = new Set(bare.map(({ number }) => number));
  return source
    .split("\n")
    .map((text, index) => (numbers.has(index + 1) ? `- ${text}` : text))
    .join("\n");
}
