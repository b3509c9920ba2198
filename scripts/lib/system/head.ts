// Reads HEAD, and asks git a quick question, without zx: that costs more to load than a guard may take.
// All else uses `git.ts`.
import { createRequire } from "node:module";
import { join } from "node:path";
import type { Checkout } from "./checkout.cjs";
import { trace } from "./debug.cjs";
import { gitEnvironment } from "./environment.ts";
import { readIfExists } from "./files.ts";
import { command } from "./rules/text.ts";

/** Git's stdout without its last newline, or undefined if git failed. */
export function gitSync(cwd: string | undefined, ...args: string[]): string | undefined {
  trace("run", `${command("git", ...args)} (in ${cwd})`);
  // Loaded late: it costs a guard more than all its other work, and most calls never ask git.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const { status, stdout } = spawnSync("git", args, { cwd, env: gitEnvironment(), encoding: "utf8" });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}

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
