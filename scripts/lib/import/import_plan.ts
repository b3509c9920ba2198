// Turns any other plan into a draft of ours, with nothing dropped.
import { parseNewPlan } from "../plan/rules/parse.ts";
import { MAX_PLAN_BYTES, MAX_STEPS } from "../plan/rules/problem.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { layOut } from "./draft.ts";
import { renderDraft } from "./misreadings.ts";
import { sourceNote, withTitle } from "./origin.ts";
import { readForeignPlan } from "./read_source.ts";

export interface PlanSource {
  text: string;
  /** As the draft should name it. Absent for standard input. */
  path?: string;
  /** The names in its folder. A folder's name ends in a slash. */
  siblings?: string[];
}

export interface ImportedPlan {
  draft: string;
  steps: { id: number; title: string }[];
}

export function importPlan(source: PlanSource): ImportedPlan {
  const name = source.path ?? "standard input";
  const refuse = (cause: string): CliError => new CliError(EXIT.usage, `Cannot import ${name}: ${cause}`);
  if (source.text.includes("\0")) throw refuse("it holds a NUL byte; save it as UTF-8 text");
  const plan = readForeignPlan(source.text.replace(/\r\n?/g, "\n"), source.path);
  const open = plan.tasks.filter(({ isDone }) => !isDone);
  if (plan.tasks.length === 0) {
    throw refuse(
      "it has no steps: no numbered headings, checkboxes or list of tasks. /plan-init can make a plan from it",
    );
  }
  if (open.length === 0) throw refuse("it has no steps left, since all of its work is ticked off");
  if (open.length > MAX_STEPS) throw refuse(`it is over the limit of ${MAX_STEPS} steps; split it`);

  const note = source.path ? sourceNote(source.path, source.siblings) : [];
  const draft = renderDraft(layOut(withTitle(plan, source.path), note));
  if (Buffer.byteLength(draft) > MAX_PLAN_BYTES) {
    throw refuse(`its draft is over the limit of ${MAX_PLAN_BYTES} bytes; split it`);
  }
  const { steps } = parseNewPlan(draft);
  if (steps.length !== open.length || steps.some(({ check }) => check !== null)) {
    throw new Error(`The draft of ${name} does not read as it was written`);
  }
  return { draft, steps: steps.map(({ id, title }) => ({ id, title })) };
}
