#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Give the review's verdict and, if it passed, commit the verified tree as the step's one commit.
//
// Usage: dev-loop commit [--subject TEXT]
//   --subject  the commit's whole subject, in place of the step's Commit field or the commitSubject setting
import type { Step } from "../schema/ledger.ts";
import { PlanStep } from "../schema/plan.ts";
import { gatesPassed } from "./lib/ledger/rules/evidence.ts";
import { isWaived, waiveCommand } from "./lib/ledger/rules/objections.ts";
import { stepInProgress, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { planText, writePlan } from "./lib/plan/plan_file.ts";
import { awaitReports, showRound } from "./lib/review/open_round.ts";
import { writePackets } from "./lib/review/packets.ts";
import { freshRound, needsReview } from "./lib/review/rules/verdict.ts";
import { endOneOff } from "./lib/step/end_one_off.ts";
import { commitTree, resealHead } from "./lib/step/make_commit.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { planHashAfter, refreshPlan } from "./lib/step/plan_drift.ts";
import { commitMessage } from "./lib/step/rules/commit_message.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { completeStep } from "./lib/step/rules/progress.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, required, say } from "./lib/system/cli.ts";
import { changedPaths } from "./lib/system/git.ts";
import { headOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed, oneLine } from "./lib/system/rules/text.ts";
import { moveBranchBack } from "./lib/worktree/safekeeping/refs.ts";

const { flags } = cli(import.meta.url, { subject: { type: "string" } });
const givenSubject = flags.subject === undefined ? undefined : required("--subject", oneLine(flags.subject));
const work = await openWithWorkLock();
const { ledger } = work;
const snapshot = await requireWorkable("commit", work);
const action = nextAction(snapshot);
const lastDone = ledger.steps.find(({ commit }) => commit === ledger.head);

const current = stepInTree(ledger);
const isGated = current && snapshot.tree.withheld.length === 0 && gatesPassed(ledger, snapshot.tree.hash, current);
const round = isGated && needsReview(ledger, current) ? freshRound(ledger, current, snapshot.tree.hash) : undefined;

if (action.kind === "commit" && action.step) {
  const [, review] = round ? showRound(work, round, { again: "dev-loop commit", next: null }) : [];
  const { subject, added } = await commitStep(action.step, snapshot.tree.hash);
  say(`Committed ${ledger.head.slice(0, 7)}: ${subject}`);
  const fields = { ...review, step: action.step.id, commit: ledger.head, added: added.map(({ id }) => id) };
  if (ledger.oneOff) {
    await endOneOff(work);
    done(null, fields);
  } else {
    const next = await nextFor(work);
    say(...added.map(({ id, title }) => `Added step ${id}: ${title}`), `Now: ${next.why}`);
    done(next.command, fields);
  }
} else if (current && round) {
  await writePackets(work, round);
  const awaited = await awaitReports(work, round);
  const next = await nextFor(work, snapshot.tree);
  const [, review] = showRound(work, awaited, { again: "dev-loop commit", next: next.command });
  const { exit, message, next: command } = refusal(`commit step ${current.id}`, next);
  throw new CliError(exit, message, command, review);
} else if (lastDone && !stepInProgress(ledger) && snapshot.tree.changed.length === 0) {
  say(`Step ${lastDone.id} is committed already, as ${ledger.head.slice(0, 7)}.`);
  done(action.command, { step: lastDone.id, commit: ledger.head });
} else {
  throw refusal(action.step?.status === "in-progress" ? `commit step ${action.step.id}` : "commit", action);
}

/** Makes the step's commit, with the plan file in it. `added` are the steps that its review calls for. */
async function commitStep(step: Step, tree: string): Promise<{ subject: string; added: PlanStep[] }> {
  const message = commitMessage(ledger, { ...step, subject: givenSubject ?? step.subject });
  const learningsCommitted = ledger.globalLearnings.length;
  const planBefore = planText(work) ?? "";
  await refreshPlan(work, step);
  const writtenPlan = planText(work);
  try {
    await commitTree(work, { tree, message, withPlan: true, retryCommand: "dev-loop gate" });
    await refuseHookChanges(step, tree);
  } catch (error) {
    if (writtenPlan !== planBefore) await writePlan(work, planBefore);
    throw error;
  }

  await resealHead(work);
  const planHash = await planHashAfter(work, writtenPlan);
  return update(work, () => {
    const added = completeStep(ledger, step, headOf(work), new Date().toISOString());
    step.subject = givenSubject ?? step.subject;
    ledger.planHash = planHash;
    // A note that came in while git was committing goes into the next commit.
    ledger.learningsCommitted = learningsCommitted;
    return { subject: message.split("\n", 1)[0] ?? "", added };
  });
}

/** A hook that changes the files while git commits leaves a commit that nothing has verified. */
async function refuseHookChanges(step: Step, tree: string): Promise<void> {
  const changed = await changedPaths(work.root, tree, "HEAD", [ledger.planDoc]);
  if (changed.length === 0 || isWaived(ledger, step, "commit-hook")) return;
  await moveBranchBack(work, ledger.head);
  const why = `a git hook changed ${listed(changed)} after the gates ran, so the commit was undone`;
  const waive = waiveCommand({ key: "commit-hook" }, "--plan-wide");
  const message = `Cannot commit step ${step.id}: ${why}. If it does so every time, a person can accept that: ${waive}`;
  throw new CliError(EXIT.failed, message, "dev-loop gate");
}
