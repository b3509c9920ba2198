// Notices when the repository's own hooks damage its main checkout. In a linked worktree git hands a hook GIT_DIR,
// so tests that make a scratch repository with `git init` and `git config` change the real one instead.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { hadMainFile } from "../ledger/paths.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { readIfExists } from "../system/files.ts";
import { git, tryGit } from "../system/git.ts";
import { CliError, EXIT } from "../system/rules/cli_error.ts";
import { command, visible } from "../system/rules/text.ts";

const WATCHED_SETTINGS = ["core.bare", "core.worktree", "user.name", "user.email"];
const MEND_THE_HOOK =
  "In a worktree a hook inherits GIT_DIR, so `git init` in a test hits the real repository. " +
  "To mend that, begin the hook with: unset $(git rev-parse --local-env-vars)";

function configFile({ commonDir }: Checkout): string {
  return join(commonDir, "config");
}

/** Runs a git command that may run hooks, and puts back the settings that they changed. */
export async function watchingHooks<T>(checkout: Checkout, body: () => Promise<T>): Promise<T> {
  const before = readIfExists(configFile(checkout));
  try {
    return await body();
  } finally {
    const after = readIfExists(configFile(checkout));
    if (before && after && after !== before) await putSettingsBack(checkout, before, after);
  }
}

async function putSettingsBack(checkout: Checkout, before: string, after: string): Promise<void> {
  const valueIn = async (input: string, key: string): Promise<string> =>
    (await tryGit("/", { input })`config --file - ${key}`).stdout.trim();
  const repairs: string[] = [];
  for (const key of WATCHED_SETTINGS) {
    const was = await valueIn(before, key);
    const is = await valueIn(after, key);
    if (is === was) continue;
    const change = was ? [key, was] : ["--unset", key];
    await git("/")`config --file ${configFile(checkout)} ${change}`;
    repairs.push(
      `  ${key} had become ${visible(is) || "unset"}; repaired with: ${command("git", "config", ...change)}`,
    );
  }
  if (repairs.length > 0) say("Warning: a git hook changed the repository's settings.", ...repairs, MEND_THE_HOOK);
}

/** For damage that we did not see happen, as in a commit made by hand. */
export function bareMainError(checkout: Checkout): CliError | undefined {
  const isBare = /^\s*bare = true$/m.test(readIfExists(configFile(checkout)) ?? "");
  if (!isBare || !existsSync(hadMainFile(checkout))) return undefined;
  const message = [
    "The main checkout has stopped working: core.bare became true while this plan ran, probably in a git hook.",
    MEND_THE_HOOK,
    `If the repository is meant to be bare now, remove ${hadMainFile(checkout)}`,
  ].join("\n");
  return new CliError(
    EXIT.person,
    message,
    command("git", "config", "--file", configFile(checkout), "core.bare", "false"),
  );
}
