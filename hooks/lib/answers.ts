// The answers of the PreToolUse guards.
import type { Answer } from "../../schema/hooks.ts";

export function decide(permissionDecision: "deny" | "ask", permissionDecisionReason: string): Answer {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

export function askFor(decisions: string[]): Answer {
  if (decisions.length === 0) return undefined;
  return decide(
    "ask",
    `${decisions.map((name) => `dev-loop ${name}`).join(", ")} is a person's decision, so it needs your approval.`,
  );
}
