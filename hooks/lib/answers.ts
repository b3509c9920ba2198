// The answers that more than one hook gives.
import type { Answer } from "../../schema/hooks.ts";

export function decide(permissionDecision: "deny" | "ask", permissionDecisionReason: string): Answer {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

/** Lines for the model to read. */
export function inform(hookEventName: "PostToolUse" | "SessionStart", lines: string[]): Answer {
  if (lines.length === 0) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: lines.join("\n") } };
}
