// How far a plan has come: as figures, as one line and as a picture. These need no whole record, so the hooks use them too.
import { type Ledger, Step } from "../../../../schema/ledger.ts";
import { freshGates, gatesPassed } from "../../ledger/rules/evidence.ts";
import { currentStepOf } from "../../ledger/rules/steps.ts";
import { isComplete, reviewSettings } from "../../review/rules/verdict.ts";
import { clip, oneLine, plural } from "../../system/rules/text.ts";

type WithSteps = { steps: Pick<Step, "status">[] };

function doneCount({ steps }: WithSteps): number {
  return steps.filter(({ status }) => status === "done").length;
}

export function progressText(plan: WithSteps): string {
  return `${doneCount(plan)} of ${plural(plan.steps.length, "step")} done`;
}

export function percentOf(ledger: Ledger): number {
  const done = doneCount(ledger);
  const all = ledger.steps.length;
  return done === all ? 100 : Math.min(99, Math.round((100 * done) / all));
}

export function tasksOf({ steps }: Ledger): string[] {
  return steps.flatMap(({ id, blocked }) => blocked?.tasks.map((task) => `step ${id}: ${task}`) ?? []);
}

/** The status, but a done step whose commit was rewritten since is not plainly done. */
export function statusWord({ status, amended, rebased }: Step): string {
  if (status !== "done") return status;
  if (amended) return "amended";
  return rebased ? "rebased" : status;
}

type TreeState = "busy" | { hash: string };

/** The status line. `tree` is needed only where the step has a gate result. */
export function progressLine(ledger: Ledger, tree?: TreeState): string {
  const step = currentStepOf(ledger);
  const parts = [`${ledger.slug} ${doneCount(ledger)}/${ledger.steps.length}`, stageOf(ledger, step, tree)];
  const rounds = step?.evidence?.rounds ?? [];
  const roundNumber = rounds.filter((round) => isComplete(round) || round === rounds.at(-1)).length;
  if (roundNumber > 0) parts.push(`review ${roundNumber}/${reviewSettings(ledger).maxRounds}`);
  return parts.join(" · ");
}

function stageOf(ledger: Ledger, step: Step | undefined, tree: TreeState | undefined): string {
  if (tree === "busy") return "running";
  if (!step) return "ready to finish";
  if (step.status === "blocked") return `step ${step.id} blocked`;
  if (step.status !== "in-progress") return `step ${step.id} next`;
  if (!tree) return "gates not run";
  if (!freshGates(ledger, tree.hash, step)) return "gates stale";
  return gatesPassed(ledger, tree.hash, step) ? "gates green" : "gates red";
}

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
