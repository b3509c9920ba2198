#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Open a review round on the gated tree, or show its verdict.
//
// Usage: dev-loop review [--with claude|codex] [--timeout SECONDS] [--findings FILE]
//        dev-loop review --dismiss KEY --reason TEXT
//        dev-loop review [ID] --dry-run
//        dev-loop review --branch
//   --with      run the reviewers headless, each within --timeout, instead of as subagents
//   --findings  fill the open round from a JSON list of reports (a person's decision)
//   --dismiss   set aside a finding that is wrong; the commit records the reason
//   --dry-run   review without green gates, or review a done step's commit; it only reports
//   --branch    review all of the plan's commits together, against the whole plan; it only reports
import { asReopened } from "./lib/finish/reopen_plan.ts";
import { gatesPassed } from "./lib/ledger/rules/evidence.ts";
import { stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { fillRound } from "./lib/review/fill_round.ts";
import { openBranchRound, openDryRound, openRound, stepForDryRun } from "./lib/review/open_round.ts";
import { readReviewOptions, REVIEW_FLAGS } from "./lib/review/options.ts";
import { dismiss } from "./lib/review/rules/dismiss.ts";
import { freshRound, needsReview } from "./lib/review/rules/verdict.ts";
import { showRound } from "./lib/review/show_round.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { refusal } from "./lib/step/rules/action.ts";
import { nextAction } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";

const { flags, args } = cli(import.meta.url, REVIEW_FLAGS, 1);
const { source, dismissal } = readReviewOptions(flags, args);
const plan = await openWithWorkLock();
// A review that only reports also serves a plan whose pull request is open.
const work = flags.branch || flags["dry-run"] ? asReopened(plan) : plan;
const { ledger } = work;
const snapshot = await requireWorkable("review", work);
const { tree } = snapshot;
const action = nextAction({ ...snapshot, ledger: plan.ledger });
const named = args[0] === undefined ? undefined : stepById(ledger, args[0]);

if (flags.branch) {
  const round = await fillRound(work, await openBranchRound(work), source);
  showRound(work, round, { again: "dev-loop review --branch", next: action.command });
} else if (flags["dry-run"]) {
  const step = named ?? stepForDryRun(work, tree);
  if (!step) throw refusal("review", action);
  const round = await fillRound(work, await openDryRound(work, step, tree), source);
  showRound(work, round, { again: `dev-loop review ${step.id} --dry-run`, next: action.command });
} else {
  await reviewStepInProgress();
}

async function reviewStepInProgress(): Promise<void> {
  const step = stepInTree(ledger);
  if (!step) throw refusal("review", action);
  if (named && named !== step) {
    const why = `Cannot review step ${named.id}: it is not in progress`;
    throw new CliError(EXIT.refused, why, `dev-loop review ${named.id} --dry-run`);
  }
  if (dismissal) {
    await update(work, () => dismiss(ledger, step, dismissal.key, dismissal.reason, tree.hash));
    say(`Dismissed ${dismissal.key}.`);
    return done((await nextFor(work, tree)).command);
  }
  if (tree.withheld.length > 0 || !gatesPassed(ledger, tree.hash, step)) {
    throw refusal(`review step ${step.id}`, action);
  }
  if (!needsReview(ledger, step)) {
    say(`Step ${step.id} needs no review: review is off or waived, or there is no diff.`);
    return done(action.command, { reviewers: [] });
  }

  const open = freshRound(ledger, step, tree.hash);
  if (!open && step.status === "blocked") throw refusal(`review step ${step.id}`, action);
  if (!open && source.file) {
    const why = "Cannot record findings: no round is open on these files; an earlier one is stale";
    throw new CliError(EXIT.refused, why, "dev-loop review");
  }
  const round = await fillRound(work, open ?? (await openRound(work, step, tree.hash)), source);

  // Headless reviewers take minutes, in which the files may have changed.
  const next = await nextFor(work, source.backend ? undefined : tree);
  if (next.kind === "gate") throw refusal("count the review, which is stale", next);
  showRound(work, round, { again: "dev-loop review", next: next.command });
}
