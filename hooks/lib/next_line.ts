// The `Next:` line of a hook's message.
import type { Payload } from "../../schema/hooks.ts";
import { commandFor } from "../../scripts/lib/ledger/find_plan.ts";
import type { PlanLocation } from "../../scripts/lib/ledger/paths.ts";
import { realPath } from "./real_path.ts";

/** `command` is meant for the plan's checkout, and is made to run from the session's folder. */
export function nextLine(payload: Payload, { root }: PlanLocation, command: string | null | undefined): string {
  const caller = { cwd: realPath(payload.cwd), session: payload.session_id };
  return `Next: ${commandFor(root, command ?? "dev-loop status", caller)}`;
}
