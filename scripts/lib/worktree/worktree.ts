// Makes worktrees, and finds who holds a branch.
import { existsSync, readdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { madeFile, mainRoot, requireCheckout } from "../ledger/paths.ts";
import { exclude } from "../ledger/registry.ts";
import { WORKTREES } from "../ledger/rules/own_files.ts";
import type { Checkout } from "../system/checkout.cjs";
import { progress } from "../system/cli.ts";
import { git, gitLine, gitList, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";

export function worktreesFolder(checkout: Checkout): string {
  return join(mainRoot(checkout) ?? dirname(checkout.commonDir), WORKTREES);
}

/** The folder in which `branch` is checked out, whether or not that folder still exists. */
export async function checkoutOfBranch({ root }: Checkout, branch: string): Promise<string | undefined> {
  const lines = await gitList(root)`worktree list --porcelain -z`;
  const index = lines.indexOf(`branch refs/heads/${branch}`);
  return lines
    .slice(0, Math.max(index, 0))
    .findLast((line) => line.startsWith("worktree "))
    ?.slice("worktree ".length);
}

/** `folder` as a path inside the checkout, if it lies there. */
export function pathInside({ root }: Checkout, folder: string): string | undefined {
  const path = relative(root, folder);
  return path.startsWith("../") || path === ".." || isAbsolute(path) ? undefined : path;
}

/** Checks `branch` out in `folder`, creating the branch at `start` if that is given. */
export async function addWorktree(
  checkout: Checkout,
  folder: string,
  branch: string,
  start?: string,
): Promise<Checkout> {
  const isBare = (await gitLine(checkout.root)`rev-parse --is-bare-repository`) === "true";
  const within = isBare ? undefined : pathInside(checkout, folder);
  // A folder that the user chose may hold other things, so only the worktree itself is ignored there.
  if (
    within &&
    (await exclude(checkout, [dirname(within) === WORKTREES ? `${WORKTREES}/` : `${within}/`])).length > 0
  ) {
    throw new CliError(
      EXIT.refused,
      `Cannot make the worktree: a "!" rule in .gitignore keeps ${within} from being ignored; use --worktree-dir`,
    );
  }
  progress(`Creating the worktree ${folder}`);
  await git(checkout.root)`worktree add -q ${start ? ["--no-track", "-b", branch, folder, start] : [folder, branch]}`;
  const made = requireCheckout(realpathSync(folder));
  writeFileSync(madeFile(made), "dev-loop made this worktree, and may remove it when its plan is finished.\n");
  return made;
}

/** Reconnects worktrees after they, or the repository, were moved. */
export async function repairWorktrees(checkout: Checkout): Promise<void> {
  const parent = worktreesFolder(checkout);
  const folders = (existsSync(parent) ? readdirSync(parent) : []).map((name) => join(parent, name));
  const linked = [...folders, checkout.root].filter(
    (folder) => folder !== mainRoot(checkout) && existsSync(join(folder, ".git")),
  );
  await tryGit(checkout.root)`worktree repair ${linked}`;
}
