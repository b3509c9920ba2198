// Puts a plan into a checkout and gets it ready to run. `init` and `resume` share this, so either can finish the other's job.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { planBase, runBaseline } from "../gates/baseline.ts";
import { prepareCheckout, SetupFailure } from "../gates/setup.ts";
import { backupOf } from "../ledger/paths.ts";
import { uncommittedPaths } from "../ledger/rules/snapshot.ts";
import { readySteps } from "../ledger/rules/steps.ts";
import { excludeFile, type OpenPlan, register, update, withLedgerLock } from "../ledger/store.ts";
import { planText, writePlan } from "../plan/plan_file.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { writeAtomically } from "../system/files.ts";
import { gitLine, tryGit } from "../system/git.ts";
import { headOf } from "../system/head.ts";
import { listed } from "../system/rules/text.ts";
import { isManifest } from "../toolchains/ecosystems.ts";
import { workingTree } from "../worktree/working_tree.ts";

/** A plan file that is there already stays as it is. */
export async function installPlan(checkout: Checkout, ledger: Ledger, plan: string | undefined): Promise<OpenPlan> {
  const work = { ...checkout, slug: ledger.slug, ledger };
  if (plan !== undefined && planText(work) === undefined) await writePlan(work, plan);
  if (plan !== undefined) await writeAtomically(backupOf(work).plan, plan);
  await withLedgerLock(work, () => register(work));
  return work;
}

export async function runSetupAndBaseline(work: OpenPlan): Promise<void> {
  const loose = async (): Promise<string[]> => uncommittedPaths(await workingTree(work));
  const before = await loose();
  const isSetUp = await setUpIfPossible(work);
  // A restored ledger keeps the baseline that it has.
  if (isSetUp && Object.keys(work.ledger.baseline.gates).length === 0) {
    const isBase = before.length === 0 && headOf(work) === (await planBase(work));
    await runBaseline(work, { isBase });
  }
  await update(work, (ledger) => delete ledger.preparing);

  const left = (await loose()).filter((path) => !before.includes(path));
  if (left.length > 0) {
    const remedy = `Name them in ${excludeFile(work)}, or in .gitignore as a part of step 1.`;
    say(`Warning: setup or the gates left files that git does not ignore: ${listed(left)}. ${remedy}`);
  }
  const hooks = (await tryGit(work.root)`config --type=path core.hooksPath`).stdout.trim();
  if (hooks && !existsSync(resolve(work.root, hooks))) {
    const why = `core.hooksPath is ${hooks}, which does not exist here`;
    say(`Warning: ${why}, so your git hooks will not run. A setup command usually creates it.`);
  }
}

/**
 * A setup cannot work before there is a project: while the checkout has no file, or lacks a manifest that the first step
 * lists. `gate` runs it once a step has added a manifest.
 */
async function setUpIfPossible(work: OpenPlan): Promise<boolean> {
  try {
    await prepareCheckout(work);
    return true;
  } catch (error) {
    const [first] = readySteps(work.ledger);
    const addsManifest = first?.files.some((path) => isManifest(path) && !existsSync(resolve(work.root, path)));
    const isEmpty = (await gitLine(work.root)`ls-tree HEAD`) === "";
    if (!(error instanceof SetupFailure) || !(addsManifest || isEmpty)) throw error;
    say("The setup fails, as it may until the first step has created the project. It and the gates run from then on.");
    return false;
  }
}
