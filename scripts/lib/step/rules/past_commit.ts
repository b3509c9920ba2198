// A commit as read from the history, and what it says about a step.
import { Ledger, type Step } from "../../../../schema/ledger.ts";
import { KeptFinding } from "../../../../schema/review.ts";
import { markDone } from "../../ledger/rules/transitions.ts";
import { listed } from "../../system/rules/text.ts";
import { trailersIn, waiversIn } from "./trailers.ts";

/**
 * How a commit's trailers relate to its files.
 * - `bound`: they were written for these files.
 * - `rebased`: for the same change, on other files.
 * - `amended`: for another change.
 * - `unbound`: they name no files, as those of version 0.1.0 do, or there are none.
 */
export type Binding = "bound" | "rebased" | "amended" | "unbound";

export interface PastCommit {
  hash: string;
  tree: string;
  parents: string[];
  date: string;
  message: string;
  binding: Binding;
}

export function isOfPlan({ planDoc }: Pick<Ledger, "planDoc">, { message }: PastCommit): boolean {
  return trailersIn(message, "Plan").includes(planDoc);
}

export function stepIdsIn({ message }: PastCommit): number[] {
  return trailersIn(message, "Step").map(Number);
}

/** Marks the step done, with all that its commit's trailers record. */
export function restoreStep(step: Step, { hash, date, message, binding }: PastCommit): void {
  markDone(step, hash, date);
  step.rebased = binding === "rebased" || undefined;
  step.amended = binding === "amended" || undefined;
  step.learnings = trailersIn(message, "Learning");
  step.waivers = waiversIn(message, "Waiver");
  step.dismissed = waiversIn(message, "Dismissed");
  step.reopened = trailersIn(message, "Reopened")[0];

  const [, verdict, rounds] = /^(\w+), (\d+)r$/.exec(trailersIn(message, "Review")[0] ?? "") ?? [];
  const gates = trailersIn(message, "Gate").map((text) => [text.replace(/: [^:]*$/, ""), text.replace(/^.*: /, "")]);
  step.verification = { ...Object.fromEntries(gates), review: verdict ? { verdict, rounds: Number(rounds) } : null };

  const questions = waiversIn(message, "Question").map(({ key, reason }) => openQuestion(key, reason));
  if (questions.length > 0) step.findings = questions;
  const answers = trailersIn(message, "Answer").map((answer) => ({ question: "", answer }));
  if (answers.length > 0) step.answers = answers;
  const tests = trailersIn(message, "Changed-Test");
  const changedTests = `these tests, as they were before the step, fail on the new code: ${listed(tests)}`;
  if (tests.length > 0) step.probes = [{ kind: "changed-test", message: changedTests, tests }];
}

/** A trailer keeps only a question's key and words. */
function openQuestion(key: string, summary: string): KeptFinding {
  const place = { file: "", line: null, evidence: "", quoteFound: false };
  const kind = { label: "ask", scope: "in-step", requiresHuman: true, autoFixable: false } as const;
  return { key, summary, ...kind, ...place, perspectives: [], fate: "open" };
}
