#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Put `dev-loop` in your own terminal, and set up Claude Code's status line (a person's decision).
//
// Usage: dev-loop install [--remove]
//   --remove  take both away again
// Both follow the plugin through its updates. A status line of your own is left as it is.
import { chmodSync, copyFileSync, lstatSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { applyEdits, modify } from "jsonc-parser";
import { FINDER, isLinked, LINK, STATUS_LINE, USER_SETTINGS } from "./lib/doctor/copies.ts";
import { cli, done, ifDryRun, say } from "./lib/system/cli.ts";
import { readIfExists, writeAtomically } from "./lib/system/files.ts";
import { CliError, EXIT, messageOf } from "./lib/system/rules/cli_error.ts";
import { command } from "./lib/system/rules/text.ts";
import { PLUGIN_ROOT } from "./lib/system/runtime.cjs";

const { flags } = cli(import.meta.url, { remove: { type: "boolean" } });
const owner = statusLineOwner();

await ifDryRun(() => {
  if (flags.remove) return [`It removes ${LINK}, and dev-loop's status line.`];
  return [`It writes ${LINK}${owner === "someone else" ? "" : ", and sets Claude Code's status line"}.`];
});
if (flags.remove) {
  removeCommand();
  if (owner === "dev-loop") await setStatusLine(undefined);
  say("dev-loop's terminal command and status line are removed. The plugin itself stays.");
  done(null);
} else {
  await addCommand();
  say(`The terminal command is ${LINK}.`);
  if (!process.env.PATH?.split(delimiter).includes(dirname(LINK))) {
    say(`Its folder is not on your PATH. Add this to your shell's profile: export PATH="$HOME/.local/bin:$PATH"`);
  }
  if (owner === "someone else") {
    say(`Your own status line stays. To show the plan in it, pipe its input to: ${STATUS_LINE.command}`);
  } else {
    await setStatusLine(STATUS_LINE);
    say(`The status line is set in ${USER_SETTINGS}.`);
  }
  done("dev-loop doctor", { command: LINK, statusLine: STATUS_LINE });
}

async function addCommand(): Promise<void> {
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

function removeCommand(): void {
  if (isLinked()) rmSync(LINK);
  rmSync(dirname(FINDER), { recursive: true, force: true });
}

/** Ours is also the one that 0.1.0's `doctor` had people paste in, which names a versioned folder. */
function statusLineOwner(): "nobody" | "dev-loop" | "someone else" {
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
async function setStatusLine(value: typeof STATUS_LINE | undefined): Promise<void> {
  const text = settingsText();
  const edits = modify(text, ["statusLine"], value, { formattingOptions: { insertSpaces: true, tabSize: 2 } });
  await writeAtomically(USER_SETTINGS, applyEdits(text, edits));
}

function settingsText(): string {
  const text = readIfExists(USER_SETTINGS);
  return text?.trim() ? text : "{}\n";
}
