// Takes over from `after_bash`. Completes the step that a commit holds, or tells the plan's session of a stray.
import { type Answer, Payload } from "../schema/hooks.ts";
import { takeSaid } from "../scripts/io/cli.ts";
import { headOf } from "../scripts/io/head.ts";
import { isLocked } from "../scripts/io/lock.ts";
import { lockOf } from "../scripts/io/places.ts";
import { nextFor } from "../scripts/io/snapshot.ts";
import { Stop } from "../scripts/rules/stop.ts";
import { inert } from "../scripts/rules/text.ts";
import { from, plansNear, sessionPlan } from "./_plans.ts";
import { reconciled } from "./_reconciled.ts";

export async function answer(input: unknown): Promise<Answer> {
  const payload = Payload.parse(input);
  const mine = sessionPlan(payload)?.slug;
  const lines: string[] = [];
  for (const plan of plansNear(payload.cwd).filter((near) => headOf(near) !== near.ledger.head)) {
    const work = await reconciled(plan);
    const said = takeSaid();
    if (work instanceof Stop || plan.slug !== mine || isLocked(lockOf(plan, "work"))) continue;
    const { kind, why, command } = await nextFor(work);
    if (said.length > 0 || kind === "stray") {
      lines.push(...said, `dev-loop: ${inert(why)}`, `Next: ${from(payload.cwd, plan, command)}`);
    }
  }
  return lines.length > 0
    ? { hookSpecificOutput: { hookEventName: "PostToolUse", additionalContext: lines.join("\n") } }
    : undefined;
}
