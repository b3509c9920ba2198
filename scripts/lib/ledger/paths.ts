// Where a plan's files are. Everything here is found through `.git`, so a moved repository still resolves.
import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { type Checkout, checkoutOf } from "../system/checkout.cjs";
import { readIfExists } from "../system/files.ts";
import { checkoutAt, isInPlace, linkOf, recordedWorktrees } from "../system/head.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";

/** A checkout that holds a plan. */
export interface PlanLocation extends Checkout {
  slug: string;
}

/** Refuses a worktree whose link is broken: in a copy, git would commit to the original. */
export function requireCheckout(cwd = process.cwd()): Checkout {
  const checkout = checkoutOf(cwd);
  if (!checkout) throw new CliError(EXIT.refused, `Cannot go on: ${cwd} is not in a git repository`, "git init");
  const trouble = linkTrouble(checkout);
  if (trouble) throw new CliError(EXIT.refused, `Cannot go on: ${checkout.root} ${trouble}`, "dev-loop resume");
  return checkout;
}

function linkTrouble(checkout: Checkout): string | undefined {
  const link = linkOf(checkout);
  if (link === "cut") return "has lost its repository, which was moved or has pruned it";
  if (link === "sound" || !slugIn(checkout)) return undefined;
  if (link === "copy") return "is a copy of a plan's worktree, and git would change the original";
  return existsSync(join(checkout.gitDir, "modules")) ? "was moved, and its submodules are cut off" : undefined;
}

/** Names the checkout's plan. It sits in the git directory, so it outlives `git clean` and follows a move. */
export function slugFile({ gitDir }: Checkout): string {
  return join(gitDir, "dev-loop-plan");
}

/** Exists only in a worktree that dev-loop made, and goes with it. */
export function madeFile({ gitDir }: Checkout): string {
  return join(gitDir, "dev-loop-made");
}

/** Holds our files while a tool that objects to them runs. */
export function asideFolder({ gitDir }: Checkout): string {
  return join(gitDir, "dev-loop-aside");
}

export function homeFolder({ commonDir }: Checkout): string {
  return join(commonDir, "dev-loop");
}

export function backupOf(place: PlanLocation): { folder: string; ledger: string; plan: string } {
  const folder = join(homeFolder(place), "plans", place.slug);
  return { folder, ledger: join(folder, "ledger.json"), plan: join(folder, "plan.md") };
}

/** Holds the files of the edits that are parked under `ref`, as they were on disk. */
export function shelfOf(checkout: Checkout, ref: string): string {
  return join(homeFolder(checkout), "parked", ref.replace("refs/dev-loop/", ""));
}

export function lockOf(place: PlanLocation, name: "ledger" | "work" | "run"): string {
  return join(homeFolder(place), "locks", `${place.slug}.${name}`);
}

/** Where one of our files in the checkout is right now. */
export function ownPath(checkout: Checkout, file: string): string {
  const aside = join(asideFolder(checkout), file);
  return existsSync(aside) ? aside : join(checkout.root, file);
}

export function slugIn(checkout: Checkout): string | undefined {
  return readIfExists(slugFile(checkout))?.trim() || undefined;
}

/** A copy of a plan's worktree holds no plan, although it shares the original's git directory. */
export function planLocationOf(checkout: Checkout | undefined): PlanLocation | undefined {
  const slug = checkout && slugIn(checkout);
  return slug && linkOf(checkout) !== "copy" ? { ...checkout, slug } : undefined;
}

/** The main checkout's folder; none in a bare repository. */
export function mainRoot(checkout: Checkout): string | undefined {
  if (checkout.gitDir === checkout.commonDir) return checkout.root;
  return basename(checkout.commonDir) === ".git" ? dirname(checkout.commonDir) : undefined;
}

/** Every checkout of the repository that holds a plan. */
export function planLocationsOf(checkout: Checkout): PlanLocation[] {
  const linked = recordedWorktrees(checkout).filter(isInPlace);
  const roots = new Set([checkout.root, mainRoot(checkout), ...linked.map(({ root }) => root)]);
  return [...roots].flatMap((root) => planLocationOf(root === undefined ? undefined : checkoutAt(root)) ?? []);
}
