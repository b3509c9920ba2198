// What Claude Code sends a hook, and what a hook answers. Only the fields that we read are named.
import * as z from "zod/mini";

const text = z.optional(z.nullable(z.string()));

export const Payload = z.object({
  cwd: z.string(),
  session_id: text,
  permission_mode: text,
  source: text,
  tool_name: text,
  tool_input: z.optional(z.object({ command: text, file_path: text, notebook_path: text })),
  agent_id: text,
  agent_type: text,
  agent_transcript_path: text,
  last_assistant_message: text,
  background_tasks: z.optional(z.array(z.object({ status: text, agent_type: text, command: text }))),
});

export type Payload = z.infer<typeof Payload>;

/** Hooks deny, ask, inform or stay silent. They never grant a permission. */
export type Answer =
  | undefined
  | string
  | { handOver: string }
  | { decision: "block"; reason: string }
  | { systemMessage: string }
  | { hookSpecificOutput: { hookEventName: "PostToolUse" | "SessionStart"; additionalContext: string } }
  | {
      hookSpecificOutput: {
        hookEventName: "PreToolUse";
        permissionDecision: "deny" | "ask";
        permissionDecisionReason: string;
      };
    };
