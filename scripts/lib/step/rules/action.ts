// What comes next in a plan, and how a verb refuses when that is something else.
import type { Step } from "../../../../schema/ledger.ts";
import { refusalUntil } from "../../ledger/rules/remedy.ts";
import { type CliError, EXIT } from "../../system/rules/cli_error.ts";

export interface Action {
  kind:
    | "closed"
    | "branch"
    | "stray"
    | "drift"
    | "trouble"
    | "sync"
    | "held"
    | "dirty"
    | "blocked"
    | "start"
    | "implement"
    | "gate"
    | "waive"
    | "review"
    | "fix"
    | "commit"
    | "finish";
  why: string;
  command: string | null;
  conflicts?: string[];
  step?: Step;
}

/** Refuses to do `what`, because `action` comes first. */
export function refusal(what: string, action: Action): CliError {
  const exit = ["held", "waive", "blocked"].includes(action.kind) ? EXIT.person : EXIT.refused;
  return refusalUntil(what, { ...action, command: action.command ?? "dev-loop status" }, exit);
}
