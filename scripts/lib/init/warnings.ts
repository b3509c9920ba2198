// What a user should hear once, when a plan starts.
import { dirname } from "node:path";
import type { WrittenSettings } from "../../../schema/settings.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { subjectProblem } from "../step/message_hook.ts";
import { signingProblem } from "../step/signing.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { ignoredAmong, tryGit } from "../system/git.ts";
import { plural } from "../system/rules/text.ts";
import { collectorWarnings } from "../toolchains/detect/collectors.ts";
import { chainWarnings } from "../toolchains/detect/hazards.ts";
import { projectAt } from "../worktree/project_files.ts";
import { pathInside } from "../worktree/worktree.ts";
import { nodeModulesWarning, virtualenvWarning } from "./borrowed_code.ts";

export async function warnAbout(work: OpenPlan, from: Checkout, project: WrittenSettings | undefined): Promise<void> {
  const { root, ledger } = work;
  const weaker = weakerThanProject(ledger, project);
  const hasGates = Object.keys(ledger.gateCommands).length > 0;
  const warnings = [
    ...chainWarnings(projectAt(root), ledger.gateCommands),
    !hasGates && "the plan has no gates, so a step without a Check needs a waiver. `dev-loop detect` proposes some.",
    weaker.length > 0 && `this plan is weaker than ${PROJECT_SETTINGS}: ${weaker.join("; ")}.`,
    await staleBaseWarning(work),
    await subjectProblem(work),
    await ignoredPlanWarning(work),
    await signingProblem(root, ledger.gateTimeout),
    ...nestingWarnings(root, from),
    nodeModulesWarning(root, from),
    virtualenvWarning(root, from),
  ];
  say(...warnings.filter(Boolean).map((warning) => `Warning: ${warning}`));
}

/** Goes by the last fetch, since `init` does not use the network. */
async function staleBaseWarning({ root, ledger: { baseBranch, head } }: OpenPlan): Promise<string | undefined> {
  const tracked = await tryGit(root)`rev-parse --symbolic-full-name --end-of-options ${baseBranch}@{upstream}`;
  const upstream = /^refs\/.*/m.exec(tracked.stdout)?.[0] ?? `refs/remotes/origin/${baseBranch}`;
  const lacking = await tryGit(root)`rev-list --count ${upstream} --not ${head} refs/heads/${baseBranch} --`;
  const count = Number(lacking.stdout);
  if (!(count > 0)) return undefined;
  const behind = `${baseBranch} is ${plural(count, "commit")} behind ${upstream.replace(/^refs\/\w+\//, "")}`;
  return `${behind}, and so is this plan. \`dev-loop sync\` catches up.`;
}

async function ignoredPlanWarning({ root, ledger }: OpenPlan): Promise<string | undefined> {
  if (!ledger.keepPlan || (await ignoredAmong(root, [ledger.planDoc])).length === 0) return undefined;
  const remedy = "To keep it out, set `keepPlan: false` in its front matter and run amend before the first commit.";
  return `git ignores ${ledger.planDoc}, but it will be committed, so that a colleague can resume the plan. ${remedy}`;
}

/** A worktree inside the main checkout is seen by that checkout's tools. */
function nestingWarnings(root: string, from: Checkout): string[] {
  const within = pathInside(from, root);
  if (!within) return [];
  const folder = dirname(within) === "." ? within : dirname(within);
  return collectorWarnings(projectAt(from.root), folder);
}
