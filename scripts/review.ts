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
//   --branch    review how the steps fit together, and have a tester try the result; what blocks is a doubt
import * as z from "zod/mini";
import { type Report, type Round, StrictReport } from "../schema/review.ts";
import { asReopened } from "./lib/branch/closed_plan.ts";
import { planBase } from "./lib/gates/baseline.ts";
import { fingerprintOf, gatesPassed } from "./lib/ledger/rules/evidence.ts";
import { currentStepOf, stepById, stepInTree } from "./lib/ledger/rules/steps.ts";
import { update } from "./lib/ledger/store.ts";
import { ask, type Backend, DEFAULT_TIMEOUT_MS } from "./lib/models/ask.ts";
import { awaitReports, type Change, newRound, openRound, showRound } from "./lib/review/open_round.ts";
import { packetFiles } from "./lib/review/packet_files.ts";
import { allChecklists, writePackets } from "./lib/review/packets.ts";
import { changeRound, recordReport, saveSideRound, sideRounds } from "./lib/review/rounds.ts";
import { criteriaLine, TESTER } from "./lib/review/rules/criteria.ts";
import { dismiss } from "./lib/review/rules/fates.ts";
import { readReports } from "./lib/review/rules/reply.ts";
import { freshRound, isComplete, missingFrom, needsReview, wholePlan } from "./lib/review/rules/verdict.ts";
import { criteriaOfPlan, withTesterIfDue } from "./lib/review/tester.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { nextAction, refusal } from "./lib/step/rules/next.ts";
import { nextFor, requireWorkable } from "./lib/step/snapshot.ts";
import { cli, done, ifDryRun, notice, oneOf, positive, required, say } from "./lib/system/cli.ts";
import { readIfExists, readInput } from "./lib/system/files.ts";
import { commitOf } from "./lib/system/git.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { listed, oneLine, plural, section } from "./lib/system/rules/text.ts";

const MAX_FILE_BYTES = 5_000_000;

const { flags, args } = cli(
  import.meta.url,
  {
    with: { type: "string" },
    timeout: { type: "string" },
    findings: { type: "string" },
    dismiss: { type: "string" },
    reason: { type: "string" },
    "dry-run": { type: "boolean" },
    branch: { type: "boolean" },
  },
  1,
);
requireAtMostOne("with", "findings", "dismiss");
requireAtMostOne("dry-run", "branch", "dismiss");
if (flags.branch && args.length > 0) {
  throw new CliError(EXIT.usage, "Cannot review: --branch takes no step", "dev-loop review --branch");
}
const backend = flags.with === undefined ? undefined : oneOf("--with", flags.with, ["claude", "codex"]);
const timeoutMs =
  flags.timeout === undefined ? DEFAULT_TIMEOUT_MS : positive("--timeout", flags.timeout, "decimal") * 1000;
const dismissal =
  flags.dismiss === undefined ? undefined : { key: flags.dismiss, reason: required("--reason", flags.reason) };

await ifDryRun(async () => {
  const reports = await reportsIn(required("--findings", flags.findings));
  const counts = reports.map(({ perspective, findings }) => `${perspective}: ${plural(findings.length, "finding")}`);
  return section("These reports would count as the review, although no reviewer is known to have written them", counts);
});

const plan = await openWithWorkLock();
const work = flags.branch || flags["dry-run"] ? asReopened(plan) : plan;
const { ledger } = work;
const snapshot = await requireWorkable("review", work);
const { tree } = snapshot;
const action = nextAction({ ...snapshot, ledger: plan.ledger });
const named = args[0] === undefined ? undefined : stepById(ledger, args[0]);

if (flags.branch) await reviewWholePlan();
else if (flags["dry-run"]) await reviewDry();
else await reviewStepInProgress();

function requireAtMostOne(...names: (keyof typeof flags)[]): void {
  const given = names.filter((name) => flags[name] !== undefined).map((name) => `--${name}`);
  if (given.length > 1) throw new CliError(EXIT.usage, `Cannot review: give only one of ${given.join(" and ")}`);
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
  if (flags.findings && (!open || open.followsUnanswered)) {
    const why =
      "Cannot record findings: they may be for an earlier round, which is stale, since the files have changed";
    throw new CliError(EXIT.refused, why, "dev-loop review");
  }
  const round = await fillRound(open ?? (await openRound(work, step, tree.hash)));

  // Headless reviewers take minutes, in which the files may have changed.
  const next = await nextFor(work, backend ? undefined : tree);
  if (next.kind === "gate") throw refusal("count the review, which is stale", next);
  done(...showRound(work, round, { again: "dev-loop review", next: next.command }));
}

