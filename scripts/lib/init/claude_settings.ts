// Makes the project's Claude Code settings, with their deny rules and hooks, hold in a new worktree.
// A session that /step moves there keeps the main checkout's. One that is launched there, as by `dev-loop run`,
// reads only the worktree's files, and git puts no ignored or uncommitted file there.
import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import { parse } from "jsonc-parser";
import { isOurs } from "../ledger/rules/own_files.ts";
import { exclude } from "../ledger/store.ts";
import type { Checkout } from "../system/checkout.cjs";
import { say } from "../system/cli.ts";
import { thisSession } from "../system/environment.ts";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { ignoredAmong, tryGit } from "../system/git.ts";
import { listed } from "../system/rules/text.ts";

const SHARED = ".claude/settings.json";
/** Claude Code reads the main checkout's in every worktree, and the worktree's own on top of it. */
const LOCAL = ".claude/settings.local.json";

export async function carryClaudeSettings(from: Checkout, worktree: Checkout): Promise<void> {
  if (from.root === worktree.root) return;
  const others = await filesOutsideGit(from);
  const ignored = await ignoredAmong(worktree.root, others);
  for (const path of ignored) {
    cpSync(join(from.root, path), join(worktree.root, path), { force: false, verbatimSymlinks: true });
  }
  if (ignored.length > 0) say(`Copied Claude Code's ignored files into the worktree: ${listed(ignored, 5)}`);

  const settings = readIfExists(join(from.root, SHARED));
  if (settings === undefined) return;
  const leftBehind = others.filter((path) => path !== SHARED && !ignored.includes(path));
  if (settings !== readIfExists(join(worktree.root, SHARED))) await carryUncommitted(settings, worktree, leftBehind);
  if (thisSession() && process.cwd() !== from.root) {
    say(
      `Warning: the deny rules and hooks in ${SHARED} hold only if Claude Code was launched at the repository's top.`,
    );
  }
}

/** The untracked files under `.claude/`, ignored or not, that a worktree would lack. */
async function filesOutsideGit({ root }: Checkout): Promise<string[]> {
  // A bare repository has no working files, and git refuses to list any.
  const { stdout } = await tryGit(root)`ls-files -z --others -- .claude ':(exclude).claude/worktrees'`;
  const paths = stdout.split("\0").filter(Boolean);
  return paths.filter((path) => path !== LOCAL && !isOurs(path) && !path.endsWith("/"));
}

/** Under their own name they would enter a step's commit, so they become the worktree's local settings. */
async function carryUncommitted(text: string, worktree: Checkout, leftBehind: string[]): Promise<void> {
  const holdsOnly = "hold under /step, but not under `dev-loop run` or in a session launched in the worktree";
  const target = join(worktree.root, LOCAL);
  const notIgnored = await exclude(worktree, [LOCAL]);
  if (notIgnored.length > 0 || existsSync(target)) {
    return say(`Warning: ${SHARED} is not committed on the base. Its deny rules and hooks ${holdsOnly}.`);
  }

  const settings = parse(text) ?? {};
  // A hook whose script is missing may block every tool call.
  if (settings.hooks && leftBehind.length > 0) {
    delete settings.hooks;
    say(`Warning: the hooks in ${SHARED} ${holdsOnly}. Commit what they may need: ${listed(leftBehind, 5)}`);
  }
  await writeAtomically(target, `${JSON.stringify(settings, null, 2)}\n`);
  say(`${SHARED} is not committed on the base, so the worktree has a copy as ${LOCAL}.`);
}
