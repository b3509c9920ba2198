// Asks git a quick question without zx, which costs more to load than a guard may take. All else uses `git.ts`.
import { createRequire } from "node:module";
import { trace } from "./debug.cjs";
import { gitEnvironment } from "./environment.ts";
import { command } from "./rules/text.ts";

/** Git's stdout without its last newline, or undefined if git failed. */
export function gitSync(cwd: string | undefined, ...args: string[]): string | undefined {
  trace("run", `${command("git", ...args)} (in ${cwd})`);
  // Loaded late: it costs a guard more than all its other work, and most calls never ask git.
  const { spawnSync }: typeof import("node:child_process") = createRequire(import.meta.url)("node:child_process");
  const { status, stdout } = spawnSync("git", args, { cwd, env: gitEnvironment(), encoding: "utf8" });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}
