// Makes a plan's worktree able to run its gates: submodules, the files in `.worktreeinclude`, the setup command.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { GateResult } from "../../../schema/gates.ts";
import type { Settings } from "../../../schema/settings.ts";
import { mainRoot } from "../ledger/paths.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { progress } from "../system/cli.ts";
import { readIfExists } from "../system/files.ts";
import { gitList } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { hash } from "../system/rules/hash.ts";
import { listed } from "../system/rules/text.ts";
import { isLockfile, isManifest } from "../toolchains/ecosystems.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { sparingSharedHooks } from "../worktree/main_checkout.ts";
import { initSubmodules } from "../worktree/submodules.ts";
import { workingTree } from "../worktree/working_tree.ts";
import { includedFiles } from "./ignored_files.ts";
import type { GateRun } from "./run_command.ts";
import { runCommand } from "./site.ts";

const MIN_TIMEOUT_SECONDS = 1800;

export const SETUP = "setup";

export function setupGate({ setup, gateTimeout }: Pick<Settings, "setup" | "gateTimeout">): Gate | undefined {
  if (!setup) return undefined;
  return { name: SETUP, command: setup, timeout: Math.max(gateTimeout, MIN_TIMEOUT_SECONDS), partial: true };
}

export function saysWhatToInstall(path: string): boolean {
  return isManifest(path) || isLockfile(path);
}

/** Differs whenever the command, a manifest or a lockfile does. */
export async function setupKey(root: string, treeish: string, setup: string | null): Promise<string> {
  const entries = setup ? await gitList(root)`ls-tree -r -z --full-tree ${treeish}` : [];
  return hash([setup, entries.filter((entry) => saysWhatToInstall(entry.slice(entry.indexOf("\t") + 1)))]);
}

/** A checkout could not be made ready. To the judge, that is a red gate named `setup`. */
export class SetupFailure extends CliError {
  readonly result: GateResult;
  readonly excerpt: string[];
  /** What the command printed. */
  readonly output: string;

  constructor(command: string, why: string, run?: GateRun) {
    const excerpt = failureExcerpt(run?.red?.output ?? "");
    const cause = run ? `the setup command failed (${why}): ${command}` : why;
    super(EXIT.person, [`Cannot set up the checkout: ${cause}`, ...excerpt.map((line) => `  ${line}`)].join("\n"));
    const logs = run ? [run.log] : [];
    this.result = { name: SETUP, command, partial: true, outcome: "failed", why, seconds: run?.seconds ?? 0, logs };
    this.excerpt = excerpt;
    this.output = run?.red?.output ?? "";
  }
}

export function requireSetUp({ command }: Gate, run: GateRun): void {
  if (run.red) throw new SetupFailure(command, run.red.why, run);
}

export async function prepareCheckout(work: OpenPlan): Promise<void> {
  await initSubmodules(work.root);
  const source = mainRoot(work);
  if (source && source !== work.root) {
    const files = await includedFiles(work, source, work.root);
    copyPaths(files, source, work.root);
    if (files.length > 0) progress(`Copied from .worktreeinclude: ${listed(files)}`);
  }
  await runSetup(work);
}

/** Runs the setup, and records for which manifests the worktree is now set up. */
export async function runSetup(work: OpenPlan): Promise<void> {
  const gate = setupGate(work.ledger);
  writeFileSync(setupRecord(work), "none");
  if (!gate) return;
  requireSetUp(gate, await sparingSharedHooks(work, () => runCommand(work, gate)));
  // The setup may itself have brought a lockfile up to date.
  const { hash: tree } = await workingTree(work);
  writeFileSync(setupRecord(work), await setupKey(work.root, tree || "HEAD", gate.command));
}

/** Whether the setup, a manifest or a lockfile has changed since the worktree was last set up. */
export async function isSetupDue(work: OpenPlan, tree: string): Promise<boolean> {
  const { root, ledger } = work;
  // Version 0.1.0 kept no record.
  const last = readIfExists(setupRecord(work)) ?? (await setupKey(root, ledger.head, ledger.setup));
  return last !== (await setupKey(root, tree, ledger.setup));
}

export function setupRecord({ gitDir }: OpenPlan): string {
  return join(gitDir, "dev-loop-setup");
}
