// What the unattended agent may do, and which rule would have allowed a call that it was denied.
import { known } from "../../shell/args.ts";
import { readShell } from "../../shell/read.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import type { Denied, DeniedCall } from "./agent_event.ts";

export interface Denial {
  tool: string;
  call: string;
  /** Empty where no allow rule would help, or where we would not suggest one. */
  rules: string[];
}

const STEP_VERBS = ["start", "gate", "review", "commit", "note", "block", "status", "recover"];
/** Denied whatever the user's settings allow. A headless reviewer would spend outside the budget. */
const NEVER = ["dev-loop init *", "dev-loop run *", "dev-loop finish *", "dev-loop review *--with*", "git push *"];

export const PERMISSION_FLAGS = [
  "--permission-mode=acceptEdits",
  "--allowedTools",
  ...STEP_VERBS.map((verb) => `Bash(dev-loop ${verb} *)`),
  "--disallowedTools",
  ...NEVER.map((words) => `Bash(${words})`),
];

/** The client gives no `cause` where a hook denied the call. */
export function denialOf({ tool_name: tool, tool_input: input }: DeniedCall, cause: Denied | undefined): Denial {
  const path = input.file_path ?? input.notebook_path ?? input.path;
  const call = clip(oneLine(input.command ?? path ?? input.url ?? ""), 200);
  const denial = (...rules: string[]): Denial => ({ tool, call, rules });
  if (!cause || isBeyondRules(cause)) return denial();
  if (input.command !== undefined) return denial(...shellRules(input.command));
  if (input.url && URL.canParse(input.url)) return denial(`${tool}(domain:${new URL(input.url).hostname})`);
  if (path?.startsWith("/")) return denial(`${/Edit|Write/.test(tool) ? "Edit" : "Read"}(/${path})`);
  return denial(tool);
}

/** A deny rule, a person's decision, a protected file, or a shell command on a path outside the worktree. */
function isBeyondRules({ decision_reason_type: type = "", message = "" }: Denied): boolean {
  return ["hook", "rule", "safetyCheck"].includes(type) || /has been denied|working director/.test(message);
}

/** One rule for each program in the line, with its variables and first argument. Our other verbs are never suggested. */
function shellRules(line: string): string[] {
  const { calls } = readShell(line, "/", "~");
  if (calls.some(({ writes }) => writes.some((path) => /\/\.(?:claude|git)\//.test(path)))) return [];
  const prefixes = calls.flatMap(({ argv: [program, first = ""], source }) => {
    if (!program || !known(program) || /^cd$|(?:^|\/)dev-loop$/.test(program)) return [];
    const variables = /^(?:\w+=[\w./:@-]* +)*/.exec(source)?.[0] ?? "";
    return /^[\w./:=@-]+$/.test(first) ? `${variables}${program} ${first}` : variables + program;
  });
  return [...new Set(prefixes)].map((prefix) => `Bash(${prefix} *)`);
}
