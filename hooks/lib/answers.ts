// The answers that more than one hook gives.
import type { Answer, Payload } from "../../schema/hooks.ts";
import { commandFor } from "../../scripts/lib/ledger/find_plan.ts";
import type { PlanLocation } from "../../scripts/lib/ledger/paths.ts";
import { realPath } from "../../scripts/lib/system/checkout.cjs";

export function decide(permissionDecision: "deny" | "ask", permissionDecisionReason: string): Answer {
  return { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision, permissionDecisionReason } };
}

/** Lines for the model to read. */
export function inform(hookEventName: "PostToolUse" | "SessionStart", lines: string[]): Answer {
  if (lines.length === 0) return undefined;
  return { hookSpecificOutput: { hookEventName, additionalContext: lines.join("\n") } };
}

/** A message's `Next:` line. `command` is meant for the plan's checkout, and is made to run from the session's folder. */
export function nextLine(payload: Payload, { root }: PlanLocation, command: string | null | undefined): string {
  const caller = { cwd: realPath(payload.cwd), session: payload.session_id };
  return `Next: ${commandFor(root, command ?? "dev-loop status", caller)}`;
}
