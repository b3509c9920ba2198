#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// List the verbs.
//
// Usage: dev-loop help
import { readdirSync, readFileSync } from "node:fs";
import { cli, done, say, usageOf } from "./lib/system/cli.ts";
import { CliError, EXIT } from "./lib/system/rules/cli_error.ts";

const { args } = cli(import.meta.url, {}, 1);
const scripts = readdirSync(new URL(".", import.meta.url)).filter((name) => name.endsWith(".ts"));
const verbs = scripts.sort().map((name) => ({
  name: name.slice(0, -3).replaceAll("_", "-"),
  usage: usageOf(new URL(name, import.meta.url)),
}));
const asked = verbs.find(({ name }) => name === args[0]);
if (args[0] && !asked) {
  throw new CliError(EXIT.usage, `Cannot run "${args[0]}": there is no such verb`, "dev-loop help");
}

const { version } = JSON.parse(readFileSync(new URL("../package.json", import.meta.url), "utf8"));
if (asked) say(asked.usage);
else {
  say(`dev-loop ${version}. Usage: dev-loop <verb>. Every verb takes --help and --json.`, "");
  say(...verbs.map(({ name, usage }) => `  ${name.padEnd(12)} ${usage.split("\n")[0]}`), "");
}
done("dev-loop status", { version, verbs: verbs.map(({ name }) => name) });
