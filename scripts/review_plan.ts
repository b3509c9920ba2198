#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Have a second model review a Markdown plan, one round a call.
//
// Usage: dev-loop review-plan [PATH] [--with codex|claude] [--timeout SECONDS] [--continue] [--report]
//
//   PATH        the plan; without it, the running dev-loop plan, or else a list of guesses to choose from
//   --with      the reviewer; the default is Codex, or Claude where Codex is not installed
//   --timeout   how long the round may take (540)
//   --continue  a person allows 8 more rounds, once the loop has paused
//   --report    print the final report of the rounds so far, and send nothing
//
// Exits 0 for ACCEPTABLE, 1 for REVISE, and 4 where a person must choose or the reviewer failed.
import type { Loop } from "../schema/plan_review.ts";
import { BACKENDS, DEFAULT_TIMEOUT_MS } from "./lib/models/ask.ts";
import { originalOf, planToReview, saveLoop, saveOriginal, takeLoop } from "./lib/plan_review/files.ts";
import { isUnfinished, renderReport, renderRound, summaryOf } from "./lib/plan_review/loop.ts";
import { runRound } from "./lib/plan_review/round.ts";
import { checkoutAskedFor } from "./lib/step/open_plan.ts";
import { cli, done, ifDryRun, oneOf, positive, say, slugFlag } from "./lib/system/cli.ts";
import { readIfExists, readInput } from "./lib/system/files.ts";
import { isOnPath } from "./lib/system/process.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";
import { hash } from "./lib/system/rules/hash.ts";
import { command } from "./lib/system/rules/text.ts";

const ROUNDS_BETWEEN_PAUSES = 8;
const MAX_PLAN_BYTES = 4 * 1024 * 1024;

const { flags, args } = cli(
  import.meta.url,
  { with: { type: "string" }, timeout: { type: "string" }, continue: { type: "boolean" }, report: { type: "boolean" } },
  1,
);
const chosen = flags.with === undefined ? undefined : oneOf("--with", flags.with, BACKENDS);
const timeoutMs = flags.timeout === undefined ? DEFAULT_TIMEOUT_MS : positive("--timeout", flags.timeout) * 1000;
const kept = [...(chosen ? ["--with", chosen] : []), ...(flags.timeout ? ["--timeout", flags.timeout] : [])];
const commandFor = (path: string): string => command("dev-loop", "review-plan", path, ...kept);

const folder = slugFlag() === undefined ? process.cwd() : checkoutAskedFor().root;
await ifDryRun(() => ["It allows more rounds of plan review. Each sends the plan to the reviewing model."]);

const { path, running } = await planToReview(args[0], folder, commandFor);
const retryCommand = commandFor(path);
const plan = { path, text: await readInput(path, MAX_PLAN_BYTES) };
if (!plan.text.trim()) throw new CliError(EXIT.usage, `Cannot review ${path}: it is empty`);
const newLoop: Loop = { plan: path, pauseAt: ROUNDS_BETWEEN_PAUSES, rounds: [] };
let loop = (await takeLoop(path, retryCommand)) ?? newLoop;

const isPaused = isUnfinished(loop) && loop.rounds.length >= loop.pauseAt;
if (isPaused && flags.continue) {
  loop.pauseAt += ROUNDS_BETWEEN_PAUSES;
  await saveLoop(loop);
} else if (isPaused && !flags.report) {
  say(...renderReport(loop.rounds, originalOf(loop), plan));
  const message = `Cannot go on after ${loop.rounds.length} rounds: the user must say whether to continue`;
  throw new CliError(EXIT.person, message, `${retryCommand} --continue`, { ...summaryOf(loop), sent: false });
}

let round = loop.rounds.at(-1);
// A plan that has gone to Claude never moves to another service unasked.
const goesToClaude = round?.reviewer === "claude" || (!isOnPath("codex") && isOnPath("claude"));
const reviewer = chosen ?? (goesToClaude ? "claude" : "codex");
const unchanged = round?.planHash === hash(plan.text) && (!chosen || chosen === round.reviewer);
const sent = !unchanged && !flags.report;
if (sent) {
  // ACCEPTABLE ended the last loop, and the file may hold another plan now.
  if (!isUnfinished(loop)) loop = newLoop;
  if (loop.rounds.length === 0) await saveOriginal(plan);
  round = await runRound(plan, loop.rounds, { backend: reviewer, timeoutMs, retry: retryCommand });
  loop = { ...loop, cwd: process.cwd(), rounds: [...loop.rounds, round] };
  await saveLoop(loop);
} else if (!flags.report) say("The plan is unchanged since the last round, so it was not sent again.");
if (!round) throw new CliError(EXIT.refused, `Cannot report on ${path}: it has not been reviewed`, retryCommand);

const original = originalOf(loop);
const current = { path, text: readIfExists(path) ?? "" };
const edited = hash(current.text) !== round.planHash;
const fields = { ...summaryOf(loop), original: original.path, sent, edited };
if (!flags.report) say(...renderRound(round, loop.rounds.length));
if (flags.report || !isUnfinished(loop)) say(...renderReport(loop.rounds, original, current));
if (edited) say("The plan was edited after the last round; those edits are not reviewed.");

if (isUnfinished(loop)) {
  say(`Address the issues in ${path} before the next round. The original is saved as ${original.path}.`);
  done(retryCommand, fields, EXIT.failed);
} else if (running && readIfExists(running) !== current.text) {
  done(command("dev-loop", "amend", "--plan", path), fields);
} else done(null, fields);
