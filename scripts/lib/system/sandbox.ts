// Claude Code's Bash sandbox. It makes parts of .git read-only, cuts off the network, and covers absent dotfiles such
// as .bashrc with device files that git takes for untracked ones. No step can be checked or committed inside it.
import { accessSync, constants } from "node:fs";
import { join } from "node:path";
import { checkoutOf } from "./checkout.cjs";

export const SANDBOX_SETTING = '"sandbox": { "excludedCommands": ["dev-loop *"] }';
export const SANDBOX_ADVICE = [
  "This command ran in Claude Code's Bash sandbox, where dev-loop cannot work on the repository.",
  `A person mends that with one setting in ~/.claude/settings.json: ${SANDBOX_SETTING}`,
  "It covers only a dev-loop command that stands alone: with a `cd` before it or a pipe after it, it stays sandboxed.",
].join("\n");

/** The variable alone is not enough: all of Claude Code may run in a sandbox that leaves the repository alone. */
export function isSandboxed(): boolean {
  if (process.env.SANDBOX_RUNTIME !== "1") return false;
  try {
    const checkout = checkoutOf(process.cwd());
    if (checkout) accessSync(join(checkout.commonDir, "config"), constants.W_OK);
    return checkout === undefined;
  } catch {
    return true;
  }
}
