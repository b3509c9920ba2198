// The plan in one line: its name, the steps done, and how far the current step has come.
import type { Ledger } from "../../../../schema/ledger.ts";
import { freshGates, gatesPassed } from "../../ledger/rules/evidence.ts";
import { currentStepOf } from "../../ledger/rules/steps.ts";
import { isComplete, reviewSettings } from "../../review/rules/verdict.ts";

/** `tree` is needed only where the step has a gate result. */
export function progressLine(ledger: Ledger, tree?: "busy" | { hash: string }): string {
  const step = currentStepOf(ledger);
  const parts = [
    `${ledger.slug} ${ledger.steps.filter(({ status }) => status === "done").length}/${ledger.steps.length}`,
  ];
  if (tree === "busy") parts.push("running");
  else if (!step) parts.push("ready to finish");
  else if (step.status !== "in-progress") {
    parts.push(`step ${step.id} ${step.status === "blocked" ? "blocked" : "next"}`);
  } else if (!tree) parts.push("gates not run");
  else if (!freshGates(ledger, tree.hash, step)) parts.push("gates stale");
  else parts.push(gatesPassed(ledger, tree.hash, step) ? "gates green" : "gates red");

  const rounds = step?.evidence?.rounds ?? [];
  const number = rounds.filter((round) => isComplete(round) || round === rounds.at(-1)).length;
  if (number > 0) parts.push(`review ${number}/${reviewSettings(ledger).maxRounds}`);
  return parts.join(" · ");
}
