// Finds what was meant as a step but stands outside every step, where it would be dropped without a word.
import { type Field, readFields } from "./fields.ts";
import type { PlanLine } from "./lines.ts";
import { isSlipForStep, miswrittenSteps } from "./miswritten_steps.ts";
import { headingText, type Outline } from "./outline.ts";
import { type Problem, quoted } from "./problem.ts";

/** A heading outside the steps with its lines, or the lines under the plan's title. */
interface Passage {
  heading: PlanLine | undefined;
  lines: PlanLine[];
}

const FIELD_NAMES: Partial<Record<Field["kind"], string>> = { goal: "Goal", check: "Check", depends: "dependency" };

export function lostSteps(found: Outline): Problem[] {
  const { background, sections } = found;
  const steps = sections.map(({ heading }) => heading);
  const [firstStep] = steps;
  if (!firstStep) return [];
  const stepDepthAt = new Map(steps.map(({ number, depth }) => [number, depth]));
  const stepDepthBefore = new Map(
    sections.map(({ heading, body }) => [(body.at(-1) ?? heading).number + 1, heading.depth]),
  );

  const problems: Problem[] = [];
  const refusedHeadings = new Set<number | undefined>();
  for (const { heading, lines } of passagesOf(background)) {
    const depth = heading?.depth ?? 0;
    const nextStepDepth = stepDepthAt.get(((lines.at(-1) ?? heading)?.number ?? 0) + 1) ?? 0;
    // The plan as a whole may state a goal, and so may a phase that only groups the steps below it.
    const mayHaveGoal = !heading || nextStepDepth > depth;
    const fields = readFields(lines).filter(({ isDoubtful }) => !isDoubtful);
    const field = fields.find(({ kind }) => kind === "check" || (kind === "goal" && !mayHaveGoal));
    if (field) problems.push(strayField(field, heading));
    if (field) refusedHeadings.add(heading?.number);
    if (field || !heading) continue;

    const isBesideStep = nextStepDepth === depth || stepDepthBefore.get(heading.number) === depth;
    const [label] = readFields([heading]).filter(({ kind }) => kind === "goal" || kind === "check");
    if (label && isAtStepLevel(heading, firstStep)) problems.push(strayField(label, undefined));
    else if (isMeantAsStep(heading, { isBesideStep })) problems.push(strayHeading(heading));
    else if (isBesideStep && !mayHaveGoal) problems.push(...strayDependency(fields, heading));
  }
  for (const { line } of problems) refusedHeadings.add(line);
  return [...problems, ...miswrittenSteps(found).filter(({ line }) => !refusedHeadings.has(line))];
}

/** A section of the plan may well list files, or depend on a library. Only a step waits for steps. */
function strayDependency(fields: Field[], heading: PlanLine): Problem[] {
  const field = fields.find(({ kind }) => kind === "depends");
  if (!field) return [];
  const namesSteps = /^\W*(?:steps? |tasks? )?\d+(?:$|\W*\d|[.,]| and | \()/i.test(field.value);
  return namesSteps || fields.some(({ kind }) => kind === "files") ? [strayField(field, heading)] : [];
}

function passagesOf(background: PlanLine[]): Passage[] {
  const passages: Passage[] = [{ heading: undefined, lines: [] }];
  for (const line of background) {
    if (line.depth) passages.push({ heading: line, lines: [] });
    else passages.at(-1)?.lines.push(line);
  }
  return passages;
}

/** `## Goal` above the steps, or `## Checks` below them, is a section of the plan and not a field that lost its step. */
function isAtStepLevel({ number, depth = 0 }: PlanLine, firstStep: PlanLine): boolean {
  const stepDepth = firstStep.depth ?? 0;
  return number < firstStep.number ? depth > stepDepth : depth >= stepDepth;
}

/** A step needs no goal, so only its heading may give it away: `Setp 2` anywhere, or `Phase 2` and `2.` among steps. */
function isMeantAsStep(heading: PlanLine, { isBesideStep }: { isBesideStep: boolean }): boolean {
  if (isBesideStep && /^step(?::| [-–—] )/i.test(headingText(heading))) return true;
  const [match, word = ""] = /^(\p{L}+ ?)?\d{1,3}(?:[.:)]|\s[-–—]|$)/u.exec(headingText(heading)) ?? [];
  return match !== undefined && (isBesideStep || isSlipForStep(word));
}

function strayField({ kind, line }: Field, heading: PlanLine | undefined): Problem {
  const what = FIELD_NAMES[kind];
  const where = heading ? `under ${quoted(headingText(heading))}, which opens no step` : "outside every step";
  const fix = heading ? 'begin that heading with "Step N"' : "move it into a step";
  return { line: line.number, cause: `this ${what} stands ${where}; ${fix}, or use another label`, newInputOnly: true };
}

function strayHeading(heading: PlanLine): Problem {
  const cause = `${quoted(headingText(heading))} opens no step; begin it with "Step N", or reword it`;
  return { line: heading.number, cause, newInputOnly: true };
}
