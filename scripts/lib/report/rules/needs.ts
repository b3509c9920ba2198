// What waits for a person, each thing with the one command that settles it.
import type { GateEvidence, Objection } from "../../../../schema/gates.ts";
import type { Ledger, Step } from "../../../../schema/ledger.ts";
import { acceptCommand, openDoubts } from "../../ledger/rules/doubts.ts";
import { freshGates, openObjections } from "../../ledger/rules/evidence.ts";
import { isAboutGate, REASON_BLANK, unwaived } from "../../ledger/rules/objections.ts";
import type { Snapshot } from "../../ledger/rules/snapshot.ts";
import { isOpen, stepInProgress } from "../../ledger/rules/steps.ts";
import { describeFinding } from "../../review/rules/findings.ts";
import { isComplete, judgeRound } from "../../review/rules/verdict.ts";
import type { Action } from "../../step/rules/next.ts";
import { clip, command, listed, oneLine, plural } from "../../system/rules/text.ts";
import { sessionsOf } from "./spending.ts";

export const RUN = "dev-loop run";
const MAX_REASON_CHARACTERS = 500;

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

/** In a list for several plans. */
export type NeedOfPlan = Need & { plan: string };

export function withPlanName(need: NeedOfPlan): Need {
  return { ...need, title: `${need.plan}: ${need.title}` };
}

export function needsOf(ledger: Ledger): Need[] {
  if (ledger.closed) return ledger.closed.how === "keep" ? doubtNeed(ledger) : [];
  const ofSteps = ledger.steps.flatMap((step) => {
    if (step.status === "blocked") return [withAgentsReason(ledger, blockedNeed(ledger, step))];
    return step.status === "deferred" ? deferredNeed(ledger, step) : [];
  });
  return [...unfinishedRunNeed(ledger), ...ofSteps, ...doubtNeed(ledger)];
}

/** One need for them all, since one command accepts them. */
function doubtNeed(ledger: Ledger): Need[] {
  const doubts = openDoubts(ledger);
  if (doubts.length === 0) return [];
  const lines = doubts.flatMap(({ key, message, details = [] }) => [`[${key}] ${message}`, ...details]);
  return [toAccept(null, "The plan cannot land while this is in doubt", lines, acceptCommand(doubts))];
}

function toAccept(step: number | null, title: string, details: string[], line: string): Need {
  return { kind: "objection", step, title, details, purpose: "To accept it", command: line };
}

export function answerCommand(id: number): string {
  return command("dev-loop", "answer", id, "<your answer>");
}

/** "2 things need you". Empty where nothing does. */
export function needsText(needs: Need[]): string {
  if (needs.length === 0) return "";
  return needs.length === 1 ? "1 thing needs you" : `${needs.length} things need you`;
}

const OBSTACLES: Action["kind"][] = ["branch", "stray", "drift", "trouble", "sync", "dirty"];
/** Where the plan stands while the finish, a merge or a commit to adopt waits at the checkpoint. */
const OUTSIDE_STEPS: Action["kind"][] = ["finish", "closed", "sync", "stray"];

/** What only a look at the worktree shows. It is for a plan that no run is working on, whose agent might yet mend it. */
export function worktreeNeeds({ ledger, tree }: Snapshot, { kind, why, command: remedy, step }: Action): Need[] {
  if (step && (kind === "held" || kind === "waive")) {
    const standing = kind === "held" ? tree.withheld : checkObjections(ledger, step);
    return [withAgentsReason(ledger, stepObjectionNeed(step, standing))];
  }
  const ofPlan = OUTSIDE_STEPS.includes(kind) ? freshGates(ledger, tree.hash) : undefined;
  const objections = standingIn(ofPlan, ledger);
  if (objections.length > 0) return [objectionNeed(null, "The plan cannot go on", objections)];
  // In a plan that is worked by hand, a dirty tree or a pending merge is just the person's work in hand.
  if (ledger.runs && remedy && OBSTACLES.includes(kind)) return [planNeed("No step can go on", why, remedy)];
  const lastRun = ledger.runs?.at(-1);
  const wasKilled = lastRun && !lastRun.ending && step && lastRun.sessions.at(-1)?.step === step.id;
  return wasKilled && step.status === "in-progress"
    ? [planNeed(`The last run was killed in step ${step.id}`, why, RUN)]
    : [];
}

