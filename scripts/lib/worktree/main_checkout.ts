// Notices when the repository's own hooks damage its main checkout. In a linked worktree git hands a hook GIT_DIR,
// so tests that make a scratch repository with `git init` and `git config` change the real one instead.
import { existsSync, writeFileSync } from "node:fs";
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
  const was = await settingsIn(before);
  const is = await settingsIn(after);
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter((key) => was.get(key) !== is.get(key));
  // Hooks have reasons to change other settings, so those are left for a person to judge.
  if (!changed.some((key) => WATCHED_SETTINGS.includes(key))) return;

  say("Warning: a git hook changed the repository's settings.");
  for (const key of changed) {
    const value = was.get(key);
    const change = value === undefined ? ["--unset", key] : [key, value];
    const isWatched = WATCHED_SETTINGS.includes(key);
    if (isWatched) await git("/")`config --file ${configFile(checkout)} ${change}`;
    const repair = `${isWatched ? "repaired with" : "to undo that"}: ${command("git", "config", ...change)}`;
    say(`  ${visible(key)} had become ${visible(is.get(key) ?? "unset")}; ${repair}`);
  }
  say(MEND_THE_HOOK);
}

async function settingsIn(input: string): Promise<Map<string, string>> {
  const { stdout } = await tryGit("/", { input })`config --file - --list -z`;
  return new Map([...stdout.matchAll(/([^\n\0]+)\n([^\0]*)\0/g)].map(([, key = "", value = ""]) => [key, value]));
}

function isBare(checkout: Checkout): boolean {
  return /^\s*bare = true$/m.test(readIfExists(configFile(checkout)) ?? "");
}

/** When a plan moves into a checkout, so that `bareMainError` can tell damage from a repository that was always bare. */
export function recordMainCheckout(checkout: Checkout): void {
  if (checkout.gitDir !== checkout.commonDir && !isBare(checkout)) writeFileSync(hadMainFile(checkout), "");
}

/** For damage that we did not see happen, as in a commit made by hand. */
export function bareMainError(checkout: Checkout): CliError | undefined {
  if (!isBare(checkout) || !existsSync(hadMainFile(checkout))) return undefined;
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
