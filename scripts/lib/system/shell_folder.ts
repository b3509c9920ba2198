// Claude Code runs `pwd` after each command. If the command removed the shell's folder, the model is told that it
// failed, and its next command is refused. So that one folder stays, empty, until the session ends.
import { mkdirSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";
import type { Checkout } from "./checkout.cjs";
import { thisSession } from "./environment.ts";
import { noteEmptied } from "./shell_folder_list.cjs";

/** Read before any verb leaves it. */
const SHELL_FOLDER = process.cwd();

/** Whether a Claude Code session's shell stands in the checkout. */
export function sessionStandsIn({ root }: Checkout): boolean {
  return thisSession() !== undefined && `${SHELL_FOLDER}/`.startsWith(`${root}/`);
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
    noteEmptied(worktree);
  }
}

function moveEntries(from: string, to: string): void {
  for (const name of readdirSync(from)) renameSync(join(from, name), join(to, name));
}
