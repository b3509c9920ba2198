#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Check the installation, and prove that the guards fire.
//
// Usage: dev-loop doctor
// It changes nothing in your repository. It also prints the statusLine setting for this installation.
import { join } from "node:path";
import { ledgerCheck, toolChecks } from "./lib/doctor/checks.ts";
import { guardChecks } from "./lib/doctor/guards.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { PLUGIN_ROOT } from "./lib/system/plugin_root.cjs";
import { EXIT } from "./lib/system/rules/cli_error.ts";
import { command } from "./lib/system/rules/text.ts";

cli(import.meta.url, {});
const found = [...toolChecks(), await ledgerCheck(), ...(await guardChecks())];
const checks = found.map((check) => (check.result === "ok" ? { ...check, remedy: undefined } : check));
for (const { name, result, detail, remedy } of checks) {
  say(`${result.padEnd(4)} ${name}: ${detail}${remedy ? `. Remedy: ${remedy}` : ""}`);
}
const statusLine = {
  type: "command",
  command: command("node", join(PLUGIN_ROOT, "hooks", "launch.cjs"), "status_line"),
};
say("", `For a status line, add to ~/.claude/settings.json: "statusLine": ${JSON.stringify(statusLine)}`);

const failed = checks.find(({ result }) => result === "fail");
done(
  failed ? (failed.remedy ?? "dev-loop doctor") : "dev-loop status",
  { checks, statusLine },
  failed ? EXIT.person : EXIT.ok,
);
