// What a user should hear once, when a plan starts.
import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import type { WrittenSettings } from "../../../schema/settings.ts";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import { weakerThanProject } from "../ledger/rules/settings_weaker.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { PROJECT_SETTINGS } from "../plan/rules/settings_files.ts";
import { commitMessage } from "../step/rules/commit_message.ts";
import { signingProblem } from "../step/signing.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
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

export async function subjectProblem({ root, ledger }: OpenPlan): Promise<string | undefined> {
  const [step] = ledger.steps;
  const file = join(root, SCRATCH, "message.txt");
  await writeAtomically(file, step ? commitMessage(ledger, step) : "");
  const { ok } = await tryGit(root)`hook run --ignore-missing commit-msg -- ${file}`;
  rmSync(file);
  if (ok) return undefined;
  const remedy = `Set commitSubject in the plan's front matter, such as "feat: {title}", and run amend.`;
  return `the commit-msg hook refuses the subject "${ledger.commitSubject}". ${remedy}`;
}

/** A worktree inside the main checkout is seen by that checkout's tools. */
function nestingWarnings(root: string, from: Checkout): string[] {
  const within = pathInside(from, root);
  if (!within) return [];
  const folder = dirname(within) === "." ? within : dirname(within);
  return collectorWarnings(projectAt(from.root), folder);
}
