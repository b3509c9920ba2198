// Makes a plan's worktree able to run its gates: submodules, the files in `.worktreeinclude`, the setup command.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { progress } from "../system/cli.ts";
import { readIfExists } from "../system/files.ts";
import { listed } from "../system/rules/text.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { sparingSharedHooks } from "../worktree/main_checkout.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { includedFiles } from "./included_files.ts";
import type { GateRun } from "./run_command.ts";
import { runCommand } from "./run_gates.ts";
import { SetupFailure, setupGate, setupKey } from "./setup.ts";
import { initSubmodules, listedSubmodules, updateSubmodules } from "./submodules.ts";

export async function prepareCheckout(work: OpenPlan): Promise<void> {
  await initSubmodules(work.root);
  const source = mainRoot(work);
  if (source && source !== work.root) {
    const files = await includedFiles(source, work.root);
    copyPaths(files, source, work.root);
    if (files.length > 0) progress(`Copied from .worktreeinclude: ${listed(files)}`);
  }
  await runSetup(work);
}

/** After the index has changed. Left at their old commits, submodules would count as an edit that undoes the change. */
export async function followSubmodules(root: string): Promise<void> {
  await updateSubmodules(root, await listedSubmodules(root));
}

async function runSetup(work: OpenPlan): Promise<void> {
  const gate = setupGate(work.ledger);
  if (!gate) return writeFileSync(setupRecord(work), "none");
  const { red } = await trySetup(work, gate);
  if (red) throw new SetupFailure(gate, red);
}

/** Runs the setup, and records for which manifests the worktree is now set up. */
export async function trySetup(work: OpenPlan, gate: Gate): Promise<GateRun> {
  writeFileSync(setupRecord(work), "unfinished");
  const run = await sparingSharedHooks(work, () => runCommand(work, gate));
  if (run.red) return run;
  // The setup may itself have brought a lockfile up to date.
  const { hash } = await workingTree(work);
  writeFileSync(setupRecord(work), await setupKey(work.root, hash || "HEAD", work.ledger));
  return run;
}

/** Whether the setup, a manifest or a lockfile has changed since the worktree was last set up. */
export async function isSetupDue(work: OpenPlan, tree: string): Promise<boolean> {
  const { root, ledger } = work;
  // Version 0.1.0 kept no record.
  const last = readIfExists(setupRecord(work)) ?? (await setupKey(root, ledger.head, ledger));
  return last !== (await setupKey(root, tree, ledger));
}

function setupRecord({ gitDir }: OpenPlan): string {
  return join(gitDir, "dev-loop-setup");
}