/** Whether the worktree may hold an objection, and so is worth a look from another checkout. */
export function mayHaveObjection(ledger: Ledger): boolean {
  return stepInProgress(ledger) !== undefined || standingIn(ledger.checked, ledger).length > 0;
}

export function planNeed(title: string, why: string, remedy: string): Need {
  return { kind: "plan", step: null, title, details: [why], purpose: "To go on", command: remedy };
}

/** A run that left work undone. Nothing tells us that someone has seen to it, but the next run or commit. */
function unfinishedRunNeed({ runs, head, steps }: Ledger): Need[] {
  const ending = runs?.at(-1)?.ending;
  if (!ending || ending.head !== head) return [];
  if (ending.reason === "login" || ending.reason === "failed") {
    const title = "The last run met something that it cannot mend";
    const need = planNeed(title, ending.why, ending.next ?? "dev-loop status");
    return [{ ...need, purpose: "Before the next run" }];
  }
  const open = steps.filter(isOpen);
  // Where only a person could go on, what waits for them is a need of its own.
  if (open.length === 0 || ending.reason === "person") return [];
  return [planNeed(`The last run left ${plural(open.length, "step")} undone`, ending.why, RUN)];
}

/** The agent is told to begin its last message with its reason for what a person must accept. */
function withAgentsReason(ledger: Ledger, need: Need): Need {
  const message = sessionsOf(ledger).findLast(({ step }) => step === need.step)?.message;
  if (!message) return need;
  return { ...need, details: [...need.details, `The agent said: "${clip(oneLine(message), MAX_REASON_CHARACTERS)}"`] };
}

function blockedNeed(ledger: Ledger, step: Step): Need {
  const lastSession = sessionsOf(ledger).findLast((session) => session.step === step.id);
  const withheld = unwaived(ledger, step, lastSession?.withheld ?? []);
  const findings = blockingFindings(ledger, step);
  const objections = [...withheld, ...checkObjections(ledger, step), ...findings];
  const tasks = step.blocked?.tasks ?? [];
  const answer = answerCommand(step.id);
  if (objections.length === 0) {
    const title = `Step ${step.id} (${step.title}) is blocked, and waits for your answer`;
    return { kind: "question", step: step.id, title, details: tasks, purpose: "To answer", command: answer };
  }
  // Where findings block the step, they are its tasks.
  const otherTasks = findings.length > 0 ? [] : tasks;
  const alternative = { purpose: "Or to say what should change", command: answer };
  return { ...stepObjectionNeed(step, objections, otherTasks), alternative };
}

function stepObjectionNeed({ id, title }: Step, objections: Objection[], tasks: string[] = []): Need {
  return objectionNeed(id, `Step ${id} (${title}) cannot be committed`, objections, tasks);
}

function objectionNeed(step: number | null, heldUp: string, objections: Objection[], tasks: string[] = []): Need {
  const scope = step === null ? ["--plan-wide"] : ["--step", step];
  const waive = command("dev-loop", "waive", ...objections.map(({ key }) => key), ...scope, "--reason", REASON_BLANK);
  return toAccept(step, `${heldUp} as it is`, [...tasks, ...objections.map(({ message }) => message)], waive);
}

function checkObjections(ledger: Ledger, step: Step): Objection[] {
  return standingIn(step.evidence?.gates, ledger, step);
}

/** A red gate is left out: it wants mending, and a report should not invite a waiver of the tests. */
function standingIn(gates: GateEvidence | undefined, ledger: Ledger, step?: Step): Objection[] {
  return gates ? openObjections(ledger, step, gates).filter((objection) => !isAboutGate(objection)) : [];
}

function blockingFindings(ledger: Ledger, step: Step): Objection[] {
  const round = step.blocked?.by === "review" ? step.evidence?.rounds.findLast(isComplete) : undefined;
  const findings = round ? judgeRound(ledger, step, round).blocking : [];
  return findings.map((found) => ({ key: found.key, message: `Review: ${describeFinding(found)}` }));
}

function deferredNeed(ledger: Ledger, step: Step): Need[] {
  const waiting = ledger.steps.filter((other) => isOpen(other) && other.dependsOn.includes(step.id));
  if (waiting.length === 0) return [];
  const title = `Step ${step.id} (${step.title}) is deferred, and holds up step ${listed(waiting.map(({ id }) => id))}`;
  const details = step.deferred ? [step.deferred] : [];
  const start = command("dev-loop", "start", step.id);
  return [{ kind: "deferred", step: step.id, title, details, purpose: "To take it up", command: start }];
}
