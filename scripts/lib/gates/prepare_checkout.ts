// Makes a checkout able to run its gates: submodules, the ignored files in `.worktreeinclude`, the setup command.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { mainRoot } from "../ledger/paths.ts";
import type { OpenPlan } from "../ledger/store.ts";
import { progress } from "../system/cli.ts";
import { git, gitList, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { listed } from "../system/rules/text.ts";
import { failureExcerpt } from "../toolchains/failures/excerpt.ts";
import { copyPaths } from "../worktree/ignored.ts";
import { runCommand } from "./run_gates.ts";

export async function prepareCheckout(work: OpenPlan, folder = work.root): Promise<void> {
  await initSubmodules(folder);
  const source = mainRoot(work);
  if (source && source !== folder) await copyIncluded(source, folder);
  await runSetup(work, folder);
}

/** Only those that are not there yet: one that the user has checked out stays where it is. */
async function initSubmodules(folder: string): Promise<void> {
  if (!existsSync(join(folder, ".gitmodules"))) return;
  const status = await git(folder)`submodule status`;
  const paths = [...status.matchAll(/^-\w+ (.+)$/gm)].map((match) => match[1] ?? "");
  if (paths.length === 0) return;
  progress(`Initialising submodules: ${listed(paths)}`);
  await git(folder)`submodule update --init --recursive -- ${paths}`;
}

/** After the index has changed. Left at their old commits, submodules would count as an edit that undoes the change. */
export async function followSubmodules(root: string): Promise<void> {
  if (existsSync(join(root, ".gitmodules"))) await git(root)`submodule update --init --recursive`;
}

/** A file is copied when `.worktreeinclude` lists it and git ignores it, so none can end up in a commit. */
async function copyIncluded(source: string, folder: string): Promise<void> {
  const list = join(source, ".worktreeinclude");
  if (!existsSync(list)) return;
  const listedFiles = await gitList(source)`ls-files -z --others --ignored --exclude-from=${list}`;
  const input = listedFiles.filter((path) => !path.endsWith("/")).join("\0");
  const { stdout } = await tryGit(folder, { input })`check-ignore -z --stdin`;
  const files = stdout.split("\0").filter(Boolean);
  copyPaths(files, source, folder);
  if (files.length > 0) progress(`Copied from .worktreeinclude: ${listed(files)}`);
}

export async function runSetup(work: OpenPlan, folder = work.root): Promise<void> {
  const { setup, gateTimeout } = work.ledger;
  if (!setup) return;
  const { red } = await runCommand(
    work,
    { name: "setup", command: setup, timeout: Math.max(gateTimeout, 1800) },
    folder,
  );
  if (!red) return;
  const lines = failureExcerpt(red.output).map((line) => `\n  ${line}`);
  throw new CliError(
    EXIT.person,
    `Cannot set up the checkout: the setup command failed (${red.why}): ${setup}${lines.join("")}`,
  );
}
