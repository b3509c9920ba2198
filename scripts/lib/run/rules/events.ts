// Follows the events of one agent process. They say what it is doing and what it cost; never whether the step is done.
import type { Denial } from "../../../../schema/run.ts";
import { sum } from "../../report/rules/spending.ts";
import type { AgentEvent, AgentResult, Denied } from "./agent_event.ts";
import { denialOf } from "./permissions.ts";

export interface AgentActivity {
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
  result?: AgentResult;
}

export interface AgentOutcome extends AgentActivity {
  /** Why we ended the process, if we did. */
  cut?: "limit" | "login";
  /** The exit code and the end of stderr, for a process that gave no result. */
  complaint: string;
}

const PHASES: [RegExp, string][] = [
  [/^Bash .*\bdev-loop commit\b/s, "commit"],
  [/^Bash .*\bdev-loop review\b/s, "review"],
  [/^Bash .*\bdev-loop gate\b/s, "gates"],
  [/^(?:Edit|Write|NotebookEdit) /, "implement"],
];

export function noActivity(): AgentActivity {
  return { phase: "read", tokens: new Map(), refusals: 0, causes: new Map() };
}

export function recordEvent(activity: AgentActivity, event: AgentEvent): void {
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

export function tokensOf({ tokens }: AgentActivity): number {
  return sum([...tokens.values()]);
}

/** Undefined where the model answered, but the process ended without telling the cost. */
export function costOf({ result, tokens }: AgentActivity): number | undefined {
  if (result) return result.total_cost_usd;
  return tokens.size > 0 ? undefined : 0;
}

export function denialsOf({ result, causes }: AgentActivity): Denial[] {
  return result?.permission_denials.map((call) => denialOf(call, causes.get(call.tool_use_id))) ?? [];
}
