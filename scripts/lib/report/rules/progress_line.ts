// The plan in one line: its name, the steps done, and how far the current step has come.
import { type Ledger, Step } from "../../../../schema/ledger.ts";
import { freshGates, gatesPassed } from "../../ledger/rules/evidence.ts";
import { currentStepOf } from "../../ledger/rules/steps.ts";
import { isComplete, reviewSettings } from "../../review/rules/verdict.ts";
import { doneCount } from "./overview.ts";

type TreeState = "busy" | { hash: string };

/** `tree` is needed only where the step has a gate result. */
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
