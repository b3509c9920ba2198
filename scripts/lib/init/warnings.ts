// What a user should hear once, when a plan starts.
import { existsSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { SCRATCH } from "../ledger/rules/own_files.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { commitMessage } from "../step/rules/commit_message.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { writeAtomically } from "../system/files.ts";
import { tryGit } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";
import { propose } from "../toolchains/detect/propose.ts";
import { chainWarnings, collectorWarnings } from "../toolchains/detect/warnings.ts";
import { projectAt } from "../worktree/project_files.ts";
import { pathInside } from "../worktree/worktree.ts";

export async function warnAbout(work: OpenPlan, from: Checkout): Promise<void> {
  const { root, ledger } = work;
  const project = projectAt(root);
  const warnings = chainWarnings(project, ledger.gateCommands);
  if (Object.keys(ledger.gateCommands).length === 0) {
    warnings.push(
      "the plan has no gates, so a step without a Check needs a waiver. `dev-loop detect` proposes some for gateCommands in the ledger.",
    );
  }
  if (await refusesSubject(work)) {
    warnings.push(
      `the commit-msg hook refuses the subject "${ledger.commitSubject}". Set commitSubject in the plan's front matter, such as "feat: {title}", and run amend.`,
    );
  }
  if (root !== from.root) {
    const within = pathInside(from, root);
    if (within) {
      warnings.push(...collectorWarnings(projectAt(from.root), dirname(within) === "." ? within : dirname(within)));
    }
    if (within && existsSync(join(from.root, "node_modules")) && !existsSync(join(root, "node_modules"))) {
      const setup = propose(project).setup ?? "your install command";
      warnings.push(
        `the worktree has no node_modules, so the gates load the main checkout's packages. Run ${setup} there, or give --setup next time.`,
      );
    }
    const uncommitted = (await tryGit(from.root)`diff --name-only -z HEAD --`).stdout.split("\0").filter(Boolean);
    if (uncommitted.length > 0) {
      warnings.push(`uncommitted changes stay behind in ${from.root}: ${listed(uncommitted, 5)}`);
    }
  }
  say(...warnings.map((warning) => `Warning: ${warning}`));
}

async function refusesSubject({ root, ledger }: OpenPlan): Promise<boolean> {
  const step = ledger.steps[0];
  const file = join(root, SCRATCH, "message.txt");
  await writeAtomically(file, step ? commitMessage(ledger, step) : "");
  const { ok } = await tryGit(root)`hook run --ignore-missing commit-msg -- ${file}`;
  rmSync(file);
  return !ok;
}
