// The Claude Code session in whose shell a verb runs.
import type { Ledger } from "../../../schema/ledger.ts";

export function thisSession(): Ledger["owner"] {
  const { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } = process.env;
  return session ? { session, pid } : undefined;
}

/** A `cd` would not do: Claude Code undoes one that leaves the launch folder, and deny rules do not follow it. */
export function howToEnter(worktree: string): string {
  const first = 'In any other worktree, call ExitWorktree with "keep" first.';
  return `The plan runs in a worktree. Move this session there with the EnterWorktree tool, path: ${worktree}\n${first}`;
}
