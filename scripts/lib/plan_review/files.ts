// The files of a plan review: the plan to review, and the loop's own.
// Those are kept outside the user's project, in a folder named for the plan's real path.
import { existsSync, mkdirSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { Loop } from "../../../schema/plan_review.ts";
import { readLedgerHeader } from "../ledger/find_plan.ts";
import { planLocationOf, requireCheckout } from "../ledger/paths.ts";
import { DRAFT } from "../ledger/rules/own_files.ts";
import { jsonOf } from "../models/clients.ts";
import { checkoutOf, realPath } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { CLAUDE_HOME } from "../system/environment.ts";
import { lock, namesIn, readIfExists, STALE_MS, writeAtomically } from "../system/files.ts";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command } from "../system/rules/text.ts";
import { isUnfinished, type Version } from "./loop.ts";

const HOME = resolve(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "dev-loop", "plan-reviews");

/** Made on first use, for the user's eyes only. */
export function loopFolderOf(plan: string): string {
  const folder = join(HOME, hash(plan));
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return folder;
}

/** Reads the plan's loop, and keeps other rounds out until this process ends. */
export async function takeLoop(plan: string, retryCommand: string): Promise<Loop | undefined> {
  const file = join(loopFolderOf(plan), "loop.json");
  if (!(await lock(file, STALE_MS + 1500))) {
    const why = `Cannot review ${plan}: another round is running; wait for it`;
    throw new CliError(EXIT.refused, why, retryCommand, { retry: true });
  }
  if (!existsSync(file)) return undefined;
  const loop = loopIn(file);
  if (loop) return loop;
  const message = `Cannot read ${file}: it is damaged; set it aside to start the review again`;
  throw new CliError(EXIT.refused, message, `${command("mv", file, `${file}.damaged`)} && ${retryCommand}`);
}

export async function saveLoop(loop: Loop): Promise<void> {
  await writeAtomically(join(loopFolderOf(loop.plan), "loop.json"), `${JSON.stringify(loop, null, 2)}\n`);
}

export async function saveOriginal({ path, text }: Version): Promise<void> {
  await writeAtomically(originalFile(path, hash(text)), text);
}

export function originalOf({ plan, rounds }: Loop): Version {
  const path = originalFile(plan, rounds[0]?.planHash ?? "");
  return { path, text: readIfExists(path) ?? "" };
}

/** Named for its content, so a later loop never overwrites an earlier one's. */
function originalFile(plan: string, planHash: string): string {
  return join(loopFolderOf(plan), `original-${planHash}.md`);
}

function loopIn(file: string): Loop | undefined {
  return Loop.safeParse(jsonOf(readIfExists(file) ?? "")).data;
}

interface PlanToReview {
  /** The real path of the file to review and edit. */
  path: string;
  /** The running plan, where `path` is its draft. */
  running?: string;
}

/** Only a named plan or the running one is taken. Any other is a guess, which a person confirms. */
export async function planToReview(
  named: string | undefined,
  folder: string,
  commandFor: (path: string) => string,
): Promise<PlanToReview> {
  const path = realPath(resolve(named ?? runningPlan(folder) ?? refuseWithGuesses(commandFor)));
  const running = existsSync(path) ? runningPlan(dirname(path)) : undefined;
  if (!running) return { path };
  const draft = realPath(join(requireCheckout(dirname(path)).root, DRAFT));
  if (path === realPath(running)) await refreshDraft(path, draft);
  return [draft, realPath(running)].includes(path) ? { path: draft, running } : { path };
}

function runningPlan(folder: string): string | undefined {
  try {
    const place = planLocationOf(checkoutOf(folder));
    const header = place && readLedgerHeader(place);
    return header && join(place.root, header.planDoc);
  } catch (error) {
    const status = `${command("cd", folder)} && dev-loop status`;
    throw new CliError(EXIT.refused, `Cannot tell which plan is running: ${messageOf(error)}`, status);
  }
}

/** A running plan changes only through `amend`, so the review works on a copy. */
async function refreshDraft(running: string, draft: string): Promise<void> {
  const lastCopy = join(loopFolderOf(draft), "copied.md");
  const text = readIfExists(running) ?? "";
  const drafted = readIfExists(draft);
  const hasEdits = drafted !== undefined && drafted !== text && drafted !== readIfExists(lastCopy);
  if (hasEdits) {
    say(`The plan is running, and its draft ${draft} has edits, which are kept. To drop them, delete the draft.`);
    return;
  }
  await writeAtomically(draft, text);
  await writeAtomically(lastCopy, text);
  say(`The plan is running, so the review works on its draft, ${draft}.`);
}

function refuseWithGuesses(commandFor: (path: string) => string): never {
  const cwd = process.cwd();
  const loops = namesIn(HOME).flatMap((name) => loopIn(join(HOME, name, "loop.json")) ?? []);
  const unfinished = loops.filter((loop) => loop.cwd === cwd && isUnfinished(loop) && existsSync(loop.plan));
  const newest = markdownIn(join(CLAUDE_HOME, "plans"), "").slice(0, 1);
  const guesses = [
    ...unfinished.map(({ plan }) => ({ path: plan, why: "its review is unfinished" })),
    ...newest.map((path) => ({ path, why: "the newest plan of Claude Code, from any project" })),
    ...markdownIn(cwd, "plan").map((path) => ({ path, why: "in the working folder" })),
  ].filter(({ path }, index, all) => all.findIndex((other) => other.path === path) === index);

  const [best] = guesses;
  if (!best) throw new CliError(EXIT.usage, "Cannot find a plan to review: give its path");
  const list = guesses.map(({ path, why }) => `  ${command(path)} (${why})`);
  const message = ["Cannot tell which plan is meant, so nothing was sent. The user must confirm one:", ...list];
  const candidates = guesses.map(({ path }) => path);
  throw new CliError(EXIT.person, message.join("\n"), commandFor(best.path), { candidates });
}

/** The folder's Markdown files with `word` in their name, newest first. */
function markdownIn(folder: string, word: string): string[] {
  return namesIn(folder)
    .filter((name) => name.toLowerCase().endsWith(".md") && name.toLowerCase().includes(word))
    .map((name) => realPath(join(folder, name)))
    .filter((path) => existsSync(path) && statSync(path).isFile())
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
}
