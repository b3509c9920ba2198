#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Commit the verified tree as the step's one commit, and advance.
//
// Usage: dev-loop commit
import type { Step } from "../schema/ledger.ts";
import { isWaived, waiveCommand } from "./lib/ledger/rules/objections.ts";
import { update } from "./lib/ledger/store.ts";
import { planText, writePlan } from "./lib/plan/plan_file.ts";
import { commitTree } from "./lib/step/commit_tree.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { planHashAfter, refreshPlan } from "./lib/step/plan_drift.ts";
import { commitMessage } from "./lib/step/rules/commit_message.ts";
import { completeStep } from "./lib/step/rules/complete.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { resealHead } from "./lib/step/seal_commit.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { changedPaths } from "./lib/system/git_queries.ts";
import { headOf } from "./lib/system/head.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed } from "./lib/system/rules/text.ts";
import { moveBranchBack } from "./lib/worktree/safekeeping/refs.ts";

cli(import.meta.url, {});
const work = await openWithWorkLock();
const { root, ledger } = work;
const snapshot = await requireWorkable("commit", work);
const action = nextAction(snapshot);
const last = ledger.steps.find(({ commit }) => commit === ledger.head);

if (action.kind === "commit" && action.step) await commit(action.step, snapshot.tree.hash);
else if (last && !ledger.steps.some(({ status }) => status === "in-progress") && snapshot.tree.changed.length === 0) {
  say(`Step ${last.id} is committed already, as ${ledger.head.slice(0, 7)}.`);
  done(action.command, { step: last.id, commit: ledger.head });
} else throw refusal(action.step?.status === "in-progress" ? `commit step ${action.step.id}` : "commit", action);

async function commit(step: Step, tree: string): Promise<void> {
  const before = planText(work) ?? "";
  const message = commitMessage(ledger, step);
  const learningsCommitted = ledger.globalLearnings.length;
  await refreshPlan(work, step);
  const written = planText(work);
  try {
    await commitTree(work, { tree, message, withPlan: true, retryCommand: "dev-loop gate" });
    await refuseHookChanges(step, tree);
  } catch (error) {
    if (written !== before) await writePlan(work, before);
    throw error;
  }

  await resealHead(work);
  const head = headOf(work);
  const planHash = await planHashAfter(work, written);
  const added = await update(work, () => {
    const followups = completeStep(ledger, step, head, new Date().toISOString());
    ledger.planHash = planHash;
    // A note that came in while git was committing goes into the next commit.
    ledger.learningsCommitted = learningsCommitted;
    return followups;
  });
  const next = await nextFor(work);
  say(
    `Committed ${head.slice(0, 7)}: ${message.split("\n")[0]}`,
    ...added.map(({ id, title }) => `Added step ${id}: ${title}`),
  );
  say(`Now: ${next.why}`);
  done(next.command, { step: step.id, commit: head, added: added.map(({ id }) => id) });
}

/** A hook that changes the files while git commits leaves a commit that nothing has verified. */
async function refuseHookChanges(step: Step, tree: string): Promise<void> {
  const changed = await changedPaths(root, tree, "HEAD", [ledger.planDoc]);
  if (changed.length === 0 || isWaived(ledger, step, "commit-hook")) return;
  await moveBranchBack(work, ledger.head);
  const always = `If it does so every time, a person can accept that: ${waiveCommand({ key: "commit-hook" }, "--plan-wide")}`;
  const why = `Cannot commit step ${step.id}: a git hook changed ${listed(changed)} after the gates ran, so the commit was undone`;
  throw new CliError(EXIT.failed, `${why}. ${always}`, "dev-loop gate");
}
