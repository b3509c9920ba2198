// A loop's files. They are kept outside the user's project, in a folder named for the plan's real path.
import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { Loop } from "../../../schema/plan_review.ts";
import { jsonOf } from "../models/client.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { lock, STALE_MS } from "../system/lock.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command } from "../system/rules/text.ts";
import type { Version } from "./rules/render.ts";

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

export function allLoops(): Loop[] {
  return (existsSync(HOME) ? readdirSync(HOME) : []).flatMap((name) => loopIn(join(HOME, name, "loop.json")) ?? []);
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
