#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Close the plan: sync with the base, run every gate, then merge, open a pull request, keep or discard.
//
// Usage: dev-loop finish [merge|pr|keep|discard] [--squash] [--no-plan] [--draft] [--yes] [--base BRANCH] [--slug SLUG]
//   (none)     sync and gate, then list the choices
//   merge      land on the local base, and remove the worktree if dev-loop made it (a person's decision)
//   pr         push, and open or refresh the pull request; the worktree stays (a person's decision)
//   keep       leave the branch and the worktree; the hooks go silent
//   discard    drop the plan at any point, leaving a recovery ref; needs --yes (a person's decision)
//   --squash   for merge and pr: one commit, with a message made from the plan
//   --no-plan  for merge and pr: leave the plan file out
//   --draft    for pr: open it as a draft
//   --base     the base's new name, where it was renamed or deleted
//   --slug     the plan, where the repository has several
// It also works from the main checkout.
import { listChoices, requireAvailable } from "./lib/finish/choices.ts";
import { discardPlan } from "./lib/finish/discard.ts";
import { closePlan, endPlan } from "./lib/finish/end_plan.ts";
import { changeBase, landOnBase } from "./lib/finish/land.ts";
import { prepareFinish } from "./lib/finish/prepare_finish.ts";
import { publishPullRequest } from "./lib/finish/pull_request.ts";
import { finishRequestOf } from "./lib/finish/rules/request.ts";
import { openWithWorkLock } from "./lib/step/open_plan.ts";
import { requirePerson } from "./lib/step/unattended.ts";
import { cli, oneOf } from "./lib/system/cli.ts";

const { flags, args } = cli(
  import.meta.url,
  {
    squash: { type: "boolean" },
    "no-plan": { type: "boolean" },
    draft: { type: "boolean" },
    yes: { type: "boolean" },
    base: { type: "string" },
    slug: { type: "string" },
  },
  1,
);
const choice = args[0] === undefined ? undefined : oneOf("the choice", args[0], ["merge", "pr", "keep", "discard"]);
const request = finishRequestOf(choice, flags);
if (choice && choice !== "keep") requirePerson(`finish with ${choice}`);
const work = await openWithWorkLock(flags.slug);
if (flags.base !== undefined) await changeBase(work, flags.base);
await requireAvailable(work, choice);

if (choice === "discard") await discardPlan(work, { confirmed: flags.yes ?? false });
else if (choice === "keep" && work.ledger.closed) await closePlan(work, "keep");
else await prepareAndFinish();

async function prepareAndFinish(): Promise<void> {
  const { tips, landed } = await prepareFinish(work, request);
  if (choice === "keep") return closePlan(work, "keep");
  if (choice === "merge") {
    if (!landed) await landOnBase(work, tips, request);
    return endPlan(work, "merge");
  }
  if (choice === "pr" && !landed) {
    await publishPullRequest(work, tips, request);
    return closePlan(work, "pr");
  }
  return listChoices(work, { landed });
}
