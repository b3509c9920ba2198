// Asks git a quick question without zx, which costs more to load than a guard may take. All else uses `git.ts`.
import { spawnSync } from "node:child_process";
import { trace } from "./debug.cjs";
import { gitEnvironment } from "./environment.ts";
import { command } from "./rules/text.ts";

/** Git's stdout without its last newline, or undefined if git failed. */
export function gitSync(cwd: string | undefined, ...args: string[]): string | undefined {
  trace("run", `${command("git", ...args)} (in ${cwd})`);
  const { status, stdout } = spawnSync("git", args, { cwd, env: gitEnvironment(), encoding: "utf8" });
  return status === 0 ? stdout.replace(/\n$/, "") : undefined;
}
