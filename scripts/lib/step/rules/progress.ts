// How commits become a ledger's progress: a step that was just committed, or a whole plan from its trailers.
import { Ledger, LEDGER_VERSION, type Step } from "../../../../schema/ledger.ts";
import { type Plan, PlanStep } from "../../../../schema/plan.ts";
import { KeptFinding } from "../../../../schema/review.ts";
import { FrontMatter, type Settings } from "../../../../schema/settings.ts";
import { acceptHead } from "../../ledger/rules/baseline.ts";
import { flakyDoubt, raiseDoubt } from "../../ledger/rules/doubts.ts";
import { outcomeText } from "../../ledger/rules/objections.ts";
import { flakyGatesOf, isOpen } from "../../ledger/rules/steps.ts";
import {
  blockStep,
  confirmRebasedSteps,
  deferStep,
  markDone,
  newStep,
  reopenStep,
} from "../../ledger/rules/transitions.ts";
import { findingsWithFates, followupSteps } from "../../review/rules/fates.ts";
import { finalReview, freshRound } from "../../review/rules/verdict.ts";
import { listed } from "../../system/rules/text.ts";
import { allowedIn, isOfPlan, type PastCommit, stepIdsIn, trailersIn, waiversIn } from "./trailers.ts";

/** A verified tree has become a commit. Returns the steps that its review has added. */
export function completeStep(ledger: Ledger, step: Step, commit: string, time: string): PlanStep[] {
  const results = step.evidence?.gates?.results ?? [];
  const review = finalReview(ledger, step);
  const added = followupSteps(ledger, step);
  step.verification = {
    ...step.verification,
    ...Object.fromEntries(results.map((result) => [result.name, outcomeText(result)])),
    review: review
      ? { baseCommit: ledger.head, verdict: review.state, rounds: review.rounds, followups: added.map(({ id }) => id) }
      : null,
  };
  const findings = findingsWithFates(ledger, step);
  if (findings.length > 0) step.findings = findings;
  const gated = step.evidence?.gates?.tree;
  step.criteria = gated && review ? freshRound(ledger, step, gated)?.criteria : undefined;
  markDone(step, commit, time);
  confirmRebasedSteps(ledger);
  ledger.steps.push(...added.map(newStep));
  ledger.learningsCommitted = ledger.globalLearnings.length;
  acceptHead(ledger, commit, results);
  if (ledger.oneOff) ledger.closed = { how: "keep", at: time };
  return added;
}

type Facts = Pick<
  Ledger,
  "project" | "slug" | "planDoc" | "branch" | "madeBranch" | "baseBranch" | "worktree" | "head"
>;

export function newLedger(plan: Plan, settings: Settings, facts: Facts): Ledger {
  const baseline = { commit: facts.head, gates: {} };
  const start = { planHash: "", baseline, currentStep: null, steps: plan.steps.map(newStep), preparing: true };
  return Ledger.parse({ version: LEDGER_VERSION, title: plan.title, ...facts, ...settings, ...start });
}

/**
 * Only trailers make a step done: a subject alone is something that any stray commit can have.
 * The accepted head stops short of the first commit that was amended, so that it has to pass the checkpoint.
 */
export function replay(ledger: Ledger, { frontMatter: { progress } }: Plan, history: PastCommit[]): void {
  const commits = history.filter((commit) => isOfPlan(ledger, commit));
  for (const commit of commits) replayCommit(ledger, commit);
  // A trailer does not say whether a gate's retries allowed for its failure, so a gate that has any is let be.
  const flaky = ledger.steps.flatMap(flakyGatesOf).filter((name) => !ledger.gateOptions[name]?.retries);
  for (const name of flaky) raiseDoubt(ledger, flakyDoubt(name));
  ledger.learningsCommitted = ledger.globalLearnings.length;
  ledger.dropped = progress?.dropped ?? {};
  ledger.head = commits.at(-1)?.hash ?? ledger.head;

  const isUnaccepted = ({ id, amended }: Step): boolean => amended === true && !progress?.done?.[id];
  const amended = ledger.steps.filter(isUnaccepted);
  const firstAmended = commits.find(({ hash }) => amended.some(({ commit }) => commit === hash));
  ledger.head = firstAmended?.parents[0] ?? ledger.head;
  for (const step of amended) {
    reopenStep(step, `its commit ${step.commit?.slice(0, 7)} was amended after it was checked`);
  }
  // Version 0.1.0 wrote the front matter while a commit's own step was open, so it may still list that step as reopened.
  const last = commits.findLast(({ parents }) => parents.length < 2);
  const isLastDone = ({ commit, amended }: Step): boolean => commit === last?.hash && !amended;
  for (const step of ledger.steps.filter((step) => !isLastDone(step))) applyProgress(step, progress);
}