async function reviewWholePlan(): Promise<void> {
  const change = { subject: wholePlan(ledger), base: await planBase(work), tree: ledger.head };
  const opened = await sideRound(change);
  const round = await fillRound(await withTesterIfDue(work, opened, { canLaunch: !backend && !flags.findings }));
  const ending = showRound(work, round, { again: "dev-loop review --branch", next: action.command });
  const untried = round.criteria?.filter(({ state }) => state === "unchecked") ?? [];
  const whyNot = untried.map(({ id, evidence }) => `${id}: ${evidence}`);
  if (isComplete(round)) say(...section("The tester did not try", whyNot, 5), criteriaLine(await criteriaOfPlan(work)));
  done(...ending);
}

/** Reviews the uncommitted changes, or else a done step's commit. */
async function reviewDry(): Promise<void> {
  const owner = stepInTree(ledger) ?? (tree.changed.length > 0 ? currentStepOf(ledger) : undefined);
  const step = named ?? owner ?? ledger.steps.findLast(({ commit }) => commit === ledger.head);
  if (!step) throw refusal("review", action);
  const commit = step.status === "done" && tree.changed.length === 0 ? step.commit : null;
  const base = commit ? await commitOf(work.root, `${commit}^`) : ledger.head;
  if (!base) {
    const why = `Cannot review step ${step.id}: its commit is not in this repository`;
    throw new CliError(EXIT.refused, why, "dev-loop resume");
  }
  const round = await fillRound(await sideRound({ subject: step, stepId: step.id, base, tree: commit ?? tree.hash }));
  done(...showRound(work, round, { again: `dev-loop review ${step.id} --dry-run`, next: action.command }));
}

/** A round that is no step's own. Asked again about the same change, it goes on with the reports that have come in. */
async function sideRound(change: Change): Promise<Round> {
  const fingerprint = fingerprintOf(ledger, change.tree, change.subject);
  const open = sideRounds(work).find((round) => round.fingerprint === fingerprint);
  if (open?.unavailable) {
    say(`The last try failed: ${open.unavailable}`);
    const afresh = { unavailable: undefined, malformed: {}, waitingSince: undefined };
    return changeRound(work, open, (now) => Object.assign(now, afresh));
  }
  if (open) return open;
  const round = await newRound(work, change);
  await writePackets(work, round);
  await saveSideRound(work, round);
  return round;
}

/** Without --with or --findings, the reports come from subagents, through the SubagentStop hook. */
async function fillRound(round: Round): Promise<Round> {
  await writePackets(work, round);
  if (backend) return fillHeadless(round, backend);
  if (flags.findings) return fillFromFile(round, flags.findings);
  return awaitReports(work, round);
}

async function fillHeadless(round: Round, backend: Backend): Promise<Round> {
  const missing = missingFrom(round);
  if (missing.length === 0) return round;
  notice(`Sending the diff to ${backend} for review: ${missing.join(", ")}`);
  // Codex's service wants every field required. Claude is spared a field that is rarely of use.
  const schema = backend === "codex" ? StrictReport : z.partial(StrictReport, { couldNotReview: true, criteria: true });
  // The setting names one of Claude's models. Codex takes its own from its config.toml.
  const model = backend === "claude" ? ledger.review?.model : undefined;
  const request = { backend, model, cwd: work.root, schema, timeoutMs, retry: "dev-loop review" };
  const review = async (perspective: string): Promise<void> => {
    const prompt = packetFiles(work, round, perspective).map(readIfExists).join("");
    const { reply } = await ask({ ...request, prompt });
    await recordReport(work, round, { ...reply, perspective });
  };
  const outcomes = await Promise.allSettled(missing.map(review));
  const failure: unknown = outcomes.find((outcome) => outcome.status === "rejected")?.reason;
  if (failure !== undefined && !(failure instanceof CliError)) throw failure;
  return changeRound(work, round, (now) => {
    if (failure) now.unavailable = oneLine(failure.message);
  });
}

function unusable(path: string, why: string): CliError {
  return new CliError(EXIT.usage, `Cannot record the findings in ${path}: ${why}`);
}

async function reportsIn(path: string): Promise<Report[]> {
  const read = readReports(await readInput(path, MAX_FILE_BYTES));
  if ("fault" in read) throw unusable(path, `expected a list of reports; ${read.fault}`);
  return read.reports;
}

/** Reports from perspectives that were not asked count too. Only a name that has no checklist is taken for a typo. */
async function fillFromFile(round: Round, path: string): Promise<Round> {
  const reports = await reportsIn(path);
  const known = [TESTER, ...round.perspectives, ...allChecklists(work).keys()];
  const stranger = reports.find(({ perspective }) => !known.includes(perspective));
  if (stranger) {
    throw unusable(
      path,
      `there is no perspective "${stranger.perspective}". This round's are ${listed(round.perspectives)}`,
    );
  }

  let filled = round;
  for (const report of reports) filled = await recordReport(work, round, report);
  return filled;
}
