#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Check the installation, and prove that the guards fire.
//
// Usage: dev-loop doctor
// It changes nothing in your repository.
import { join } from "node:path";
import { copiesCheck, ledgerCheck, sandboxCheck, toolChecks } from "./lib/doctor/checks.ts";
import { guardChecks } from "./lib/doctor/guards.ts";
import { isLinked, STATUS_LINE } from "./lib/doctor/user_setup.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { PLUGIN_ROOT } from "./lib/system/plugin_root.cjs";
import { EXIT } from "./lib/system/rules/cli_error.ts";
import { command } from "./lib/system/rules/text.ts";

cli(import.meta.url, {});
const checks = [...toolChecks(), copiesCheck(), sandboxCheck(), await ledgerCheck(), ...(await guardChecks())];
for (const { name, result, detail, remedy } of checks) {
  say(`${result.padEnd(4)} ${name}: ${detail}${remedy ? `. Remedy: ${remedy}` : ""}`);
}
if (!isLinked()) say("", "`dev-loop install` puts dev-loop in your own terminal, and sets up the status line.");

const thisCopy = command("node", join(PLUGIN_ROOT, "hooks", "launch.cjs"), "status_line");
const statusLine = isLinked() ? STATUS_LINE : { type: "command", command: thisCopy };
const failed = checks.find(({ result }) => result === "fail");
done(failed?.remedy ?? "dev-loop status", { checks, statusLine }, failed ? EXIT.person : EXIT.ok);
