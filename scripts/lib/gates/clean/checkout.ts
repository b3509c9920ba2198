// A plan's clean checkout: a tree, the setup and the `.worktreeinclude` files, and nothing else.
// What passes there passes for whoever clones the commit. It is reused between calls, and removed with the plan.
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import type { Settings } from "../../../../schema/settings.ts";
import { mainRoot, type PlanLocation } from "../../ledger/paths.ts";
import { ownPaths, SCRATCH } from "../../ledger/rules/own_files.ts";
import { notice, progress } from "../../system/cli.ts";
import { git, gitLine, gitList, tryGit } from "../../system/git.ts";
import { CliError, messageOf } from "../../system/rules/cli_error.ts";
import { sparingSharedHooks } from "../../worktree/main_checkout.ts";
import { runInFolder } from "../run_command.ts";
import { requireSetUp, SetupFailure, setupGate } from "../setup.ts";
import type { GateSite } from "../site.ts";
import { install, pointedHereFile } from "./installation.ts";
import { homesOf, makeHome, removeAll } from "./location.ts";
import { placeTree } from "./place_tree.ts";

/** Variables through which a tool would find the worktree's packages. */
const PATH_VARIABLES = ["PATH", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"];

/** An `OpenPlan` is one. Without a plan: any checkout, a slug that nobody else is using, and the settings. */
export interface CheckoutOwner extends PlanLocation {
  ledger: Settings & { hideFrom?: string[] };
  /** By default, the plan's `.dev-loop/logs`. */
  logFolder?: string;
}

/**
 * Puts a commit or a tree in the clean checkout, sets it up, and runs `body`, which may change any file there.
 * With `exact`, the setup runs again unless it last ran on the same tree. It may throw a `SetupFailure`.
 */
export async function inCleanCheckout<T>(
  owner: CheckoutOwner,
  treeish: string,
  { exact }: { exact: boolean },
  body: (site: GateSite) => Promise<T>,
): Promise<T> {
  progress("Preparing a clean checkout");
  const home = await makeHome(owner);
  const folder = folderIn(home, owner);
  const where = { folder, logFolder: logFolderOf(owner), env: environmentFor(folder, owner.root) };
  const site: GateSite = {
    folder,
    run: (gate) => runInFolder(where, gate),
    withoutOwnFiles: (run) => withoutPlans(folder, run),
  };

  const paths = await placeTree(owner, folder, treeish).catch((error: unknown) => {
    throw error instanceof CliError ? new SetupFailure("git checkout", error.message) : error;
  });
  const tree = await gitLine(owner.root)`rev-parse --verify --end-of-options ${treeish}^{tree}`;
  await install(owner, setupGate(owner.ledger), { home, site, tree, paths, exact });
  return body(site);
}

/** Runs the setup in the user's own checkout, if the last one may have left their environment on the clean checkout. */
export async function pointEnvironmentBack(owner: CheckoutOwner): Promise<void> {
  const [marker] = homesOf(owner).map(pointedHereFile).filter(existsSync);
  const setup = setupGate(owner.ledger);
  if (!marker || !setup) return;
  const where = { folder: owner.root, logFolder: logFolderOf(owner) };
  requireSetUp(setup, await sparingSharedHooks(owner, () => runInFolder(where, setup)));
  rmSync(marker);
}

function logFolderOf({ root, logFolder }: CheckoutOwner): string {
  return logFolder ?? join(root, SCRATCH, "logs");
}

/** Some tools take a project's name from its folder. */
function folderIn(home: string, plan: PlanLocation): string {
  return join(home, "checkout", basename(mainRoot(plan) ?? plan.root));
}

/** Undefined where the plan has none at present. */
export function cleanCheckoutOf(plan: PlanLocation): string | undefined {
  const [home] = homesOf(plan);
  return home && folderIn(home, plan);
}

/** It holds nothing that a tree and the setup cannot make again. A checkout that stays gets its environment back first. */
export async function removeCleanCheckout(owner: CheckoutOwner): Promise<void> {
  if (existsSync(owner.root)) {
    await pointEnvironmentBack(owner).catch((error: unknown) => notice(`Warning: ${messageOf(error)}`));
  }
  for (const home of homesOf(owner)) await removeAll(home);
}

/** An activated `.venv` of the worktree, say, becomes the clean checkout's own. */
function environmentFor(folder: string, worktree: string): NodeJS.ProcessEnv {
  const moved = (path: string): string =>
    `${path}/`.startsWith(`${worktree}/`) ? folder + path.slice(worktree.length) : path;
  const env: NodeJS.ProcessEnv = { PWD: folder, OLDPWD: undefined, INIT_CWD: undefined };
  for (const name of PATH_VARIABLES) env[name] = process.env[name]?.split(":").map(moved).join(":");
  return env;
}

async function withoutPlans(folder: string, body: () => Promise<void>): Promise<void> {
  const plans = await gitList(folder)`ls-files -z -- ${ownPaths("plan")}`;
  if (plans.length === 0) return body();
  const tree = await gitLine(folder)`write-tree`;
  await git(folder)`rm -qf -- ${plans}`;
  await body();
  await tryGit(folder)`restore --source=${tree} --staged --worktree -- ${plans}`;
}
