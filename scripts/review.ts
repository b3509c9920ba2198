#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Open a review round on the gated tree, or show its verdict.
//
// Usage: dev-loop review [--with claude|codex] [--timeout SECONDS] [--findings FILE]
//        dev-loop review --dismiss KEY --reason TEXT
//        dev-loop review [ID] --dry-run
//   --with      run the reviewers headless, each within --timeout, instead of as subagents
//   --findings  fill the open round from a JSON list of reports (a person's decision)
//   --dismiss   set aside a finding that is wrong; the commit records the reason
//   --dry-run   review without green gates, or review a done step's commit; it counts as no evidence
import type { Step } from "../schema/ledger.ts";
import type { Round } from "../schema/review.ts";
import { fingerprintOf, gatesPassed } from "./lib/ledger/rules/evidence.ts";
import { currentStepOf, evidenceOf, stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { newRound, reviewerPrompt, writePackets } from "./lib/review/packets.ts";
import { changeRound, dryRound, saveDryRound } from "./lib/review/rounds.ts";
import { dismiss } from "./lib/review/rules/dismiss.ts";
import { findingsOf } from "./lib/review/rules/findings.ts";
import { verdictLines, waitingLines, waysOut } from "./lib/review/rules/render.ts";
import { freshRound, isComplete, judgeRound, needsReview } from "./lib/review/rules/verdict.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, oneOf, positive, required, say } from "./lib/system/cli.ts";
import { commitOf } from "./lib/system/git_queries.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { thisSession } from "./lib/system/session.ts";

const MAX_FRUITLESS_CALLS = 6;
const text = { type: "string" } as const;
const options = {
  with: text,
  timeout: text,
  findings: text,
  dismiss: text,
  reason: text,
  "dry-run": { type: "boolean" },
} as const;
const { flags, args } = cli(import.meta.url, options, 1);
const dry = flags["dry-run"] === true;
const backend = flags.with === undefined ? undefined : oneOf("--with", flags.with, ["claude", "codex"]);
const timeoutMs = flags.timeout === undefined ? undefined : positive("--timeout", flags.timeout, "decimal") * 1000;
if (
  [backend, flags.findings, flags.dismiss].filter((flag) => flag !== undefined).length > 1 ||
  (dry && flags.dismiss)
) {
  throw new CliError(
    EXIT.usage,
    "Cannot review: give only one of --with, --findings and --dismiss, and no --dismiss in a dry run",
  );
}

const work = await openWithWorkLock();
const snapshot = await requireWorkable("review", work);
const named = args[0] === undefined ? undefined : stepById(work.ledger, args[0]);
const lastDone = work.ledger.steps.findLast(({ commit }) => commit === work.ledger.head);
const forDryRun =
  stepInTree(work.ledger) ?? (snapshot.tree.changed.length > 0 ? currentStepOf(work.ledger) : undefined) ?? lastDone;
const subject = dry ? (named ?? forDryRun) : stepInTree(work.ledger);
if (!subject) throw refusal("review", nextAction(snapshot));
if (named && named !== subject) {
  throw new CliError(
    EXIT.refused,
    `Cannot review step ${named.id}: it is not in progress`,
    `dev-loop review ${named.id} --dry-run`,
  );
}

if (flags.dismiss !== undefined) {
  const key = flags.dismiss;
  const reason = required("--reason", flags.reason);
  await update(work, (ledger) => dismiss(ledger, subject, key, reason, snapshot.tree.hash));
  say(`Dismissed ${key}.`);
  done((await nextFor(work, snapshot.tree)).command);
} else if (!dry && (snapshot.tree.withheld.length > 0 || !gatesPassed(work.ledger, snapshot.tree.hash, subject))) {
  throw refusal(`review step ${subject.id}`, nextAction(snapshot));
} else if (!dry && !needsReview(work.ledger, subject)) {
  say(`Step ${subject.id} needs no review: review is off or waived, or there is no diff.`);
  done(nextAction(snapshot).command, { reviewers: [] });
} else {
  await present(await fill(await (dry ? openDryRound(subject) : openRound(subject))));
}

async function openRound(step: Step): Promise<Round> {
  const open = freshRound(work.ledger, step, snapshot.tree.hash);
  if (open) return open;
  if (step.status === "blocked") throw refusal(`review step ${step.id}`, nextAction(snapshot));
  if (flags.findings) {
    throw new CliError(
      EXIT.refused,
      "Cannot record findings: no round is open on these files; an earlier one is stale",
      "dev-loop review",
    );
  }
  const round = await newRound(work, step, work.ledger.head, snapshot.tree.hash);
  await writePackets(work, step, round);
  await update(work, () => evidenceOf(step).rounds.push(round));
  return round;
}

async function openDryRound(step: Step): Promise<Round> {
  const commit = step.status === "done" && snapshot.tree.changed.length === 0 ? step.commit : null;
  const [base, tree] = commit
    ? [await commitOf(work.root, `${commit}^`), commit]
    : [work.ledger.head, snapshot.tree.hash];
  if (!base) {
    throw new CliError(
      EXIT.refused,
      `Cannot review step ${step.id}: its commit is not in this repository`,
      "dev-loop resume",
    );
  }
  const open = dryRound(work);
  if (open?.fingerprint === fingerprintOf(work.ledger, tree, step) && !open.unavailable) return open;
  const round = await newRound(work, step, base, tree);
  await saveDryRound(work, round);
  return round;
}

async function fill(round: Round): Promise<Round> {
  if (!isComplete(round)) await writePackets(work, stepById(work.ledger, round.stepId), round);
  if (backend) return (await import("./lib/review/fill_round.ts")).fillHeadless(work, round, backend, timeoutMs);
  if (flags.findings) return (await import("./lib/review/fill_round.ts")).fillFromFile(work, round, flags.findings);
  return changeRound(work, round, (now) => {
    if (!isComplete(now) && ++now.fruitlessCalls > MAX_FRUITLESS_CALLS) now.unavailable ??= "no reviewer reports back";
  });
}

async function present(round: Round): Promise<void> {
  // Headless reviewers take minutes, in which the files may have changed.
  const next = await nextFor(work, backend ? undefined : snapshot.tree);
  if (!dry && next.kind === "gate") throw refusal("count the review, which is stale", next);

  const step = stepById(work.ledger, round.stepId);
  const judgement = judgeRound(work.ledger, step, round);
  const { state, missing, blocking, tasks } = judgement;
  const number = (step.evidence?.rounds.filter((other) => other !== round && isComplete(other)).length ?? 0) + 1;
  const commit = round.tree === step.commit ? ` (commit ${round.tree.slice(0, 7)})` : "";
  const title = `${dry ? "Dry-run review" : `Review round ${number}`} of step ${step.id}${commit}`;
  const fields = {
    step: step.id,
    round: number,
    state,
    verdict: null,
    reviewers: [],
    findings: findingsOf(round),
    tasks,
  };

  if (state === "waiting") {
    const reviewers = missing.map((perspective) => ({ perspective, prompt: reviewerPrompt(work, round, perspective) }));
    say(
      ...waitingLines(
        title,
        reviewers.map(({ prompt }) => prompt),
        thisSession() !== undefined,
      ),
    );
    return done(dry ? `dev-loop review ${step.id} --dry-run` : next.command, { ...fields, reviewers });
  }
  say(...verdictLines(title, work.ledger, step, round, judgement), ...(dry ? [] : waysOut(judgement)));
  const needsPerson = missing.length > 0 || (state === "blocked" && !dry);
  const exit = needsPerson ? EXIT.person : blocking.length > 0 ? EXIT.failed : EXIT.ok;
  done(next.command, { ...fields, verdict: state === "fix" ? null : state }, exit);
}
