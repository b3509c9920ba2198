// Takes over from `after_bash`. Completes the step that a commit holds, or tells the plan's session of a stray.
import { type Answer, Payload } from "../schema/hooks.ts";
import { lockOf } from "../scripts/lib/ledger/paths.ts";
import { reconciled } from "../scripts/lib/step/reconcile.ts";
import { nextFor } from "../scripts/lib/step/snapshot.ts";
import { takeSaid } from "../scripts/lib/system/cli.ts";
import { isLocked } from "../scripts/lib/system/files.ts";
import { CliError } from "../scripts/lib/system/rules/cli_error.ts";
import { neutralize } from "../scripts/lib/system/rules/text.ts";
import { inform, nextLine } from "./lib/answers.ts";
import { movedPlans, sessionPlan } from "./lib/session_plans.ts";

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const mine = sessionPlan(payload)?.slug;
  const lines: string[] = [];
  for (const plan of movedPlans(payload.cwd)) {
    const work = await reconciled(plan);
    const said = takeSaid();
    if (work instanceof CliError || plan.slug !== mine || isLocked(lockOf(plan, "work"))) continue;
    const { kind, why, command } = await nextFor(work);
    if (said.length > 0 || kind === "stray") {
      lines.push(...said, `dev-loop: ${neutralize(why)}`, nextLine(payload, plan, command));
    }
  }
  return inform("PostToolUse", lines);
}
