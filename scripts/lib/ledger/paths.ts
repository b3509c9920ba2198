// Where a plan's files are. Everything here is found through `.git`, so a moved repository still resolves.
import { existsSync, readdirSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { type Checkout, checkoutOf, pointerIn } from "../system/checkout.cjs";
import { readIfExists } from "../system/files.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";

/** A checkout that holds a plan. */
export interface PlanLocation extends Checkout {
  slug: string;
}

export function requireCheckout(cwd = process.cwd()): Checkout {
  const checkout = checkoutOf(cwd);
  if (checkout) return checkout;
  throw new CliError(EXIT.refused, `Cannot go on: ${cwd} is not in a git repository`, "git init");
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

export function lockOf(place: PlanLocation, name: "ledger" | "work" | "run"): string {
  return join(homeFolder(place), "locks", `${place.slug}.${name}`);
}

/** Where one of our files in the checkout is right now. */
export function ownPath(checkout: Checkout, file: string): string {
  const aside = join(asideFolder(checkout), file);
  return existsSync(aside) ? aside : join(checkout.root, file);
}

export function planLocationOf(checkout: Checkout | undefined): PlanLocation | undefined {
  const slug = checkout && readIfExists(slugFile(checkout))?.trim();
  return checkout && slug ? { ...checkout, slug } : undefined;
}

/** The main checkout's folder; none in a bare repository. */
export function mainRoot(checkout: Checkout): string | undefined {
  if (checkout.gitDir === checkout.commonDir) return checkout.root;
  return basename(checkout.commonDir) === ".git" ? dirname(checkout.commonDir) : undefined;
}

/** Every checkout of the repository that holds a plan. */
export function planLocationsOf(checkout: Checkout): PlanLocation[] {
  const linked = join(checkout.commonDir, "worktrees");
  const pointers = (existsSync(linked) ? readdirSync(linked) : []).map((id) => join(linked, id, "gitdir"));
  const roots = pointers.filter(existsSync).map((file) => dirname(resolve(dirname(file), pointerIn(file))));
  return [...new Set([checkout.root, mainRoot(checkout), ...roots])].flatMap((root) => {
    const place = root === undefined ? undefined : planLocationOf(checkoutOf(root));
    return place && place.root === root ? [place] : [];
  });
}
