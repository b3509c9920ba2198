// Keeps the project's own commands from damaging what all checkouts share: the git hooks and the settings.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { PlanLocation } from "../ledger/paths.ts";
import { archiveFolder } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { copyPath, haveSameBytes, movePath, namesIn, readIfExists, statOf } from "../system/files.ts";
import { git, gitLine, tryGit } from "../system/git.ts";
import { command, listed, visible } from "../system/rules/text.ts";

const WATCHED_SETTINGS = ["core.bare", "core.worktree", "user.name", "user.email"];
const MEND_THE_HOOK =
  "In a worktree a hook inherits GIT_DIR, so `git init` in a test hits the real repository. " +
  "To mend that, begin the hook with: unset $(git rev-parse --local-env-vars)";

function configFile({ commonDir }: Checkout): string {
  return join(commonDir, "config");
}

/**
 * Runs a linked worktree's setup, and puts the shared git hooks back as they were. `pre-commit install` and its like
 * point them at the worktree's own packages, and once that is removed nobody can commit.
 */
export async function sparingSharedHooks<T>(place: PlanLocation, setup: () => Promise<T>): Promise<T> {
  if (place.gitDir === place.commonDir) return setup();
  const inUse = resolve(place.root, await gitLine(place.root)`rev-parse --git-path hooks`);
  const folder = inUse.startsWith(`${place.root}/`) ? join(place.commonDir, "hooks") : inUse;
  const hooks = (): string[] => namesIn(folder).filter((name) => !statOf(join(folder, name))?.isDirectory());
  const setting = ["config", "--file", configFile(place)];
  const hooksPath = async (): Promise<string> => (await tryGit("/")`${setting} core.hooksPath`).stdout.trimEnd();

  const saved = mkdtempSync(join(tmpdir(), "dev-loop-"));
  for (const name of hooks()) copyPath(join(folder, name), join(saved, name));
  const pathBefore = await hooksPath();
  try {
    return await setup();
  } finally {
    const names = [...new Set([...namesIn(saved), ...hooks()])];
    const changed = names.filter((name) => !haveSameBytes(join(folder, name), join(saved, name)));
    const kept = `${archiveFolder(place, place.slug)}-hooks`;
    for (const name of changed) {
      if (statOf(join(folder, name))) movePath(join(folder, name), join(kept, name));
      if (statOf(join(saved, name))) copyPath(join(saved, name), join(folder, name));
    }
    rmSync(saved, { recursive: true });
    if ((await hooksPath()) !== pathBefore) {
      await git("/")`${setting} ${pathBefore ? ["core.hooksPath", pathBefore] : ["--unset", "core.hooksPath"]}`;
      changed.push("core.hooksPath");
    }
    if (changed.length > 0) {
      say(`The setup changed git hooks that all checkouts share, so they are put back: ${listed(changed)}.`);
      say("To use the project's hooks, here too, install them from the main checkout.");
    }
  }
}

/**
 * Runs a git command that may run hooks, and puts back the settings that they changed. In a linked worktree git hands
 * a hook GIT_DIR, so tests that make a scratch repository with `git init` and `git config` change the real one instead.
 */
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
