// Makes worktrees, and finds who holds a branch.
import { writeFileSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { madeFile, mainRoot, requireCheckout } from "../ledger/paths.ts";
import { WORKTREES } from "../ledger/rules/own_files.ts";
import { exclude } from "../ledger/store.ts";
import { type Checkout, realPath } from "../system/checkout.cjs";
import { progress } from "../system/cli.ts";
import { statOf } from "../system/files.ts";
import { git, gitLine } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { watchingHooks } from "./main_checkout.ts";

export function worktreesFolder(checkout: Checkout): string {
  return join(mainRoot(checkout) ?? dirname(checkout.commonDir), WORKTREES);
}

/** The folder in which `branch` is checked out, whether or not that folder still exists. */
export async function checkoutOfBranch({ root }: Checkout, branch: string): Promise<string | undefined> {
  const listing = await git(root)`worktree list --porcelain -z`;
  const worktrees = listing.split("\0\0").map((entry) => entry.split("\0"));
  const firstLine = worktrees.find((lines) => lines.includes(`branch refs/heads/${branch}`))?.[0];
  return firstLine && realPath(firstLine.slice("worktree ".length));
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
  if (!isBare) await ignoreWorktree(checkout, folder);
  progress(`Creating the worktree ${folder}`);
  const where = start ? ["--no-track", "-b", branch, folder, start] : [folder, branch];
  await watchingHooks(checkout, () => git(checkout.root)`worktree add -q ${where}`);
  const made = requireCheckout(realPath(folder));
  writeFileSync(madeFile(made), "dev-loop made this worktree, and may remove it when its plan is finished.\n");
  return made;
}

async function ignoreWorktree(checkout: Checkout, folder: string): Promise<void> {
  const path = pathInside(checkout, folder);
  if (!path) return;
  // A folder that the user chose may hold other things, so only the worktree itself is ignored there.
  const ignored = dirname(path) === WORKTREES ? WORKTREES : path;
  // To git a link is a file, and it refuses to look behind one.
  const isLink = statOf(join(checkout.root, ignored))?.isSymbolicLink();
  const stillVisible = await exclude(checkout, [isLink ? ignored : `${ignored}/`]);
  if (stillVisible.length === 0) return;
  const why = `a "!" rule in .gitignore keeps ${path} from being ignored; use --worktree-dir`;
  throw new CliError(EXIT.refused, `Cannot make the worktree: ${why}`);
}
