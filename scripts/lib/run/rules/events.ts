// Follows the events of one agent process. They say what it is doing and what it cost; never whether the step is done.
import type { AgentEvent, AgentResult, Denied } from "./agent_event.ts";
import { type Denial, denialOf } from "./permissions.ts";

export interface AgentActivity {
  phase: string;
  /** By message, since each block of a message repeats its usage. */
  tokens: Map<string, number>;
  /** 401s in a row. */
  refusals: number;
  causes: Map<string, Denied>;
  result?: AgentResult;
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
  if (event.type === "result") activity.result = event;
  else if (event.type === "assistant") {
    const { id, content, usage } = event.message;
    activity.tokens.set(id, sum(Object.values(usage)));
    activity.refusals = 0;
    for (const { name, input } of content) {
      activity.phase = PHASES.find(([sign]) => sign.test(`${name} ${input.command}`))?.[1] ?? activity.phase;
    }
  } else if (event.subtype === "api_retry") activity.refusals = event.error_status === 401 ? activity.refusals + 1 : 0;
  else activity.causes.set(event.tool_use_id, event);
}

export function tokensOf({ tokens }: AgentActivity): number {
  return sum([...tokens.values()]);
}

export function denialsOf({ result, causes }: AgentActivity): Denial[] {
  return result?.permission_denials.map((call) => denialOf(call, causes.get(call.tool_use_id))) ?? [];
}

function sum(numbers: number[]): number {
  return numbers.reduce((total, number) => total + number, 0);
}
