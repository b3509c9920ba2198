// Reads "Depends on" values, and checks the graph that they make. What is not understood is refused, never dropped.
import type { PlanStep } from "../../../schema/plan.ts";
import { clip, oneLine } from "../text.ts";
import { MOST_STEPS, problem } from "./problem.ts";

const NONE = /^(?:none|nothing|no|no dependencies|n\/?a|nil|null|なし|無し|[-–—]+)?$/;
const FILLER = /steps?|tasks?|ステップ|\band\b|[#,;&+/、・と\s]/g;
const NAMES_A_STEP = /(?:\b(?:steps?|tasks?) ?|#)\d/;

/** With `strict` off the label may introduce prose, which is passed over unless it names a step. */
export function readDependencies(value: string, line: number, strict: boolean): number[] {
  const text = oneLine(value.normalize("NFKC")).toLowerCase();
  const ids: number[] = [];
  const rest = text
    .replace(/\([^()]*\)/g, (remark) => (NAMES_A_STEP.test(remark) || /^\([\d, ]+\)$/.test(remark) ? remark : ""))
    .replace(/[*_`[\]"]|[.。]$/g, "")
    .trim();
  if (NONE.test(rest)) return [];
  const left = rest.replace(
    /(\d+)(?: ?(?:[-–—~〜]|\.\.|to|through) ?(?:step |#)?(\d+))?/g,
    (whole, from, to = from) => {
      const length = Number(to) - Number(from) + 1;
      if (length < 1 || length > MOST_STEPS) return whole;
      ids.push(...Array.from({ length }, (_, offset) => Number(from) + offset));
      return "";
    },
  );
  if (ids.length > 0 && left.replace(FILLER, "") === "") return ids;
  if (!strict && !NAMES_A_STEP.test(text)) return [];
  throw problem(
    line,
    `cannot tell which steps "${clip(oneLine(value), 80)}" means; write ids such as "1, 2", or "none"`,
  );
}

/** `lines` holds the line of each step's heading. */
export function checkGraph(steps: PlanStep[], lines: number[]): void {
  const byId = new Map<number, { step: PlanStep; line: number }>();
  steps.forEach((step, index) => {
    const [line = 1, first] = [lines[index], byId.get(step.id)];
    if (first) throw problem(line, `duplicate step id ${step.id}, first used on line ${first.line}`);
    byId.set(step.id, { step, line });
  });

  const cleared = new Set<number>();
  const path: number[] = [];
  const visit = ({ step, line }: { step: PlanStep; line: number }): void => {
    if (cleared.has(step.id)) return;
    if (path.includes(step.id)) {
      throw problem(
        line,
        `the steps form a dependency cycle: ${[...path.slice(path.indexOf(step.id)), step.id].join(" → ")}`,
      );
    }
    path.push(step.id);
    for (const id of step.dependsOn) {
      const dependency = byId.get(id);
      if (!dependency) throw problem(line, `step ${step.id} depends on unknown step ${id}`);
      visit(dependency);
    }
    path.pop();
    cleared.add(step.id);
  };
  byId.forEach(visit);
}
