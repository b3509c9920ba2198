#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Put `dev-loop` in your own terminal, and set up Claude Code's status line (a person's decision).
//
// Usage: dev-loop install [--remove]
//   --remove  take both away again
// Both follow the plugin through its updates. A status line of your own is left as it is.
import { delimiter, dirname } from "node:path";
import {
  addCommand,
  LINK,
  removeCommand,
  setStatusLine,
  STATUS_LINE,
  statusLineOwner,
  USER_SETTINGS,
} from "./lib/doctor/user_setup.ts";
import { requirePerson } from "./lib/step/consent.ts";
import { cli, done, say } from "./lib/system/cli.ts";

const { flags } = cli(import.meta.url, { remove: { type: "boolean" } });
requirePerson("install");
const owner = statusLineOwner();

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
