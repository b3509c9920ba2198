// What the unattended agent may do, and which rule would have allowed a call that it was denied.
import { Ledger, Step } from "../../../../schema/ledger.ts";
import { Denial } from "../../../../schema/run.ts";
import { gatesOf } from "../../ledger/rules/settings.ts";
import { known } from "../../shell/args.ts";
import { readShell } from "../../shell/read.ts";
import { clip, oneLine } from "../../system/rules/text.ts";
import type { Denied, DeniedCall } from "./agent_event.ts";

const STEP_VERBS = ["start", "gate", "review", "commit", "note", "block", "status", "recover"];

/** Denied whatever the user's settings allow. A headless reviewer would spend outside the budget. */
const NEVER = [
  "dev-loop answer *",
  "dev-loop init *",
  "dev-loop run *",
  "dev-loop finish *",
  "dev-loop review *--with*",
  "git push *",
];

/** A gate's line is allowed only as it stands. With any arguments, a gate `make` would also allow `make deploy`. */
export function permissionFlags(ledger: Ledger, step: Step): string[] {
  const gates = [...gatesOf(ledger), ...gatesOf(ledger, step)].map(({ command }) => command.trim());
  const allowed = [
    ...STEP_VERBS.map((verb) => `dev-loop ${verb} *`),
    "git mv *",
    "git rm *",
    ...new Set(gates.filter(fitsInOneRule)),
  ];
  return [
    "--permission-mode=acceptEdits",
    "--allowedTools",
    ...allowed.map(bashRule),
    ...(ledger.run.allowedTools ?? []),
    "--disallowedTools",
    ...NEVER.map(bashRule),
  ];
}

function bashRule(pattern: string): string {
  return `Bash(${pattern})`;
}

/** The client ends a rule at a space or a comma after a `)`, and would read the rest of the line as further rules. */
function fitsInOneRule(line: string): boolean {
  return !/\)[^(]*[ ,]/.test(line);
}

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
  return [...new Set(prefixes)].map((prefix) => bashRule(`${prefix} *`));
}
