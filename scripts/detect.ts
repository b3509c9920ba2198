#!/usr/bin/env -S npx tsx --tsconfig /dev/null
// Propose gates and a setup command for this project.
//
// Usage: dev-loop detect
//
// It reads the manifests at the top of the repository, runs none of their commands and changes nothing.
// It leaves out whatever watches, fixes or publishes. Check the proposal, then pass its flags to `dev-loop init`.
// JSON: gates (name to command), setup (a command or null), warnings.
import { join, relative } from "node:path";
import { DRAFT, WORKTREES } from "./lib/ledger/rules/own_files.ts";
import { cli, done, say } from "./lib/system/cli.ts";
import { tryGit } from "./lib/system/git.ts";
import { command } from "./lib/system/rules/text.ts";
import { propose } from "./lib/toolchains/detect/propose.ts";
import { collectorWarnings } from "./lib/toolchains/detect/warnings.ts";
import { projectAt } from "./lib/worktree/project_files.ts";

cli(import.meta.url, {});
const top = await tryGit(process.cwd())`rev-parse --show-toplevel`;
const root = top.ok ? top.stdout.replace(/\n$/, "") : process.cwd();
const project = projectAt(root);
const { gates, setup, warnings } = propose(project);
warnings.push(...collectorWarnings(project, WORKTREES));

const found = Object.entries(gates);
const flags = found.flatMap(([name, line]) => ["--gate", `${name}=${line}`]).concat(setup ? ["--setup", setup] : []);
if (found.length === 0) say("No gates found. Give your own to init, each as --gate NAME=COMMAND.");
else say("Gates:", ...found.map(([name, line]) => `  ${name}: ${line}`));
say(`Setup: ${setup ?? "none"}`);
say(...warnings.map((warning) => `Warning: ${warning}`));
if (flags.length > 0) say(`Flags for init: ${command(...flags)}`);

const draft = relative(process.cwd(), join(root, DRAFT));
const next = project.has(DRAFT) ? command("dev-loop", "init", "--plan", draft, ...flags) : "dev-loop init --help";
done(next, { gates, setup, warnings });
