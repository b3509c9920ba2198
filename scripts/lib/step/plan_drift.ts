// Keeps the plan file and the ledger in agreement: notices a hand edit, and refreshes the file for a commit.

import { existsSync } from "node:fs";
import { join } from "node:path";
import { Ledger, type Step } from "../../../schema/ledger.ts";
import { backupOf } from "../ledger/paths.ts";
import type { Snapshot } from "../ledger/rules/snapshot.ts";
import { stepInTree } from "../ledger/rules/steps.ts";
import { markDone } from "../ledger/rules/transitions.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { acceptedPlan, acceptedPlanText, planText, writePlan } from "../plan/plan_file.ts";
import { followupSteps } from "../review/rules/fates.ts";
import { run } from "../system/git.ts";
import { CliError } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { command, listed } from "../system/rules/text.ts";
import { withoutSecrets } from "../system/secrets.ts";

export async function driftOf(work: OpenPlan): Promise<Snapshot["drift"]> {
  const { ledger } = work;
  const text = planText(work);
  if (text === undefined) return { why: `the plan file ${ledger.planDoc} is missing`, command: "dev-loop resume" };
  if (hash(text) === ledger.planHash) return undefined;

  const [{ parseNewPlan }, changes] = await Promise.all([
    import("../plan/rules/parse.ts"),
    import("../plan/rules/changes.ts"),
  ]);
  const path = join(work.root, ledger.planDoc);
  const undo = `To drop the edit instead: ${command("cp", backupOf(work).plan, path)}`;
  const amend = command("dev-loop", "amend", "--plan", path);
  try {
    const plan = parseNewPlan(text, acceptedPlanText(work));
    const accepted = await acceptedPlan(work);
    const step = stepInTree(ledger);
    // A commit that was cut short may have appended its follow-up steps already.
    const known = [...accepted.steps, ...ledger.steps, ...(step ? followupSteps(ledger, step) : [])];
    const steps = [...changes.changedSteps(plan, known), ...changes.missingSteps(plan, accepted)];
    const what = [
      ...steps.map(({ id }) => `step ${id}`),
      ...Object.keys(changes.changedSettings(plan, accepted, ledger)),
    ];
    return what.length > 0
      ? { why: `the plan file was edited by hand (${listed(what)}). ${undo}`, command: amend }
      : undefined;
  } catch (error) {
    if (!(error instanceof CliError)) throw error;
    return { why: `the plan file was edited by hand. ${error.message}. Mend it first. ${undo}`, command: amend };
  }
}

/**
 * Before every commit of the plan file: brings the front matter up to date, appends the steps that the review of `step`
 * calls for, and masks secrets. The ledger keeps them.
 */
export async function refreshPlan(work: OpenPlan, step?: Step): Promise<void> {
  const { refreshedPlanText } = await import("../plan/rules/changes.ts");
  const followups = step && followupSteps(work.ledger, step);
  const text = refreshedPlanText(planText(work) ?? "", asIfDone(work.ledger, step), followups);
  await writePlan(work, await withoutSecrets(text));
  // Once committed, the plan meets the project's own `prettier --check`.
  const prettier = join(work.root, "node_modules", ".bin", "prettier");
  if (!existsSync(prettier)) return;
  const plain = planText(work) ?? "";
  await run(work.root)`${prettier} --write ${work.ledger.planDoc}`;
  if (await driftOf(work)) await writePlan(work, plain);
}

/** The plan file goes into the step's own commit, so it must not list that step as reopened or waiting. */
function asIfDone(ledger: Ledger, step: Step | undefined): Ledger {
  if (!step) return ledger;
  const done = { ...step };
  markDone(done, null, null);
  return { ...ledger, steps: ledger.steps.map((other) => (other === step ? done : other)) };
}

/** The `planHash` to record after we have written the plan. A commit hook may have rewritten it since, so look. */
export async function planHashAfter(work: OpenPlan, written: string | undefined): Promise<string> {
  const text = planText(work);
  return text !== undefined && (text === written || !(await driftOf(work))) ? hash(text) : work.ledger.planHash;
}
