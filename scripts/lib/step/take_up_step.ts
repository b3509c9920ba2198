// A step's turn: it is taken up by `start` or `add --now`, and queued again by `answer` or `waive`.
import type { Ledger, Step } from "../../../schema/ledger.ts";
import { probeEarlyCheck } from "../gates/probes/early_check.ts";
import type { WorkingTree } from "../ledger/rules/snapshot.ts";
import { isOpen, stepInTree } from "../ledger/rules/steps.ts";
import { beginStep, queueStep } from "../ledger/rules/transitions.ts";
import { type OpenPlan, reloadLedger, update } from "../ledger/store.ts";
import { acceptedPlan } from "../plan/plan_file.ts";
import { answerLines, backgroundText, noteLines, notesBeside } from "../review/rules/packet.ts";
import { say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { tryGit } from "../system/git.ts";
import { bulleted, listed } from "../system/rules/text.ts";
import { warnOfMovedBase } from "../worktree/base_branch.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { takeWorkLock } from "./open_plan.ts";
import { park, unpark } from "./park.ts";
import { trailersIn } from "./rules/trailers.ts";
import { nextFor, requireWorkable } from "./snapshot.ts";

/** Brings its edits into the tree, and prints its brief. Pass `tree` where the verb has just hashed the files. */
export async function takeUpStep(
  work: OpenPlan,
  step: Step,
  tree?: WorkingTree,
): Promise<{ next: string | null; fields: object }> {
  const { ledger, root } = work;
  const before = structuredClone(step);
  const current = stepInTree(ledger);
  const toLeave = current === step ? undefined : current;
  const isFirstStart = step.startedAt === null && !step.parked;
  const filesChange = toLeave !== undefined || step.parked !== undefined;

  if (toLeave) await park(work, toLeave);
  await update(work, () => {
    beginStep(step, new Date().toISOString());
    ledger.owner = thisSession() ?? ledger.owner;
  });
  await unpark(work, step);

  const files = tree && !filesChange ? tree : await workingTree(work);
  const earlierNotes = await notesInHistory(root, [...step.files, ...files.changed]);
  say(...briefOf(ledger, before, root, (await acceptedPlan(work)).background, earlierNotes));
  const checkRan = isFirstStart && files.changed.length === 0 && (await probeEarlyCheck(work, step));
  const next = await nextFor(work, checkRan ? undefined : files);
  if (!ledger.oneOff) await warnOfMovedBase(work, ledger.steps.filter(isOpen));
  if (ledger.oneOff && files.changed.length > 0) {
    say(`These changes will be in its commit: ${listed(files.changed, 20)}`);
  }
  say(`Now: ${next.kind === "implement" ? "implement it, with tests" : next.why}`);
  const { id, title, goal, check, text } = step;
  const fields = { step: { id, title, goal, check, text }, learnings: ledger.globalLearnings, worktree: root };
  return { next: next.command, fields };
}

/** What the implementer is told. `step` is as it was before it started, and `background` is the plan's text outside its steps. */
export function briefOf(
  ledger: Ledger,
  step: Step,
  root: string,
  background: string,
  earlierNotes: string[] = [],
): string[] {
  const fromThePlan = backgroundText(ledger, root, background);
  const notes = noteLines(ledger, step, root);
  const earlierCommits = (step.earlierCommits ?? []).map(
    (commit) => `Its earlier work is commit ${commit.slice(0, 7)}`,
  );
  return [
    `${step.startedAt ? "Resuming" : "Starting"} ${ledger.oneOff ? `a one-off in ${root}` : `step ${step.id} in ${root} (plan: ${ledger.planDoc})`}`,
    "",
    ledger.oneOff ? step.goal : step.text,
    ...(fromThePlan ? ["", "The plan's background and decisions:", fromThePlan] : []),
    ...bulleted("It was reopened", step.reopened ? [step.reopened, ...earlierCommits] : []),
    ...bulleted("It was blocked; check that these are settled", step.blocked?.tasks ?? []),
    ...bulleted("A person has answered", answerLines(step)),
    ...bulleted("Learnings", notes),
    ...bulleted("Notes in earlier commits on these files, newest first", notesBeside(notes, earlierNotes)),
    "",
  ];
}

/** Notes outlive their plan in its commits' trailers. The two years keep the search short in a long history. */
async function notesInHistory(root: string, files: string[]): Promise<string[]> {
  if (files.length === 0) return [];
  const { stdout } = await tryGit(root)`
    log --since=2.years --max-count=50 --grep=^Dev-Loop-Learning: --format=%B -- ${files.slice(0, 200)}`;
  return trailersIn(stdout, "Learning");
}

/** Once a person has settled what blocked a step, it waits for its turn again, with its edits parked. */
export async function queueIfBlocked(work: OpenPlan, step: Step): Promise<void> {
  if (step.status !== "blocked") return;
  // No other step needs the tree, and its files are the user's own.
  if (work.ledger.oneOff) return update(work, () => beginStep(step, new Date().toISOString()));
  if (step === stepInTree(work.ledger)) {
    await takeWorkLock(work);
    reloadLedger(work);
    // Whoever held the lock may have parked or resumed the step.
    if (step.status === "blocked" && step === stepInTree(work.ledger)) {
      await requireWorkable(`queue step ${step.id}`, work);
      await park(work, step);
    }
  }
  await update(work, () => {
    if (step.status === "blocked") queueStep(step);
  });
  say(`Step ${step.id} is queued again${step.parked ? ", with its parked edits" : ""}.`);
}
