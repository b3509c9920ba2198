// The Claude Code session in whose shell a verb runs.
import type { Ledger } from "../../../schema/ledger.ts";

export function thisSession(): Ledger["owner"] {
  const { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } = process.env;
  return session ? { session, pid } : undefined;
}
