// What waits for a person, each thing with the one command that settles it.
import type { Objection } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { openObjections } from "../../ledger/rules/evidence.ts";
import { isAboutGate, REASON_BLANK } from "../../ledger/rules/objections.ts";
import { isOpen } from "../../ledger/rules/steps.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { isComplete, judgeRound } from "../../review/rules/verdict.ts";
import { command, listed } from "../../system/rules/text.ts";

export interface Need {
  kind: "question" | "objection" | "deferred" | "plan";
  /** Null where it is about the whole plan. */
  step: number | null;
  /** One line that says what waits. */
  title: string;
  /** The questions, objections and findings. They are other people's words, and models'. */
  details: string[];
  /** To be run in the plan's worktree. A blank in <angle brackets> is for the person's own words. */
  command: string;
  /** What `command` does, such as "To accept it". */
  purpose: string;
  alternative?: { purpose: string; command: string };
}

const ANSWER_BLANK = "<your answer>";

export function needsOf(ledger: Ledger): Need[] {
  if (ledger.closed) return [];
  return ledger.steps.flatMap((step) => {
    if (step.status === "blocked") return [blockedNeed(ledger, step)];
    return step.status === "deferred" ? deferredNeed(ledger, step) : [];
  });
}

/** Something that stands in the way of every step, such as a dirty tree. */
export function planNeed(title: string, why: string, remedy: string): Need {
  return { kind: "plan", step: null, title, details: [why], purpose: "To go on", command: remedy };
}

function blockedNeed(ledger: Ledger, step: Step): Need {
  const answer = command("dev-loop", "answer", step.id, ANSWER_BLANK);
  const objections = waivableObjections(ledger, step);
  const keys = objections.map(({ key }) => key);
  // The review words its tasks as "[key] finding", which `objections` says more plainly.
  const tasks = (step.blocked?.tasks ?? []).filter((task) => !keys.some((key) => task.startsWith(`[${key}]`)));
  const details = [...tasks, ...objections.map(({ message }) => message)];
  if (objections.length === 0) {
    const title = `Step ${step.id} (${step.title}) is blocked, and waits for your answer`;
    return { kind: "question", step: step.id, title, details, purpose: "To answer", command: answer };
  }
  return {
    kind: "objection",
    step: step.id,
    title: `Step ${step.id} (${step.title}) cannot be committed as it is`,
    details,
    purpose: "To accept it",
    command: command("dev-loop", "waive", ...keys, "--step", step.id, "--reason", REASON_BLANK),
    alternative: { purpose: "Or to say what should change", command: answer },
  };
}

/** A red gate is left out: it wants mending, and a report should not invite a waiver of the tests. */
function waivableObjections(ledger: Ledger, step: Step): Objection[] {
  const gates = step.evidence?.gates;
  const fromChecks = gates ? openObjections(ledger, step, gates).filter((objection) => !isAboutGate(objection)) : [];
  const round = step.blocked?.by === "review" ? step.evidence?.rounds.findLast(isComplete) : undefined;
  const findings = round ? judgeRound(ledger, step, round).blocking : [];
  const fromReview = findings.map((found) => ({ key: found.key, message: `Review: ${describeFinding(found)}` }));
  return [...fromChecks, ...fromReview];
}

function deferredNeed(ledger: Ledger, step: Step): Need[] {
  const waiting = ledger.steps.filter((other) => isOpen(other) && other.dependsOn.includes(step.id));
  if (waiting.length === 0) return [];
  const need: Need = {
    kind: "deferred",
    step: step.id,
    title: `Step ${step.id} (${step.title}) is deferred, and holds up step ${listed(waiting.map(({ id }) => id))}`,
    details: step.deferred ? [step.deferred] : [],
    purpose: "To take it up",
    command: command("dev-loop", "start", step.id),
  };
  return [need];
}
