// A plan's clean checkout: a tree, the setup and the `.worktreeinclude` files, and nothing else.
// What passes there passes for whoever clones the commit. It is reused between calls, and removed with the plan.
import { basename, join } from "node:path";
import { mainRoot, type PlanLocation } from "../ledger/paths.ts";
import { ownPaths, SCRATCH } from "../ledger/rules/own_files.ts";
import type { Gate } from "../ledger/rules/settings.ts";
import { progress } from "../system/cli.ts";
import { git, gitLine, gitList, tryGit } from "../system/git.ts";
import { sparingSharedHooks } from "../worktree/main_checkout.ts";
import { install } from "./clean/installation.ts";
import { homesOf, makeHome, removeHome } from "./clean/location.ts";
import { placeTree } from "./clean/place_tree.ts";
import { runInFolder } from "./run_command.ts";
import { type GateRuns, type GateSite, runInOrder } from "./run_in_order.ts";
import { setupGate, type SetupSettings } from "./setup.ts";

/** Variables through which a tool would find the worktree's packages. */
const PATH_VARIABLES = ["PATH", "NODE_PATH", "PYTHONPATH", "VIRTUAL_ENV"];

/** An `OpenPlan` is one. Without a plan: any checkout, a slug that nobody else is using, and the settings. */
export interface CheckoutOwner extends PlanLocation {
  ledger: SetupSettings & { hideFrom?: string[] };
  /** By default, the plan's `.dev-loop/logs`. */
  logFolder?: string;
}

/**
 * Puts a commit or a tree in the clean checkout, sets it up, and runs `body`, which may change any file there.
 * With `exact`, the setup runs again unless it last ran on the same tree.
 * A failed setup throws a `SetupFailure`, and a checkout that cannot be made another `CliError`.
 */
export async function inCleanCheckout<T>(
  owner: CheckoutOwner,
  treeish: string,
  body: (site: GateSite) => Promise<T>,
  { exact = false }: { exact?: boolean } = {},
): Promise<T> {
  progress("Preparing a clean checkout");
  const home = await makeHome(owner);
  const folder = folderIn(home, owner);
  const logFolder = owner.logFolder ?? join(owner.root, SCRATCH, "logs");
  const env = environmentFor(folder, owner.root);
  const site: GateSite = {
    folder,
    run: (gate) => runInFolder({ folder, logFolder, env }, gate),
    withoutOwnFiles: (run) => withoutPlans(folder, run),
  };

  const paths = await placeTree(owner, folder, treeish);
  const tree = await gitLine(owner.root)`rev-parse --verify --end-of-options ${treeish}^{tree}`;
  const { linksFromOutside } = await install(owner, owner.ledger, { home, site, tree, paths, exact });
  try {
    return await body(site);
  } finally {
    // Otherwise the user's own environment would go on importing the clean checkout's files.
    const setup = linksFromOutside && setupGate(owner.ledger);
    if (setup) await sparingSharedHooks(owner, () => runInFolder({ folder: owner.root, logFolder }, setup));
  }
}

/** Runs the gates in their order. It throws as `inCleanCheckout` does. */
export function runGatesClean(owner: CheckoutOwner, treeish: string, gates: Gate[]): Promise<GateRuns> {
  const hideFrom = [...(owner.ledger.hideFrom ?? [])];
  return inCleanCheckout(owner, treeish, (site) => runInOrder(site, gates, { hideFrom }), { exact: true });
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

/** It holds nothing that a tree and the setup cannot make again. */
export function removeCleanCheckout(plan: PlanLocation): Promise<void> {
  return removeHome(plan);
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
