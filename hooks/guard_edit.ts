// PreToolUse on the edit tools. A plan's session writes to the plan's worktree, and nobody writes the ledger.
import { join, relative, resolve } from "node:path";
import { type Answer, Payload } from "../schema/hooks.ts";
import { checkoutOf } from "../scripts/io/checkout.cjs";
import { SCRATCH } from "../scripts/io/places.ts";
import { decide } from "./_answers.ts";
import { realPath } from "./_paths.ts";
import { sessionPlan } from "./_plans.ts";
import { protection } from "./_protected.ts";

export function answer(input: unknown): Answer {
  const payload = Payload.parse(input);
  const named = payload.tool_input?.file_path ?? payload.tool_input?.notebook_path;
  if (!named) return undefined;
  const path = realPath(resolve(payload.cwd, named));
  const reason = protection(path);
  if (reason) return decide("deny", reason);

  const [plan, target] = [sessionPlan(payload), checkoutOf(path)];
  if (!plan || !target || target.root === plan.root) return undefined;
  const inside = relative(target.root, path);
  if (realPath(target.commonDir) !== realPath(plan.commonDir) || inside.startsWith(`${SCRATCH}/`)) return undefined;
  return decide(
    "deny",
    `Plan ${plan.slug} runs in ${plan.root}, and ${path} is in another checkout. Edit ${join(plan.root, inside)} instead.`,
  );
}
