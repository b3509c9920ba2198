// Claude Code runs `pwd` after each command. If the command removed the shell's folder, the model is told that it
// failed, and its next command is refused. So that one folder stays, empty, until the session ends.
import { appendFileSync, mkdirSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Checkout } from "./checkout.cjs";
import { thisSession } from "./session.ts";
import { listAtEnd, listOf } from "./shell_folder_list.cjs";

/** Read before any verb leaves it. */
const SHELL_FOLDER = process.cwd();

function isWithin(folder: string, path: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** Whether a Claude Code session's shell stands in the checkout. */
export function sessionStandsIn({ root }: Checkout): boolean {
  return thisSession() !== undefined && isWithin(root, SHELL_FOLDER);
}

/** Runs `remove`, which deletes the worktree. The process itself must have left it. */
export async function sparingShellFolder<T>(worktree: Checkout, remove: () => Promise<T>): Promise<T> {
  if (!sessionStandsIn(worktree)) return remove();
  // A shell holds on to the folder itself, not to its name. So it waits beside the worktree while a stand-in is deleted.
  const aside = `${worktree.root}.${process.pid}`;
  renameSync(SHELL_FOLDER, aside);
  mkdirSync(SHELL_FOLDER);
  moveEntries(aside, SHELL_FOLDER);
  try {
    return await remove();
  } finally {
    mkdirSync(SHELL_FOLDER, { recursive: true });
    moveEntries(SHELL_FOLDER, aside); // Nothing, unless the removal failed.
    renameSync(aside, SHELL_FOLDER);
    appendFileSync(listOf(worktree), `${JSON.stringify([worktree.root, SHELL_FOLDER])}\n`);
  }
}

function moveEntries(from: string, to: string): void {
  for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
}

/** For the session that ends in `cwd`. */
export function removeEmptiedFolders(cwd: string): void {
  const list = listAtEnd(cwd);
  if (!list) return;
  const lines = readFileSync(list, "utf8").trim().split("\n");
  rmSync(list);
  for (const line of lines) {
    const [root, shellFolder]: [string, string] = JSON.parse(line);
    try {
      for (let folder = shellFolder; isWithin(root, folder); folder = dirname(folder)) rmdirSync(folder);
    } catch {
      // It is gone already, or has been put to use again.
    }
  }
}
