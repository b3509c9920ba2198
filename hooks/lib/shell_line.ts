// The shell line of a Bash or PowerShell call, and the commands in it.
import type { Payload } from "../../schema/hooks.ts";
import type { Call } from "../../scripts/lib/shell/args.ts";
import { asPosixLine } from "../../scripts/lib/shell/powershell.ts";
import { readShell } from "../../scripts/lib/shell/read.ts";

export const HOME = process.env.HOME ?? "/";

/** With `unreadable`, the line has a syntax error or is too much to follow, and `calls` may lack some. */
export function shellLineOf(payload: Payload): { line: string; calls: Call[]; unreadable: boolean } {
  const line = payload.tool_input?.command ?? "";
  return { line, ...readShell(payload.tool_name === "PowerShell" ? asPosixLine(line) : line, payload.cwd, HOME) };
}
