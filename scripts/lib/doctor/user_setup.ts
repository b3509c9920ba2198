// What `dev-loop install` puts in the user's home: a command for the terminal, and Claude Code's status line.
import { chmodSync, copyFileSync, lstatSync, mkdirSync, readlinkSync, rmSync, symlinkSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { readIfExists, writeAtomically } from "../system/files.ts";
import { CliError, EXIT, messageOf } from "../system/rules/cli_error.ts";
import { command } from "../system/rules/text.ts";
import { PLUGIN_ROOT } from "../system/runtime.cjs";

const CLAUDE_HOME = process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
export const USER_SETTINGS = join(CLAUDE_HOME, "settings.json");
const FINDER = join(CLAUDE_HOME, "dev-loop", "terminal_command.cjs");
export const LINK = join(homedir(), ".local", "bin", "dev-loop");
export const STATUS_LINE = { type: "command", command: command("node", FINDER, "status_line") };

export function isLinked(): boolean {
  return lstatSync(LINK, { throwIfNoEntry: false })?.isSymbolicLink() === true && readlinkSync(LINK) === FINDER;
}

export async function addCommand(): Promise<void> {
  if (lstatSync(LINK, { throwIfNoEntry: false }) && !isLinked()) {
    const why = `Cannot install: ${LINK} exists, and this command did not make it. Move it away, then install again`;
    throw new CliError(EXIT.person, why, command("mv", "-n", LINK, `${LINK}.old`));
  }
  await writeAtomically(join(dirname(FINDER), "origin.json"), JSON.stringify({ installedFrom: PLUGIN_ROOT }));
  copyFileSync(join(PLUGIN_ROOT, "scripts", "lib", "doctor", "terminal_command.cjs"), FINDER);
  chmodSync(FINDER, 0o755);
  mkdirSync(dirname(LINK), { recursive: true });
  if (!isLinked()) symlinkSync(FINDER, LINK);
}

export function removeCommand(): void {
  if (isLinked()) rmSync(LINK);
  rmSync(dirname(FINDER), { recursive: true, force: true });
}

/** Ours is also the one that 0.1.0's `doctor` had people paste in, which names a versioned folder. */
export function statusLineOwner(): "nobody" | "dev-loop" | "someone else" {
  try {
    const line = JSON.parse(settingsText()).statusLine?.command;
    if (!line) return "nobody";
    return /^node [^;|&]*(?:launch|terminal_command)\.cjs'? status_line$/.test(line) ? "dev-loop" : "someone else";
  } catch (error) {
    const why = `Cannot read ${USER_SETTINGS}: ${messageOf(error)}. Mend it, then install again`;
    throw new CliError(EXIT.person, why, command("cat", USER_SETTINGS));
  }
}

/** Leaves the rest of the file as it is written. `undefined` removes the setting. */
export async function setStatusLine(value: typeof STATUS_LINE | undefined): Promise<void> {
  const text = settingsText();
  const edits = modify(text, ["statusLine"], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  await writeAtomically(USER_SETTINGS, applyEdits(text, edits));
}

function settingsText(): string {
  const text = readIfExists(USER_SETTINGS);
  return text?.trim() ? text : "{}\n";
}
