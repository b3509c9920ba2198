// The Claude Code session in whose shell a verb runs, and its Bash sandbox.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { checkoutOf } from "./checkout.cjs";

export function thisSession(): Ledger["owner"] {
  const { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } = process.env;
  return session ? { session, pid } : undefined;
}

/** A `cd` would not do: Claude Code undoes one that leaves the launch folder, and deny rules do not follow it. */
export function howToEnter(worktree: string): string {
  const first = 'In any other worktree, call ExitWorktree with "keep" first.';
  return `The plan runs in a worktree. Move this session there with the EnterWorktree tool, path: ${worktree}\n${first}`;
}

export const SANDBOX_SETTING = '"sandbox": { "excludedCommands": ["dev-loop *"] }';
export const SANDBOX_ADVICE = [
  "This command ran in Claude Code's Bash sandbox, where dev-loop cannot work on the repository.",
  `A person mends that with one setting in ~/.claude/settings.json: ${SANDBOX_SETTING}`,
  "It covers only a dev-loop command that stands alone: with a `cd` before it or a pipe after it, it stays sandboxed.",
].join("\n");

/**
 * The sandbox makes parts of .git read-only, cuts off the network, and covers absent dotfiles such as .bashrc with
 * device files that git takes for untracked ones. No step can be checked or committed inside it.
 * The variable alone is not enough: all of Claude Code may run in a sandbox that leaves the repository alone.
 */
export function isSandboxed(): boolean {
  if (process.env.SANDBOX_RUNTIME !== "1") return false;
  try {
    const checkout = checkoutOf(process.cwd());
    if (checkout) accessSync(join(checkout.commonDir, "config"), constants.W_OK);
    return checkout === undefined;
  } catch {
    return true;
  }
}
