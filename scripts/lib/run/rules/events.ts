// Follows the events of `claude -p --output-format stream-json`. They say what the agent is doing and what it cost; never
// whether the step is done. Other events and keys are ignored.
import * as z from "zod/mini";
import { sum } from "../../report/rules/spending.ts";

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

const ToolResult = z.object({ type: z.literal("user") });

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

export const AgentEvent = z.union([Init, Assistant, ToolResult, UsageLimit, Retry, Denied, Result]);

export type Denied = z.infer<typeof Denied>;
export type DeniedCall = z.infer<typeof DeniedCall>;

export interface AgentOutcome {
  sessionId?: string;
  phase: string;
  /** By message, since each block of a message repeats its usage. */
  tokens: Map<string, number>;
  /** 401s in a row. */
  refusals: number;
  /** Why each tool call was denied, by the call's id. */
  causes: Map<string, Denied>;
  /** When the usage limit that has been reached resets, in milliseconds since the epoch. */
  resetsAt?: number;
  result?: z.infer<typeof Result>;
  /** Why we ended the process, if we did. */
  cut?: "limit" | "login" | "silence";
  /** The exit code and the end of stderr, for a process that gave no result. */
  complaint: string;
}

const PHASES: [RegExp, string][] = [
  [/^Bash .*\bdev-loop commit\b/s, "commit"],
  [/^(?:Agent |Task |Bash .*\bdev-loop review\b)/s, "review"],
  [/^Bash .*\bdev-loop gate\b/s, "gates"],
  [/^(?:Edit|Write|NotebookEdit) /, "implement"],
];

export function recordEvent(activity: AgentOutcome, event: z.infer<typeof AgentEvent>): void {
  if (event.type === "user") return;
  if (event.type === "result") {
    activity.result = event;
    activity.sessionId = event.session_id;
  } else if (event.type === "rate_limit_event") {
    const { status, resetsAt } = event.rate_limit_info;
    activity.resetsAt = status === "rejected" && resetsAt ? resetsAt * 1000 : undefined;
  } else if (event.type === "assistant") {
    const { id, content, usage } = event.message;
    activity.tokens.set(id, sum(Object.values(usage)));
    activity.refusals = 0;
    for (const { name, input } of content) {
      activity.phase = PHASES.find(([sign]) => sign.test(`${name} ${input.command}`))?.[1] ?? activity.phase;
    }
  } else if (event.subtype === "init") {
    activity.sessionId = event.session_id;
  } else if (event.subtype === "api_retry") {
    activity.refusals = event.error_status === 401 ? activity.refusals + 1 : 0;
  } else {
    activity.causes.set(event.tool_use_id, event);
  }
}
