// Reads HEAD from git's files, which saves a hook from starting git.
import { join } from "node:path";
import type { Checkout } from "./checkout.cjs";
import { readIfExists } from "./files.ts";
import { gitSync } from "./git_sync.ts";

/** The branch checked out here, or null when HEAD is detached. */
export function branchOf(checkout: Checkout): string | null {
  const head = readIfExists(join(checkout.gitDir, "HEAD")) ?? "";
  // A reftable repository keeps only this placeholder in the file.
  const ref = head.includes("refs/heads/.invalid") ? ask(checkout, "symbolic-ref", "-q", "HEAD") : head;
  return /refs\/heads\/(.+)/.exec(ref)?.[1] ?? null;
}

/** HEAD's commit. After any commit it is in a plain file; once git has packed that away, we ask. */
export function headOf(checkout: Checkout): string {
  const branch = branchOf(checkout);
  const file = branch ? join(checkout.commonDir, "refs", "heads", branch) : join(checkout.gitDir, "HEAD");
  return /^[0-9a-f]{40,}/.exec(readIfExists(file) ?? "")?.[0] ?? ask(checkout, "rev-parse", "-q", "--verify", "HEAD");
}

function ask({ gitDir }: Checkout, ...args: string[]): string {
  return gitSync(gitDir, `--git-dir=${gitDir}`, ...args) ?? "";
}
