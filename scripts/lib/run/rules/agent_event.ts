// The events of `claude -p --output-format stream-json` that an unattended run reads. Other events and keys are ignored.
import * as z from "zod/mini";

const text = z.catch(z.optional(z.string()), undefined);
const tokens = z.catch(z.number(), 0);
const ToolInput = z.catch(z.object({ command: text, file_path: text, notebook_path: text, path: text, url: text }), {});

const Assistant = z.object({
  type: z.literal("assistant"),
  message: z.object({
    id: z.string(),
    content: z.array(z.object({ name: text, input: ToolInput })),
    usage: z.object({
      input_tokens: tokens,
      cache_creation_input_tokens: tokens,
      cache_read_input_tokens: tokens,
      output_tokens: tokens,
    }),
  }),
});

const Init = z.object({ type: z.literal("system"), subtype: z.literal("init"), session_id: z.string() });

/** `resetsAt` is in seconds since the epoch. */
const UsageLimit = z.object({
  type: z.literal("rate_limit_event"),
  rate_limit_info: z.object({ status: z.string(), resetsAt: z.nullish(z.number()) }),
});

const Retry = z.object({
  type: z.literal("system"),
  subtype: z.literal("api_retry"),
  error_status: z.nullish(z.number()),
});

const Denied = z.object({
  type: z.literal("system"),
  subtype: z.literal("permission_denied"),
  tool_use_id: z.string(),
  decision_reason_type: text,
  message: text,
});

const DeniedCall = z.object({ tool_name: z.string(), tool_use_id: z.string(), tool_input: ToolInput });

const Result = z.object({
  type: z.literal("result"),
  subtype: z.string(),
  is_error: z.boolean(),
  session_id: z.string(),
  total_cost_usd: z.number(),
  result: text,
  api_error_status: z.nullish(z.number()),
  permission_denials: z._default(z.array(DeniedCall), []),
});

export const AgentEvent = z.union([Init, Assistant, UsageLimit, Retry, Denied, Result]);

export type AgentEvent = z.infer<typeof AgentEvent>;
export type AgentResult = z.infer<typeof Result>;
export type Denied = z.infer<typeof Denied>;
export type DeniedCall = z.infer<typeof DeniedCall>;
