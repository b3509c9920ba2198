// What comes next in a plan, and how a verb refuses when that is something else.
import type { Step } from "../../../../schema/ledger.ts";
import { CliError, EXIT } from "../../system/rules/cli_error.ts";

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
  step?: Step;
}

/** Refuses to do `what`, because `action` comes first. */
export function refusal(what: string, { kind, why, command }: Action): CliError {
  const exit = ["held", "waive", "blocked"].includes(kind) ? EXIT.person : EXIT.refused;
  return new CliError(exit, `Cannot ${what}: ${why}`, command ?? "dev-loop status");
}
