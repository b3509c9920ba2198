// PreToolUse on the edit tools. A plan's session writes to the plan's worktree, and nobody writes the ledger.
import { join, relative, resolve } from "node:path";
import { type Answer, Payload } from "../schema/hooks.ts";
import { isLocalState } from "../scripts/lib/ledger/rules/own_files.ts";
import { checkoutOf, realPath } from "../scripts/lib/system/checkout.cjs";
import { howToEnter } from "../scripts/lib/system/environment.ts";
import { decide } from "./lib/answers.ts";
import { landingPath, planAt, protection, sessionPlan } from "./lib/session_plans.ts";

export function answer(input: unknown): Answer {
  const payload = Payload.parse(input);
  const named = payload.tool_input?.file_path ?? payload.tool_input?.notebook_path;
  if (!named) return undefined;
  const path = landingPath(resolve(payload.cwd, named));
  const reason = protection(path);
  if (reason) return decide("deny", reason);

  const plan = sessionPlan(payload);
  const target = checkoutOf(path);
  if (!plan || !target || target.root === plan.root) return undefined;
  const inside = relative(target.root, path);
  if (realPath(target.commonDir) !== realPath(plan.commonDir) || isLocalState(inside)) return undefined;
  const why = `Plan ${plan.slug} runs in ${plan.root}, and ${path} is in another checkout.`;
  const isThere = planAt(payload.cwd)?.root === plan.root;
  const move = isThere ? "" : `\n${howToEnter(plan.root)}`;
  return decide("deny", `${why} Edit ${join(plan.root, inside)} instead.${move}`);
}
