// Environments: the one in which dev-loop starts other programs (git, gates, setup commands and model clients),
// and the one in which it runs itself (a Claude Code session, and its Bash sandbox).
import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { Ledger } from "../../../schema/ledger.ts";
import { checkoutOf } from "./checkout.cjs";

/** Inside a git hook or `git rebase --exec`, these point git at the caller's repository instead of the working folder. */
const GIT_LOCATION = [
  "GIT_DIR",
  "GIT_COMMON_DIR",
  "GIT_WORK_TREE",
  "GIT_IMPLICIT_WORK_TREE",
  "GIT_INDEX_FILE",
  "GIT_OBJECT_DIRECTORY",
  "GIT_ALTERNATE_OBJECT_DIRECTORIES",
  "GIT_NAMESPACE",
  "GIT_PREFIX",
  "GIT_GRAFT_FILE",
  "GIT_SHALLOW_FILE",
  "GIT_QUARANTINE_PATH",
];

/** Set when a verb is run by hand. It would make the project's own tsx ignore the project's tsconfig. */
const OUR_TSX = ["TSX_TSCONFIG_PATH"];

/** In `changes`, `undefined` removes a variable. */
export function cleanEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = { ...process.env };
  for (const name of [...GIT_LOCATION, ...OUR_TSX]) delete environment[name];
  return { ...environment, ...changes };
}

/** These change how git reads our arguments, or what it prints. */
const GIT_BEHAVIOUR = /^GIT_(?:\w+_PATHSPECS|TRACE\w*|CURL_VERBOSE|DIFF_OPTS|EXTERNAL_DIFF|CONFIG|ATTR_SOURCE)$/;

/** Settings that change what git prints or how far a command reaches. Hooks, signing, identity and filters stay the user's. */
const PINNED_SETTINGS = [
  "color.ui=never",
  "color.branch=never",
  "color.diff=never",
  "color.grep=never",
  "color.status=never",
  "column.ui=never",
  "core.quotePath=false",
  "diff.ignoreSubmodules=untracked",
  "diff.mnemonicPrefix=false",
  "diff.noprefix=false",
  "diff.orderFile=/dev/null",
  "diff.relative=false",
  "diff.renames=true",
  "diff.submodule=short",
  "diff.suppressBlankEmpty=false",
  "grep.column=false",
  "grep.fullName=false",
  "grep.lineNumber=false",
  "grep.patternType=basic",
  "i18n.commitEncoding=UTF-8",
  "i18n.logOutputEncoding=UTF-8",
  "log.decorate=false",
  "log.follow=false",
  "log.showRoot=true",
  "log.showSignature=false",
  "pull.twohead=ort",
  "status.branch=false",
  "status.showStash=false",
  "status.showUntrackedFiles=normal",
  "submodule.recurse=false",
];

/** For our own git calls. They never prompt, never take the index lock just to look, and answer in English. */
export function gitEnvironment(changes: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  const environment = cleanEnvironment();
  for (const name of Object.keys(environment)) {
    if (GIT_BEHAVIOUR.test(name)) delete environment[name];
  }
  // This is how `git -c` hands settings on. They win over every file, and the last one wins.
  const settings = [environment.GIT_CONFIG_PARAMETERS, ...PINNED_SETTINGS.map((setting) => `'${setting}'`)];
  return {
    ...environment,
    GIT_CONFIG_PARAMETERS: settings.filter(Boolean).join(" "),
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    // Unlike LC_ALL, it leaves the character set alone, which the user's hooks may need.
    LANGUAGE: "en",
    ...changes,
  };
}

/** See `ifDryRun` in `cli.ts`. */
export function isDryRun(): boolean {
  return process.env.DEV_LOOP_DRY_RUN === "1";
}

export const CLAUDE_HOME = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");

export function thisSession(): Ledger["owner"] {
  const { CLAUDE_CODE_SESSION_ID: session, CLAUDE_PID: pid } = process.env;
  return session ? { session, pid } : undefined;
}

/** `run` names its agent's step in the environment. That agent does one step, and decides nothing that is a person's. */
export function unattendedStepId(): string | undefined {
  return process.env.DEV_LOOP_ONLY_STEP;
}

/** A `cd` would not do: Claude Code undoes one that leaves the launch folder, and deny rules do not follow it. */
export function howToEnter(worktree: string): string {
  const first = 'In any other worktree, call ExitWorktree with "keep" first.';
  return `The plan runs in a worktree. Move this session there with the EnterWorktree tool, path: ${worktree}\n${first}`;
}

export const SANDBOX_ADVICE = [
  "This command ran in Claude Code's Bash sandbox, where dev-loop cannot work on the repository.",
  'A person mends that with one setting in ~/.claude/settings.json: "sandbox": { "excludedCommands": ["dev-loop *"] }',
  "It covers only a dev-loop command that stands alone: with a `cd` before it or a pipe after it, it stays sandboxed.",
].join("\n");

/**
 * The sandbox makes parts of .git read-only, cuts off the network, and covers absent dotfiles such as .bashrc with
 * device files that git takes for untracked ones. No step can be checked or committed inside it.
 * The variable alone is not enough: all of Claude Code may run in a sandbox that leaves the repository alone.
 */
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