function replayCommit(ledger: Ledger, commit: PastCommit): void {
  const { hash, message, binding } = commit;
  const ids = stepIdsIn(commit);
  for (const step of ledger.steps.filter(({ id }) => ids.includes(id))) restoreStep(step, commit);
  if (ids.length > 0) ledger.waivers = waiversIn(message, "Plan-Waiver");

  const learnings = trailersIn(message, "Learning");
  ledger.globalLearnings.push(...learnings.filter((text) => !ledger.globalLearnings.includes(text)));
  const files = trailersIn(message, "Mended");
  if (files.length > 0) (ledger.mendedMerges ??= []).push({ commit: hash, from: ledger.baseBranch, files });
  // The gates have passed on a tip that holds every step so far.
  if (binding === "bound" && trailersIn(message, "Gate").length > 0) confirmRebasedSteps(ledger);
}

/** Marks the step done, with all that its commit's trailers record. */
function restoreStep(step: Step, { hash, date, message, binding }: PastCommit): void {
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
  const allowed = allowedIn(message);
  if (allowed.length > 0) step.allowed = allowed;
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

/** What the plan's front matter says of a step, since no commit does. */
function applyProgress(step: Step, progress: FrontMatter["progress"]): void {
  const reopened = progress?.reopened?.[step.id];
  const deferred = progress?.deferred?.[step.id];
  if (progress?.done?.[step.id]) {
    markDone(step, step.commit, step.completedAt);
    step.plainCommit = true;
  }
  if (reopened) reopenStep(step, reopened);
  if (step.status === "done") return;
  step.answers = progress?.answers?.[step.id];
  const tasks = progress?.blocked?.[step.id];
  if (deferred) deferStep(step, deferred);
  else if (tasks) blockStep(step, "request", tasks, { left: true });
}

/** After a pull: the rebuilt ledger rules, but what only this clone knows is kept. */
export function overlay(local: Ledger, rebuilt: Ledger): Ledger {
  const steps = rebuilt.steps.map((theirs) => {
    const mine = local.steps.find(({ id }) => id === theirs.id);
    if (!mine) return theirs;
    const revision = theirs.text === mine.text ? mine.revision : (mine.revision ?? 0) + 1;
    if (!isNewer(theirs, mine)) return { ...mine, ...PlanStep.parse(theirs), revision };
    const findings = mine.findings ?? theirs.findings;
    return { ...mine, blocked: undefined, evidence: undefined, ...theirs, findings };
  });
  const unsent = local.globalLearnings.filter((text) => !rebuilt.globalLearnings.includes(text));
  const baseline = { ...local.baseline, gates: {} };
  for (const doubt of local.doubts ?? []) raiseDoubt(rebuilt, doubt);
  return { ...local, ...rebuilt, steps, baseline, globalLearnings: [...rebuilt.globalLearnings, ...unsent] };
}

/** Whether the commits know more of a step than this clone's ledger does. */
function isNewer(theirs: Step, mine: Step): boolean {
  if (mine.earlierCommits?.includes(theirs.commit ?? "")) return false;
  if (mine.status === "done" || !isOpen(theirs)) return true;
  return theirs.status === "blocked" && mine.startedAt === null;
}
