// Reads a plan. It loads the YAML parser, so quick paths import it only when the plan has changed.
import type { Plan } from "../../../../schema/plan.ts";
import { graphFaults } from "../../ledger/rules/steps.ts";
import { hash } from "../../system/rules/hash.ts";
import { readFields } from "./fields.ts";
import { textOfLines, outline } from "./outline.ts";
import { MAX_STEPS, type Problem, problem, unreadable } from "./problem.ts";
import { splitFrontMatter } from "./settings_files.ts";
import { readStep } from "./step.ts";
import { unreadLines } from "./unread.ts";

const MAX_LINE_LENGTH = 20_000;

export const NO_STEPS = 'it has no steps; open each with "### Step 1 — <title>"';

/** For a plan that dev-loop has stored. It opens whatever an earlier version accepted. */
export function parsePlan(source: string): Plan {
  const { plan, problems } = readWithProblems(source);
  const fatal = problems.filter(({ newInputOnly }) => !newInputOnly);
  if (fatal.length > 0) throw unreadable("the plan", fatal);
  return plan;
}

/**
 * For a plan that someone hands in. Where it revises the `stored` plan, what that had already is let through:
 * otherwise a done step from an earlier version, which may not change, would bar every amendment.
 */
export function parseNewPlan(source: string, stored?: string): Plan {
  const { plan, problems } = readWithProblems(source);
  const keyOf = ({ cause }: Problem): string => cause.replace(/[^\p{L}\p{N}]/gu, "");
  const known = new Set(problems.length > 0 && stored ? readWithProblems(stored).problems.map(keyOf) : []);
  const fresh = problems.filter((found) => !found.newInputOnly || !known.has(keyOf(found)));
  if (fresh.length > 0) throw unreadable("the plan", fresh);
  return plan;
}

function readWithProblems(source: string): { plan: Plan; problems: Problem[] } {
  const { values: frontMatter, problems, body, bodyLine } = splitFrontMatter(source);
  refuseUnfitLines(body, bodyLine);
  const found = outline(body, bodyLine, problems);
  const { sections } = found;
  const tooMany = sections[MAX_STEPS];
  if (tooMany) throw problem(tooMany.heading.number, `it is over the limit of ${MAX_STEPS} steps; split the plan`);
  if (sections.length === 0) problems.push({ line: bodyLine, cause: NO_STEPS });

  const steps = sections.map((section) => readStep(section, problems));
  const lineOf = new Map(steps.map((step, index) => [step, sections[index]?.heading.number ?? bodyLine]));
  const faults = graphFaults(steps).map(({ step, cause }) => ({ line: lineOf.get(step) ?? bodyLine, cause }));
  const title = found.title || (steps[0]?.title ?? "");
  const background = textOfLines(found.background).replace(/^=+\s*/, "");
  const plan: Plan = { title, frontMatter, background, steps };
  return { plan, problems: [...problems, ...faults, ...unreadLines(found)] };
}

function refuseUnfitLines(body: string[], bodyLine: number): void {
  for (const [index, line] of body.entries()) {
    if (line.includes("\0")) throw problem(bodyLine + index, "it holds a NUL byte; save the plan as UTF-8 text");
    if (line.length > MAX_LINE_LENGTH) {
      throw problem(bodyLine + index, `the line is over the limit of ${MAX_LINE_LENGTH} characters`);
    }
  }
}

/** Bare labels on adjoining lines are one paragraph to Markdown, which a formatter may run together. Bullets stay apart. */
export function withBullets(source: string): string {
  const { body, bodyLine } = splitFrontMatter(source);
  const fields = outline(body, bodyLine, []).sections.flatMap((section) => readFields(section.body));
  const bare = fields.filter(({ line, value }) => value && /^(?:\p{L}|\*\*)/u.test(line.text));
  const numbers = new Set(bare.map(({ line }) => line.number));
  return source
    .split("\n")
    .map((text, index) => (numbers.has(index + 1) ? `- ${text}` : text))
    .join("\n");
}

/** For the plan's branch, folder and file. ASCII, because toolchains stumble over other paths. What a title loses that way, a hash keeps distinct. */
export function slugOf(title: string): string {
  const plain = title.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
  const words = plain.replace(/[^a-z0-9]+/g, "-").replace(/^-|-$/g, "");
  const short = words.length > 40 ? words.slice(0, 41).replace(/-[^-]*$/, "") : words;
  const lossy = short === "" || /(?![a-z])\p{L}/u.test(plain);
  return lossy ? `${short || "plan"}-${hash(title, 6)}` : short;
}

export function isSlug(text: string): boolean {
  return /^[\p{L}\p{N}][\p{L}\p{N}_-]*$/u.test(text) && Buffer.byteLength(text) <= 100;
}
